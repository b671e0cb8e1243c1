"""Printing, asking and showing progress, on any console or in a pipe."""

import codecs
import io
import os
import shutil
import sys
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TextIO

# Quick work shows no bar, and so does not wait for Rich to load.
PROGRESS_DELAY = 0.5
_PLAIN = {"≥": ">=", "≤": "<=", "…": "...", "’": "'", "“": '"', "”": '"', "«": '"', "»": '"'}


def prepare() -> None:
    """Let a stream in a legacy code page show any text, approximately if need be."""
    codecs.register_error("xlconfmat", _approximate)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="xlconfmat")


def show(text: str) -> None:
    _print(text, sys.stdout)


def complain(text: str) -> None:
    _print(text, sys.stderr)


def width() -> int:
    return max(60, min(100, shutil.get_terminal_size((88, 24)).columns - 1))


def is_interactive() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stderr))


def ask(question: str) -> str:
    print(question, end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None] | None]:
    """A function to call with the share done; None when nobody is watching."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield None
        return
    start = time.monotonic()
    shown: list[Any] = []
    with ExitStack() as stack:

        def update(done: float) -> None:
            if not shown and time.monotonic() - start > PROGRESS_DELAY:
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                shown.extend((bar, bar.add_task(title, total=1)))
            if shown:
                shown[0].update(shown[1], completed=done)

        yield update


def _print(text: str, stream: TextIO) -> None:
    try:
        print(text, file=stream, flush=True)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. That must not change the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _approximate(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    bare = unicodedata.normalize("NFKD", letter).encode("ascii", "ignore").decode()
    return _PLAIN.get(letter) or bare or "?", error.start + 1
