"""Writing outputs whole or not at all."""

import os
import secrets
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from xlconfmat.core.messages import InputError, Message


def write_files(contents: Mapping[Path, bytes], inputs: Iterable[Path] = ()) -> None:
    """Replace every file, or none of them. None may be one of `inputs`."""
    sources = [source for source in inputs if source.exists()]
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            _check_replaceable(path, sources)
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{secrets.token_hex(6)}.xlconfmat-draft")
            drafts[path].write_bytes(content)
        for path, draft in drafts.items():
            draft.replace(path)
    except PermissionError:
        key = "errors.output_locked" if os.path.isfile(path) else "errors.output_forbidden"  # noqa: PTH113
        raise InputError(Message(key, path=str(path))) from None
    except OSError as error:
        raise InputError(
            Message("errors.output_failed", path=str(path), reason=error.strerror or str(error))
        ) from None
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _check_replaceable(path: Path, sources: list[Path]) -> None:
    if not path.exists():
        return
    if any(path.samefile(source) for source in sources):
        raise InputError(Message("errors.output_is_input", path=str(path)))
    # Windows refuses this for a workbook that Excel has open, before any other file is replaced.
    path.open("r+b").close()
