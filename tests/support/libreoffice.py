"""LibreOffice as the nearest thing to Excel: it opens workbooks and recalculates every formula."""

import subprocess
import tempfile
from pathlib import Path

from tests.support.environment import find_program

# Left to itself, LibreOffice keeps the stored results, even wrong ones.
_SETTINGS = """<?xml version="1.0"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop></item>
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale" oor:op="fuse"><value>{locale}</value></prop></item>
</oor:items>"""


def recalculated(workbooks, locale="en-US"):
    """Each workbook's bytes, by name, as LibreOffice saves them with those regional settings.

    Starting it takes seconds, so pass many workbooks at once.
    """
    program = find_program("soffice", "libreoffice")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "profile/user").mkdir(parents=True)
        settings = folder / "profile/user/registrymodifications.xcu"
        settings.write_text(_SETTINGS.format(locale=locale), encoding="utf-8")
        files = {name: folder / f"{at}.xlsx" for at, name in enumerate(workbooks)}
        for name, path in files.items():
            path.write_bytes(workbooks[name])
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        options = ["--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
        subprocess.run(
            [program, profile, *options, *files.values()],
            check=True,
            capture_output=True,
            timeout=600,
        )
        return {name: (folder / "out" / path.name).read_bytes() for name, path in files.items()}
