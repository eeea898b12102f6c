"""The lines of the Measurements step, and what each input is: a parameter, a condition of the test, or the fidelity."""

import contextlib
from dataclasses import replace
from typing import Literal

from core.calibration.fidelity import FINEST_WORDS, fidelity_of
from core.calibration.question import Fidelity, Measurement
from core.calibration.verification import key_of
from core.errors import InputError
from core.study.calibrating import Calibrating
from core.study.calibration_work import CalibrationWork
from core.wording import is_among

Part = Literal["Parameter", "Set in the lab", "Fidelity"]
NO_FIDELITY = Fidelity(column="", finest="")


def lines_of(calibrating: Calibrating) -> list[Measurement]:
    """One at least for each result of each test, in their order, whether it was measured or not."""
    lines = []
    for name, outline in calibrating.outlines.items():
        inputs = [each.header for each in outline.inputs]
        own = [each for each in calibrating.work.question.measurements if each.test == name]
        unset: dict[str, float | str] = {h: "" for each in own for h in each.conditions if h in inputs}
        for header in (result.variable.header for result in outline.results):
            blank = Measurement(test=name, response=header, conditions=unset)
            lines += [each for each in own if each.response == header] or [blank]
    return lines


def with_line(calibrating: Calibrating, line: Measurement | None, new: Measurement | None) -> CalibrationWork:
    """None for `line` adds one, and for `new` removes one."""
    work, old = calibrating.work, line and key_of(line)
    measurements = list(work.question.measurements)
    keys = list(map(key_of, measurements))
    if new and key_of(new) != old and key_of(new) in keys:
        raise InputError("There is a line for that result and those conditions already. Type its repeats there.")
    at = keys.index(old) if old in keys else len(keys)
    measurements[at : at + 1] = [new] if new else []
    left_out = tuple(key for key in work.left_out if key != old)
    return replace(work.asking(measurements=tuple(measurements)), left_out=left_out)


def with_loaded(calibrating: Calibrating, loaded: list[Measurement]) -> CalibrationWork:
    """One with no errors of its own keeps that typed for its line. A line that only held their place goes."""
    errors = {key_of(each): each.error for each in calibrating.work.question.measurements}
    typed = (replace(each, error=errors.get(key_of(each)) if each.point_errors is None else None) for each in loaded)
    work = calibrating.work.with_measurements(typed)
    results = {(each.test, each.response) for each in loaded}
    kept = (
        each
        for each in work.question.measurements
        if each.is_given or (each.test, each.response) not in results or "" not in each.conditions.values()
    )
    return work.asking(measurements=tuple(kept))


def fidelity(calibrating: Calibrating) -> Fidelity | None:
    """The one given or guessed. Where the finest level cannot be guessed, the answer's step asks for it."""
    names = calibrating.measured_tests or list(calibrating.outlines)
    with contextlib.suppress(InputError):
        return fidelity_of([calibrating.outlines[name].without_runs for name in names], calibrating.question)
    return None


def part_of(calibrating: Calibrating, header: str) -> Part:
    if any(header in each.conditions for each in calibrating.work.question.measurements):
        return "Set in the lab"
    return "Fidelity" if (found := fidelity(calibrating)) and found.column == header else "Parameter"


def with_part(calibrating: Calibrating, header: str, part: Part) -> CalibrationWork:
    before, work = part_of(calibrating, header), calibrating.work
    if part == before:
        return work
    if before == "Set in the lab":
        work = _without_condition(calibrating, header)
    if before == "Fidelity":
        work = work.asking(fidelity=NO_FIDELITY)
    if part == "Fidelity":
        work = work.asking(fidelity=Fidelity(column=header, finest=_finest(calibrating, header)))
    if part == "Set in the lab":
        work = work.asking(measurements=(*_with_condition(calibrating, header), *calibrating.orphans))
    return work


def _with_condition(calibrating: Calibrating, header: str) -> list[Measurement]:
    """A result gets a line for each of a few levels. One that is measured already must be told its own."""
    lines = []
    for line in lines_of(calibrating):
        outline = calibrating.outlines[line.test]
        levels = ("",) if line.is_given else outline.levels.get(header, ("",))
        has_it = any(each.header == header for each in outline.inputs)
        lines += [replace(line, conditions=line.conditions | {header: level}) for level in levels] if has_it else [line]
    return lines


def _without_condition(calibrating: Calibrating, header: str) -> CalibrationWork:
    lines: dict[str, Measurement] = {}
    for old in calibrating.work.question.measurements:
        new = replace(old, conditions={name: value for name, value in old.conditions.items() if name != header})
        if (other := lines.get(key_of(new))) and other.is_given and new.is_given:
            raise InputError(f"'{new.response}' is measured at several values of '{header}'. Remove all but one first.")
        lines[key_of(new)] = other if other and other.is_given else new
    return calibrating.work.asking(measurements=tuple(lines.values()))


def _finest(calibrating: Calibrating, header: str) -> float | str:
    """A first guess, which the page shows for the user to type over."""
    levels = next((each.levels[header] for each in calibrating.outlines.values() if header in each.levels), ())
    if len(levels) < 2:
        raise InputError(f"A fidelity has a few levels, such as coarse and fine, and '{header}' does not.")
    return next((each for each in levels if isinstance(each, str) and is_among(each, FINEST_WORDS)), None) or min(
        levels
    )
