"""A study's report: a first page for a manager, each workspace's chapters, and what is needed to repeat the work."""

import datetime
import os
import sys
from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QImage

from app.report import calibration, force_chains, partition, screening, surrogate, trials, use
from app.report.blocks import Block, Facts, Heading, Paragraph
from app.report.typesetting.pdf import Document, render
from app.shell.application import application
from core.atomic import replacing
from core.errors import InputError
from core.software import software
from core.study.study import Study

DEFAULT_TITLE = "Grainfit report"


def write_report(study: Study, path: Path) -> None:
    content = report_of(study)
    with replacing(path) as file:
        file.write(content)


def report_of(study: Study) -> bytes:
    """The PDF. It needs no screen, but must be made in a process's main thread."""
    # Windows always has its own platform, and only that one finds the fonts for other scripts.
    if sys.platform != "win32":
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application()
    study = calibration.with_answer(study)
    views = [study.viewing(name) for name in dict.fromkeys((study.in_view, *study.experiments))]
    views.sort(key=lambda view: view.screening.optimum is None)
    chapters = [block for view in views for block in _chapters(view)]
    chapters = calibration.chapter(study) + chapters + force_chains.chapter(study)
    if not chapters:
        raise InputError(
            "There is nothing to report yet: the study has no results, or they are out of date. "
            "Go through the steps of a workspace first."
        )
    summaries = [block for view in views for block in _summary(view)]
    options, today = study.report, datetime.date.today()
    return render(
        Document(
            title=options.title.strip() or DEFAULT_TITLE,
            author=options.author,
            date=f"{today.day} {today:%B %Y}",
            paper=options.paper,
            logo=None if options.logo is None else QImage.fromData(options.logo.tobytes()),
            summary=[*calibration.summary(study), *summaries, *force_chains.summary(study)],
            chapters=[*chapters, *_software(study)],
            if_room=use.overview(study),
        )
    )


def _summary(study: Study) -> list[Block]:
    """Of the table in view, with its answer first."""
    parts = (screening, use, surrogate) if study.screening.optimum else (surrogate, use, screening)
    return [block for part in (*parts, partition) for block in part.summary(study)]


def _chapters(study: Study) -> list[Block]:
    blocks = [*trials.chapter(study), *surrogate.chapter(study), *use.chapter(study), *screening.chapter(study)]
    if len(study.experiments) == 1:
        return blocks
    return [
        replace(block, text=f"{study.in_view}: {block.text}")
        if isinstance(block, Heading) and block.level == 1
        else block
        for block in blocks
    ]


def _software(study: Study) -> list[Block]:
    results = [result for each in study.modellings for result in map(each.result, each.targets) if result]
    finals = [found for each in study.modellings for found in map(each.evaluation, each.targets) if found]
    uses = {
        "Models compared": [result.software for result in results],
        "Models fitted": [evaluation.software for evaluation in finals],
        "Report written": [software()],
    }
    facts = [(f"{use} with", line) for use, lines in uses.items() for line in dict.fromkeys(lines)]
    same = len({line for _, line in facts}) == 1
    note = "To repeat this work, open the study, or load the same files with the same choices, seed and versions."
    return [Heading("Software"), Paragraph(note, "note"), Facts([("Versions", software())] if same else facts)]
