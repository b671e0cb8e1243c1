"""The page: one file, with no network request, that reads without JavaScript."""

from xlconfmat.writers.html.page import render_page

__all__ = ["render_page"]
