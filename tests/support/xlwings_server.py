"""xlwings' own COM server object, with nothing replaced but pywin32.

Outside Windows `xw.func` does nothing, so calling a decorated function proves nothing about Excel.
This runs in a process of its own, as xlwings picks its engine once, on import.
"""

import atexit
import ctypes
import importlib
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from datetime import datetime
from unittest import mock

# What COM passes for an argument that was left out, and for a cell that holds an error.
MISSING = -2147352572
_FIRST_ERROR_CODE = -2146828288

_PYWIN32 = (
    "pythoncom pywintypes win32api win32con win32event win32gui win32process win32timezone "
    "win32com win32com.client win32com.server win32com.server.dispatcher "
    "win32com.server.exception win32com.server.policy win32com.server.util"
)


def error_cell(number):
    return _FIRST_ERROR_CODE + number


def com_column(values):
    """A column as COM passes it."""
    return tuple((value,) for value in values)


@contextmanager
def xlwings_server():
    """Gives CallUDF(module, function, arguments)."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, _start) as pool:
        yield lambda *call: pool.submit(_call_udf, *call).result()


def _start():
    # Loaded first, as they would take the pretence of Windows for the real thing.
    for name in ("asyncio", "numpy", "pandas", "subprocess", "tempfile", "shutil", "webbrowser"):
        importlib.import_module(name)
    sys.modules["webbrowser"].open = lambda address: True
    for name in _PYWIN32.split():
        parent, _, child = name.rpartition(".")
        sys.modules[name] = getattr(sys.modules[parent], child) if parent else mock.MagicMock()
    sys.modules["pythoncom"].__file__ = "pythoncom.dll"
    sys.modules["pywintypes"].TimeType = datetime
    sys.modules["win32com.server.util"].unwrap.side_effect = ValueError
    for name in ("CDispatch", "DispatchBaseClass"):
        setattr(sys.modules["win32com.client"], name, type(name, (), {}))
    libraries = dict.fromkeys(("oledll", "windll", "PyDLL"), mock.DEFAULT)
    with (
        mock.patch.object(sys, "platform", "win32"),
        mock.patch.multiple(ctypes, create=True, **libraries),
    ):
        xlwings = importlib.import_module("xlwings")
    assert xlwings.has_pywin32
    # On its way out, xlwings would end every Excel process whose window the fakes cannot see.
    atexit.unregister(xlwings._xlwindows.cleanup)


def _call_udf(module, function, arguments):
    from xlwings.com_server import XLPython

    return XLPython().CallUDF(module, function, arguments)
