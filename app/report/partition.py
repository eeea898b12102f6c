"""The chapter on a trial's partition curves."""

import math

from app.plan.partition_charts import partition_chart
from app.report.blocks import Block, Bullets, Figure, Paragraph, tabulated
from app.report.chapter import Chapter, Finding, Section
from core.experiments.sieves.responses import Sieving
from core.study.study import Study
from core.wording import quoted

NEXT = "Use the cut size and its sharpness as responses, to see which settings move them."
METHOD = (
    "Each run's three analyses were adjusted by least squares until they balanced. The curve is the share of each "
    "size that went to the oversize. d50 is where it is one half, Ep is (d75 − d25) / 2, and the bypass is its floor."
)


def chapter(study: Study) -> Chapter:
    if not (sieving := study.planning.sieving):
        return Chapter()
    figure = _figure(sieving)
    finding = Finding(
        title="Sieve analyses",
        answer=sieving.headline,
        chart=lambda: figure,
        trust=[f"From {quoted(sieving.data.files)}.", *sieving.notes],
        warnings=[f"Left out. {problem}" for problem in sieving.problems],
        next_steps=["Check the analyses that were left out."] * bool(sieving.problems) + [NEXT],
    )
    blocks: list[Block] = [Paragraph(sieving.headline, "lead"), *filter(None, [figure])]
    blocks += [tabulated(sieving.tabulation)] if sieving.runs else []
    blocks += [Bullets(sieving.notes, cautionary=True), Paragraph(f"From {quoted(sieving.data.files)}.", "note")]
    return Chapter([finding], [Section("sieves", "Partition curves", blocks)])


def _figure(sieving: Sieving) -> Figure | None:
    cut = sorted((run for run in sieving.runs if not math.isnan(run.partition.d50)), key=lambda run: run.partition.d50)
    if len(cut) > 1:
        return Figure(partition_chart(sieving, [cut[0], cut[-1]], ["finest cut", "coarsest cut"]), METHOD, 300)
    return Figure(partition_chart(sieving, sieving.runs[:1]), METHOD, 300) if sieving.runs else None
