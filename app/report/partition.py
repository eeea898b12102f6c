"""The chapter on a trial's partition curves."""

import math

from app.plan.partition_charts import partition_chart
from app.report.blocks import Block, Bullets, Figure, Heading, Paragraph, tabulated
from core.study.study import Study
from core.wording import quoted

MOST_PROBLEMS_IN_SUMMARY = 3
METHOD = (
    "Each run's three analyses were adjusted by least squares until they balanced. The curve is the share of each "
    "size that went to the oversize. d50 is where it is one half, Ep is (d75 − d25) / 2, and the bypass is its floor."
)


def summary(study: Study) -> list[Block]:
    if not (sieving := study.planning.sieving):
        return []
    left_out = " ".join(sieving.problems[:MOST_PROBLEMS_IN_SUMMARY])
    warnings = [Paragraph(f"Left out. {left_out}", "warning")] if left_out else []
    return [Heading("Sieve analyses"), Paragraph(sieving.headline), *warnings]


def chapter(study: Study) -> list[Block]:
    if not (sieving := study.planning.sieving):
        return []
    blocks: list[Block] = [Heading("Partition curves", 1), Paragraph(sieving.headline, "lead")]
    blocks += [Paragraph(f"Left out. {problem}", "warning") for problem in sieving.problems]
    cut = sorted((run for run in sieving.runs if not math.isnan(run.partition.d50)), key=lambda run: run.partition.d50)
    if len(cut) > 1:
        blocks.append(Figure(partition_chart(sieving, [cut[0], cut[-1]], ["finest cut", "coarsest cut"]), METHOD, 300))
    elif sieving.runs:
        blocks.append(Figure(partition_chart(sieving, sieving.runs[:1]), METHOD, 300))
    blocks += [tabulated(sieving.tabulation)] if sieving.runs else []
    blocks += [Bullets(sieving.notes)] if sieving.notes else []
    return [*blocks, Paragraph(f"From {quoted(sieving.data.files)}.", "note")]
