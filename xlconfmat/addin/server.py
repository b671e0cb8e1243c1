"""The process that the add-in starts: `python -m xlconfmat.addin.server LANGUAGE CLSID`."""

import os
import sys


def serve(language: str, class_id: str) -> None:
    # Excel starts this in the folder of the last workbook opened, whose files are not ours.
    os.chdir(sys.prefix)
    os.environ["LANGUAGE"] = language

    import xlwings

    xlwings.serve(class_id)


if __name__ == "__main__":
    serve(*sys.argv[1:])
