"""The example: simulated runs of a shear test, and a simulated measurement. It needs no solver."""

from dataclasses import replace

from core.calibration.measured_curves import curves_in
from core.calibration.tabulation import set_text
from core.calibration.verification import Settings
from core.study.calibrating import Calibrating
from core.study.calibration_work import CalibrationWork
from core.study.measurement_lines import lines_of
from core.study.modelling import Modelling
from core.study.study import Study
from core.tables.reading.files import file_sources
from core.tables.table import ReadOptions
from core.tables.updating import load
from resources import RESOURCES

FOLDER = RESOURCES / "examples" / "shear"
TRUTH: Settings = {"stiffness": 2.5e7, "sliding": 0.35, "rolling": 0.3, "shear": 0.5}
NOTE = f"These runs are simulated. So is the measurement, at {set_text(TRUTH)}."


def example_study() -> Study:
    table, choices = load(file_sources([FOLDER / "runs.csv"]), ReadOptions(along="axial strain"))
    study = Study.of(modelling=Modelling(replace(table, notes=(NOTE,)), choices))
    calibrating = Calibrating(study)
    results = [(line, found) for line in lines_of(calibrating) if (found := calibrating.result_of(line))]
    measured = curves_in(file_sources([FOLDER / "simulated-measurement.csv"]), results, None)
    return study.with_parts(calibration=CalibrationWork(deck=str(FOLDER / "in.shear")).with_measurements(measured))
