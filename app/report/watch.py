"""The chapter on whether the models still hold on new runs."""

from functools import lru_cache

from app.report.blocks import Block, Figure, Heading, KeyFigures, Paragraph
from app.surrogate.use.control_charts import HOW_TO_READ, control_charts
from core.numbers import with_unit
from core.prediction.watch import Watch
from core.study.modelling import Modelling
from core.study.study import Study
from core.study.watching import Checks, check_models

TITLE = "Does the model still hold?"


@lru_cache(maxsize=1)
def _checks(modelling: Modelling) -> Checks:
    return check_models(modelling, modelling.use.new_runs)


def summary(study: Study) -> list[Block]:
    """What an earlier model found is among the cautions of the present one."""
    blocks: list[Block] = [
        Paragraph(each.sentences, "warning") if each.is_alarming else Paragraph(each.headline)
        for each in _checks(study.modelling).current
    ]
    return [Heading(TITLE), *blocks] if blocks else []


def chapter(study: Study) -> list[Block]:
    checks, blocks = _checks(study.modelling), list[Block]()
    for each in checks.current:
        blocks += [Heading(f"{each.target.name} in {', '.join(each.tables)}"), *_record(each, each.advice)]
    for each in checks.before_refit:
        if each.state != "early":
            about = f"The earlier model ({each.model}), scored on the rows that came after it."
            blocks += [Heading(f"{each.target.name}, before the refit"), *_record(each, about)]
    return [Heading(TITLE, 1), *blocks, *(Paragraph(note, "note") for note in checks.notes)] if blocks else []


def _record(watch: Watch, remark: str) -> list[Block]:
    unit, count = watch.target.unit, len(watch.rows)
    figures = [
        ("Outside their 90% interval", f"{int(watch.missed.sum()):,} of {count:,}"),
        ("Mean error", with_unit(float(watch.errors.mean()), unit, 2)),
        ("RMSE on the new runs", with_unit(watch.rmse, unit, 2)),
    ]
    if watch.flagged is not None:
        figures.append(("The alarm came at", f"row {watch.rows[watch.flagged] + 1:,}"))
    return [
        Paragraph(watch.headline, "lead"),
        KeyFigures(figures),
        Figure(control_charts(watch, 210), HOW_TO_READ),
        *([Paragraph(text)] if (text := f"{watch.left_out} {remark}".strip()) else []),
    ]
