"""The options of every command that reads dumps. They answer what the window would ask."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.contacts.reading.assembly.frame import Geometry, parse_period
from core.contacts.reading.assembly.pixels import parse_pixel_size
from core.contacts.reading.checks import problem
from core.contacts.reading.meanings import IGNORED, MEANINGS, Kind, Reading
from core.contacts.reading.survey import Survey, survey_runs
from core.errors import InputError

OPTIONS: dict[Kind, str] = {"particles": "--particle-columns", "contacts": "--contact-columns"}
SKIP = "skip"


def add_dump_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the dumps")
    for kind, option in OPTIONS.items():
        group.add_argument(
            option,
            dest=f"{kind}_columns",
            metavar="LIST",
            help=f"a meaning for each column, or COLUMN=MEANING for some, with commas between: {_vocabulary(kind)}",
        )
    group.add_argument("--force-on", choices=("1", "2"), help="the particle that force vectors act on")
    group.add_argument(
        "--gap",
        type=float,
        metavar="SHARE",
        help="with only centres and radii: the widest gap that is a contact, in mean diameters "
        "(default: to suit the measuring error, and 0 for exact positions)",
    )
    group.add_argument("--period", default="", metavar="LX,LY[,LZ]", help="of a periodic table; 0 for an open axis")
    group.add_argument("--pixel-size", default="", metavar="LENGTH", help="of a scan's pixel or voxel, such as 0.05mm")
    group.add_argument("--flip-y", action="store_true", help="a scan's y runs downwards, as in a photograph")
    group.add_argument("--history", type=Path, metavar="TABLE", help="steps and strains, if not beside the dumps")


def surveys_from(arguments: argparse.Namespace, paths: Sequence[Path]) -> list[Survey]:
    return groups_from(arguments, paths)[0]


def groups_from(arguments: argparse.Namespace, *groups: Sequence[Path]) -> list[list[Survey]]:
    """Where some of the runs cannot be read unaided, the column options are for those, and for runs like them."""
    geometry = Geometry(
        gap=arguments.gap,
        period=parse_period(arguments.period),
        pixel_size=parse_pixel_size(arguments.pixel_size),
        flip_y=arguments.flip_y,
    )
    found = [[replace(survey, geometry=geometry) for survey in survey_runs(paths)] for paths in groups]
    surveys = [survey for group in found for survey in group]
    choosing = len(surveys) > 1 and (arguments.particles_columns or arguments.contacts_columns)
    asking = [_columns_of(one) for one in surveys if one.doubts or problem(one)] if choosing else []
    return [[_answered(one, arguments, not asking or _columns_of(one) in asking) for one in group] for group in found]


def _columns_of(survey: Survey) -> list[tuple[str, ...]]:
    return [part.reading.names for part in survey.parts.values()]


def files_of(surveys: Sequence[Survey]) -> list[Path]:
    return [path for survey in surveys for path in survey.paths]


def _answered(survey: Survey, arguments: argparse.Namespace, takes_columns: bool) -> Survey:
    given = {kind: text for kind in OPTIONS if takes_columns and (text := getattr(arguments, f"{kind}_columns"))}
    if given and survey.can_swap and not given.keys() & survey.parts.keys():
        survey = survey.swapped()
    for kind, text in given.items():
        if kind in survey.parts:
            survey = survey.with_meanings(kind, _meanings(survey.parts[kind].reading, text))
    survey = replace(survey, history=arguments.history or survey.history)
    survey = survey.settled(None if arguments.force_on is None else arguments.force_on == "2")
    if reason := problem(survey):
        unread = [kind for kind, part in survey.parts.items() if part.reading.doubts or part.series.format.kind is None]
        raise InputError(" ".join([reason, *(_how_to_answer(survey.parts[kind].reading) for kind in unread)]))
    if survey.doubts:
        asking = [part.reading for part in survey.parts.values() if part.reading.doubts]
        raise InputError(" ".join([*survey.doubts, *map(_how_to_answer, asking)]))
    return survey


def _how_to_answer(reading: Reading) -> str:
    listed = ",".join(reading.meanings).replace(IGNORED, SKIP)
    return f"To confirm or correct how the columns are read, give {OPTIONS[reading.kind]} {listed} (see --help)."


def _meanings(reading: Reading, text: str) -> list[str]:
    entries = [entry.strip().rpartition("=") for entry in text.split(",")]
    option, names = OPTIONS[reading.kind], reading.names
    by_name = all(equals for _, equals, _ in entries)
    if not by_name and len(entries) != len(names):
        raise InputError(f"{option} gives {len(entries)} meanings for {len(names)} columns: {', '.join(names)}.")
    meanings = list(reading.meanings)
    for position, (name, _, word) in enumerate(entries):
        meaning = IGNORED if word in (SKIP, "") else word
        if meaning not in MEANINGS[reading.kind]:
            raise InputError(f"{option} has no meaning '{word}'. It takes {_vocabulary(reading.kind)}.")
        if by_name:
            meanings = [IGNORED if other == meaning else other for other in meanings]
        meanings[_position(name, names) if by_name else position] = meaning
    return meanings


def _position(name: str, names: tuple[str, ...]) -> int:
    if name in names:
        return names.index(name)
    if name.isdecimal() and 1 <= int(name) <= len(names):
        return int(name) - 1
    raise InputError(f"There is no column '{name}'. The columns are {', '.join(names)}.")


def _vocabulary(kind: Kind) -> str:
    return " ".join(MEANINGS[kind]).replace(IGNORED, SKIP)
