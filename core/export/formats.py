"""Writing the export that a file's name asks for."""

from pathlib import Path

from core.atomic import replacing
from core.errors import InputError
from core.export.python.pipeline import write_pipeline
from core.export.python.script import script_text
from core.study.modelling import Modelling

FORMATS = {".xlsx": "Excel workbook", ".py": "Python script", ".joblib": "scikit-learn pipeline"}


def export_models(modelling: Modelling, path: Path) -> tuple[str, ...]:
    """Returns what the user should know about the file, as sentences."""
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        choices = ", ".join(f"{ending} ({name})" for ending, name in FORMATS.items())
        raise InputError(f"Grainfit cannot export to '{path.name}'. End the name in one of: {choices}.")
    surrogates = modelling.require_surrogates()
    if path.resolve() in map(Path.resolve, modelling.files):
        raise InputError(f"{path.name} holds the study's data, and the export would replace it. Choose another name.")
    with replacing(path) as file:
        if suffix == ".xlsx":
            from core.export.excel.workbook import write_results

            return write_results(modelling, file)
        if suffix == ".py":
            file.write(script_text(surrogates).encode("utf-8"))
        else:
            write_pipeline(surrogates, file)
    return ()
