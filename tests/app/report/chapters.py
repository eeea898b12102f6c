"""Reading a chapter of the report, and the report's pages."""

import io

from pypdf import PdfReader

from app.report.document import Report


def printed(chapter, *keys):
    """The blocks of these sections, or of all."""
    return [block for section in chapter.sections if section.key in keys or not keys for block in section.blocks()]


def offered(chapter):
    return [section.key for section in chapter.sections if section.content]


def said(chapter):
    """All the sentences that it has for the first page."""
    parts = ([each.answer, *each.trust, *each.warnings, *each.next_steps] for each in chapter.findings)
    return " ".join(text for part in parts for text in part if text)


def text_of(page):
    return " ".join(page.extract_text().split())


def page_texts(study):
    return list(map(text_of, PdfReader(io.BytesIO(Report(study).pdf())).pages))
