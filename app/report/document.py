"""A study's report: a first page for a manager, then the sections that the user ticked or that there is room for."""

import datetime
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from PySide6.QtGui import QImage

from app.report import (
    calibration,
    curves,
    data,
    effects,
    force_chains,
    forces,
    method,
    partition,
    regression,
    screening,
    surrogate,
    trials,
    use,
    watch,
)
from app.report.blocks import Block, Bullets, Figure, Heading, OnePage, Paragraph
from app.report.chapter import Chapter, Finding, Need, Section
from app.report.first_page import first_page
from app.report.preview import Entry, Preview
from app.report.typesetting.layout import Document, Layout
from app.report.typesetting.pdf import page_pictures, render
from app.report.zooms import Zooms
from app.shell.application import application
from core.atomic import replacing
from core.errors import InputError
from core.study.report_options import FIRST_PAGE
from core.study.study import Study

DEFAULT_TITLE = "Grainfit report"
MOST_PAGES = 8
"""Before the user ticks anything."""
OF_EACH_TABLE = (screening, watch, surrogate, curves, effects, regression, use, partition, trials, data)
"""In the order in which they may answer the study's question, which is also the order in print."""


def write_report(study: Study, path: Path) -> None:
    content = report_of(study)
    with replacing(path) as file:
        file.write(content)


def report_of(study: Study, zooms: Zooms | None = None) -> bytes:
    """The PDF."""
    return Report(study, zooms).pdf()


def preview_of(study: Study, width: int, zooms: Zooms | None = None) -> Preview:
    """With pictures so many pixels wide."""
    report = Report(study, zooms)
    printed, layout = report.printed(), report.layout
    document = report.document(printed)
    pages = layout.pages(document)
    places = {
        strip.starts: index + top / layout.size.height() for index, page in enumerate(pages) for top, strip in page
    }
    starts = {section.key: places[section.heading] for section in reversed(printed)}
    entries = [Entry(key, title, starts.get(key)) for key, title in report.titles.items()]
    return Preview(entries, page_pictures(pages, document.title, width, layout), len(pages))


class Report:
    """It needs no screen, but must be made in a process's main thread."""

    def __init__(self, study: Study, zooms: Zooms | None = None) -> None:
        # Windows always has its own platform, and only that one finds the fonts for other scripts.
        if sys.platform != "win32":
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        application()
        chapters = list(_chapters(calibration.with_answer(study)))
        self.options, self.layout = study.report, Layout(study.report.paper, study.report.charts, zooms)
        self.findings = [_charted_once(finding) for chapter in chapters for finding in chapter.findings]
        if not any(finding.answer for finding in self.findings):
            raise InputError(
                "There is nothing to report yet: the study has no results, or they are out of date. "
                "Go through the steps of a workspace first."
            )
        self.sections = [section for chapter in chapters for section in chapter.sections if section.content]
        self.titles = {section.key: section.title for section in self.sections}
        self._blocks: dict[Section, list[Block]] = {}

    def printed(self) -> list[Section]:
        """What the user ticks or comments on comes on top of the usual sections, and pushes none out."""
        ticks = {key: True for key, text in self.options.comments.items() if text.strip()} | self.options.sections
        return [section for section in self.sections if ticks.get(section.key, section in self._usual)]

    def pdf(self) -> bytes:
        return render(self.document(self.printed()), self.layout)

    def document(self, sections: list[Section], commented: bool = True) -> Document:
        options, today = self.options, datetime.date.today()
        comments = dict(options.comments) if commented else {}
        left_out = [section for section in self.sections if section not in sections]
        warnings = [text for finding in self.findings for text in finding.warnings]
        shown = {text for section in sections for text in _cautions(self._content(section))}
        missed = (_cautions(self._content(section)) for section in left_out if section.need < Need.ON_REQUEST)
        warnings += [text for texts in missed for text in texts if text not in shown]
        comment = _comment(comments.pop(FIRST_PAGE, ""))
        front, body = first_page(self.findings, list(dict.fromkeys(filter(None, warnings))), comment)
        sheets = []
        for section in sections:
            content, comment = self._content(section), _comment(comments.pop(section.key, ""))
            if isinstance(content[0], OnePage):
                sheets.append(OnePage([Heading(section.heading, 1), *comment, *content[0].blocks]))
            else:
                body += [Heading(section.heading, 1), *comment, *(each for each in content if not _is_on(front, each))]
        if left_out:
            titles = "; ".join(dict.fromkeys(section.heading for section in left_out))
            body.append(Paragraph(f"In the study, but not printed: {titles}.", "note"))
        return Document(
            title=options.title.strip() or DEFAULT_TITLE,
            author=options.author,
            date=f"{today.day} {today:%B %Y}",
            logo=None if options.logo is None else QImage.fromData(options.logo.tobytes()),
            first_page=front,
            body=body,
            sheets=sheets,
        )

    @cached_property
    def _usual(self) -> list[Section]:
        def fit(sections: list[Section]) -> bool:
            document = self.document([each for each in self.sections if each in sections], commented=False)
            return len(self.layout.pages(document)) <= MOST_PAGES

        wanted = sorted((each for each in self.sections if each.need < Need.ON_REQUEST), key=lambda each: each.need)
        if fit(wanted):
            return wanted
        taken: list[Section] = []
        for section in wanted:
            if section.need == Need.ALWAYS or fit([*taken, section]):
                taken.append(section)
        return taken

    def _content(self, section: Section) -> list[Block]:
        if section not in self._blocks:
            self._blocks[section] = list(section.blocks())
        return self._blocks[section]


def _chapters(study: Study) -> Iterator[Chapter]:
    views = [study.viewing(name) for name in dict.fromkeys((study.in_view, *study.experiments))]
    views.sort(key=lambda view: view.screening.optimum is None)
    yield calibration.chapter(study)
    for view in views:
        for part in OF_EACH_TABLE:
            yield _of_table(part.chapter(view), view.in_view) if len(views) > 1 else part.chapter(view)
    yield forces.chapter(study)
    yield force_chains.chapter(study)
    yield method.chapter(study)


def _of_table(chapter: Chapter, name: str) -> Chapter:
    findings = [
        replace(each, title=f"{each.title} ({name})", warnings=[f"{name}: {text}" for text in each.warnings if text])
        for each in chapter.findings
    ]
    return Chapter(findings, [replace(each, table=name) for each in chapter.sections])


def _charted_once(finding: Finding) -> Finding:
    return replace(finding, chart=cache(finding.chart))


def _is_on(page: list[Block], block: Block) -> bool:
    """A chart that the first page has is not printed again."""
    return isinstance(block, Figure) and any(block is each for each in page)


def _comment(text: str) -> list[Block]:
    return [Paragraph(text.strip(), "comment")] if text.strip() else []


def _cautions(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Paragraph) and block.style == "warning":
            yield block.text
        elif isinstance(block, Bullets) and block.cautionary:
            yield from block.items
