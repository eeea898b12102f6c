"""A study's report: a first page for a manager, each workspace's chapters, and what is needed to repeat the work."""

import contextlib
import datetime
import os
import platform
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from PySide6.QtGui import QImage

from app.report import force_chains, screening, surrogate, use
from app.report.blocks import Block, Facts, Heading, Paragraph
from app.report.pdf import Document, render
from app.shell.application import application
from core.atomic import replacing
from core.errors import InputError
from core.study.study import Study
from core.version import VERSION

PARTS = (surrogate, use, screening, force_chains)
LIBRARIES = (
    *("numpy", "scipy", "pandas", "scikit-learn", "xgboost-cpu", "xgboost"),
    *("lightgbm", "optuna", "pyoperon", "pydoe"),
)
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
    chapters = [block for part in PARTS for block in part.chapter(study)]
    if not chapters:
        raise InputError(
            "There is nothing to report yet: the study has no results, or they are out of date. "
            "Go through the steps of a workspace first."
        )
    options, today = study.report, datetime.date.today()
    return render(
        Document(
            title=options.title.strip() or DEFAULT_TITLE,
            author=options.author,
            date=f"{today.day} {today:%B %Y}",
            paper=options.paper,
            logo=None if options.logo is None else QImage.fromData(options.logo.tobytes()),
            summary=[block for part in PARTS for block in part.summary(study)],
            chapters=[*chapters, *_software()],
            if_room=use.overview(study),
        )
    )


def _software() -> list[Block]:
    return [
        Heading("Software"),
        Paragraph(
            "To repeat this work, open the study, or load the same files with the same choices and seed. "
            "This report was made with these versions.",
            "note",
        ),
        Facts(
            [
                ("Grainfit", VERSION),
                ("Python", f"{platform.python_version()} on {platform.system()}"),
                ("Libraries", ", ".join(_library_versions())),
            ]
        ),
    ]


def _library_versions() -> Iterator[str]:
    for name in LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            yield f"{name} {metadata.version(name)}"
