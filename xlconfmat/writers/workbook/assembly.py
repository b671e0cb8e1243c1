"""Which sheets a document gets, and in what order."""

from openpyxl import Workbook

from xlconfmat.report.model import Document
from xlconfmat.text.language import Language
from xlconfmat.writers.workbook.package import put, save


def assemble(document: Document, language: Language) -> bytes:
    workbook = Workbook()
    for row, value in enumerate((document.title, *document.summary, *document.notes), 1):
        put(workbook.worksheets[0].cell(row, 1), language.say(value))
    return save(workbook, document.presentation.date)
