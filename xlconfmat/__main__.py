"""python -m xlconfmat"""

import sys

from xlconfmat.cli import main

if __name__ == "__main__":
    sys.exit(main())
