from contextlib import nullcontext

import pytest

from tests.support.reading import as_if_large, read, write


@pytest.fixture(params=["small", "large"])
def either_size(request):
    """Runs a test twice: on the path of small files, and on that of large ones."""
    with as_if_large() if request.param == "large" else nullcontext():
        yield


@pytest.fixture
def read_text(tmp_path):
    def read_text(content, name="results.csv", **options):
        return read(write(tmp_path / name, content), **options)

    return read_text
