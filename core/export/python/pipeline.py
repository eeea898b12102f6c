"""Models as a scikit-learn pipeline in a joblib file.

Pickled classes would need Grainfit, and pickled code or estimators the same Python and scikit-learn. So the file
holds source text, and builds the pipeline from it with whatever versions load it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

from core.export.python.script import script_text, source_of
from core.models.surrogate import Surrogate

RUNTIME_FILE = "core/export/python/pipeline_runtime.py"
RECIPE = "globals().update(__name__='grainfit_model') or exec(SOURCE, globals()) or globals()[WANTED]()"


@dataclass(frozen=True)
class _PipelineToBe:
    source: str

    def __reduce__(self) -> tuple[Any, ...]:
        return eval, (RECIPE, {"RECIPE": RECIPE, "SOURCE": self.source, "WANTED": "make_pipeline"})


def write_pipeline(surrogates: Sequence[Surrogate], file: BinaryIO) -> None:
    import joblib

    joblib.dump(_PipelineToBe(script_text(surrogates) + source_of(RUNTIME_FILE)), file, protocol=4)
