"""The chapter on whether the models still hold on new runs."""

from app.report.blocks import Block, Figure, Heading, KeyFigures, Paragraph
from app.report.chapter import Chapter, Finding, Section, featured
from app.surrogate.use.control_charts import HOW_TO_READ, control_charts
from core.numbers import counted, difference
from core.prediction.watch import Watch
from core.study.study import Study
from core.study.watching import check_models

TITLE = "Does the model still hold?"


def chapter(study: Study) -> Chapter:
    """What an earlier model found is among the cautions of the present one."""
    checks = check_models(study.modelling, study.modelling.use.new_runs)
    findings = [_finding(each) for each in sorted(checks.current, key=lambda each: not each.is_alarming)]
    earlier = [each for each in checks.before_refit if each.state != "early"]
    watches = sorted([*checks.current, *earlier], key=lambda each: not each.is_alarming)
    in_full, blocks = featured(study, list(dict.fromkeys(each.target.header for each in watches))), list[Block]()
    for each in checks.current:
        record = _record(each, each.advice) if each.target.header in in_full else [Paragraph(each.headline)]
        blocks += [Heading(f"{each.target.name} in {', '.join(each.tables)}"), *record]
    for each in earlier:
        about = f"The earlier model ({each.model}), scored on the rows that came after it."
        record = _record(each, about) if each.target.header in in_full else [Paragraph(f"{each.headline} {about}")]
        blocks += [Heading(f"{each.target.name}, before the refit"), *record]
    blocks += [Paragraph(note, "note") for note in checks.notes if blocks]
    return Chapter(findings, [Section("drift", TITLE, blocks)])


def _finding(watch: Watch) -> Finding:
    return Finding(
        title=f"Checking the model of {watch.target.name}",
        answer=watch.headline,
        chart=lambda: Figure(control_charts(watch, 210), HOW_TO_READ),
        trust=[f"From {counted(len(watch.rows), 'new run')} that the model had not seen.", watch.tally],
        warnings=[watch.caution] * watch.is_alarming,
        next_steps=[watch.advice or "Keep checking new runs against the model."],
    )


def _record(watch: Watch, remark: str) -> list[Block]:
    unit, count = watch.target.unit, len(watch.rows)
    figures = [
        ("Outside their 90% interval", f"{int(watch.missed.sum()):,} of {count:,}"),
        ("Mean error", difference(float(watch.errors.mean()), unit, 2)),
        ("RMSE on the new runs", difference(watch.rmse, unit, 2)),
    ]
    if watch.flagged is not None:
        figures.append(("The alarm came at", f"row {watch.rows[watch.flagged] + 1:,}"))
    return [
        Paragraph(watch.headline, "lead"),
        KeyFigures(figures),
        Figure(control_charts(watch, 170), HOW_TO_READ),
        *([Paragraph(text)] if (text := f"{watch.left_out} {remark}".strip()) else []),
    ]
