import pytest

from tests.support.xlwings_server import xlwings_server
from xlconfmat.addin.build import build_addin
from xlconfmat.addin.target import Target


@pytest.fixture(scope="session")
def call_udf():
    with xlwings_server() as call:
        yield call


@pytest.fixture(scope="session")
def addin(tmp_path_factory):
    path = tmp_path_factory.mktemp("addin") / "xlconfmat.xlam"
    target = Target.current("en", r"C:\Users\Hélène & Co\env\Scripts\python.exe")
    path.write_bytes(build_addin(target))
    return path
