"""A campaign's files and command at one moment, ready to be filled in."""

import hashlib
import itertools
import os
import re
import shutil
import stat
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from core.campaigns.campaign import Campaign, Values, check_campaign, digest, value_text
from core.campaigns.commands import split_command, split_launcher
from core.campaigns.decks.inputs import Inputs, find_inputs
from core.campaigns.decks.literals import literals
from core.campaigns.decks.script import PLACEHOLDER, PROGRAM_SUFFIXES, Definition, definitions, without_comments
from core.campaigns.decks.template import Template, make_template
from core.campaigns.running.records import OWN_FILES
from core.errors import InputError
from core.wording import quoted


@dataclass(frozen=True)
class Deck:
    campaign: Campaign
    sources: dict[str, Path]
    """By path in a run's folder."""
    templates: dict[str, Template]
    """Of the files that are not copied as they are."""
    words: tuple[Template, ...]
    ingredients: dict[str, str]
    """A digest of each thing that decides a run's outcome, by its name for the user."""

    @cached_property
    def version(self) -> str:
        """Runs of one version belong in one table. Ranges, results, time limits and MPI ranks are no part of it.

        Nor are the values that each run replaces, so a calibrated set can be pasted into the deck.
        """
        frames = {name: template.frame for name, template in self.templates.items() if template.places}
        return digest(self.ingredients | frames)

    def command(self, values: Values, on_slurm: bool = False) -> list[str]:
        everything = self.campaign.fixed | values
        words = [word.filled(everything) for word in self.words]
        launcher, (program, *rest) = split_launcher(words)
        if on_slurm and self.campaign.slurm.program:
            return [*split_command(self.campaign.slurm.program), *rest]
        beside = Path(self.campaign.folder, program)
        if Path(program).as_posix() in self.sources:
            program = f"./{Path(program).as_posix()}"
        elif os.path.isfile(beside):  # noqa: PTH113
            program = str(beside)
        elif sys.platform == "win32" and os.path.isfile(f"{beside}.exe"):  # noqa: PTH113
            program = f"{beside}.exe"
        return [*launcher, program, *rest]

    def write(self, values: Values, folder: Path, originals: Path) -> None:
        """`originals` holds copies of the sources, which the user may be editing."""
        everything = self.campaign.fixed | values
        for name in self.sources:
            if "/" in name:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if name in self.templates:
                (folder / name).write_bytes(self.templates[name].filled(everything).encode(errors="surrogateescape"))
            else:
                shutil.copyfile(originals / name, folder / name)
            if (mode := (originals / name).stat().st_mode) & stat.S_IXUSR:
                (folder / name).chmod(mode)


def load_deck(campaign: Campaign) -> Deck:
    check_campaign(campaign)
    inputs, names = find_inputs(campaign), [parameter.name for parameter in campaign.parameters]
    texts = {name: _with_moves(file.text, inputs) for name, file in inputs.files.items() if file.text is not None}
    words = [inputs.moved.get(word, word) for word in split_command(campaign.command)]
    numbers = literals(texts)
    lines = [line for name, text in texts.items() for line in (*definitions(text), *numbers[name])]
    _check_files(campaign, inputs)
    _check_parameters(names, lines, list(texts.values()), words)
    # Once a formula has changed a variable, only the solver knows what ${name} stands for.
    changing = {line.name for line in lines if _is_formula(line) and line.style != "index"}
    changing &= {line.name for line in lines if line.value is not None}
    templates = {name: make_template(text, names, changing, numbers[name]) for name, text in texts.items()}
    templates = {name: t for name, t in templates.items() if t.places or t.text != inputs.files[name].text}

    solver = split_launcher(words)[1]
    scripts = [Path(word) for word in solver if word.lower().endswith(PROGRAM_SUFFIXES) and Path(word).is_absolute()]
    ingredients = {name: file_digest(file.source) for name, file in inputs.files.items()}
    ingredients |= {str(script): file_digest(script) for script in scripts if os.path.isfile(script)}  # noqa: PTH113
    ingredients["the command"] = digest(solver)
    ingredients["the fixed values"] = digest({name: value_text(value) for name, value in campaign.fixed.items()})
    ingredients["the choice of parameters"] = digest(sorted(set(names) - set(campaign.fixed)))
    sources = {name: file.source for name, file in inputs.files.items()}
    return Deck(campaign, sources, templates, tuple(make_template(word, names) for word in words), ingredients)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]


def _with_moves(text: str, inputs: Inputs) -> str:
    if not inputs.moved:
        return text
    words = "|".join(map(re.escape, inputs.moved))
    return re.sub(rf"(?<![^\s\"'])(?:{words})(?![^\s\"'#])", lambda match: inputs.moved[match[0]], text)


def _is_formula(line: Definition) -> bool:
    return line.value is None and line.text.strip("\"'") != f"${{{line.name}}}"


def _check_files(campaign: Campaign, inputs: Inputs) -> None:
    for name in inputs.files.keys() & set(OWN_FILES):
        raise InputError(f"Grainfit writes a {name} of its own in each run's folder. Rename yours, or leave it out.")
    for result in campaign.results:
        if result.file and Path(result.file).as_posix() in inputs.files:
            raise InputError(
                f"'{result.name}' is read from {result.file}, which is also copied into each run, so an old value "
                "could pass for a new one. Take it out of the campaign's files."
            )


def _check_parameters(names: Sequence[str], lines: list[Definition], texts: list[str], words: list[str]) -> None:
    """A parameter that does not reach the solver would look like one that has no effect."""
    code = "\n".join([*(without_comments(text) for text in texts if "${" in text or "v_" in text), *words])
    placeholders = set(PLACEHOLDER.findall(code))
    for name in names:
        own = [line for line in lines if line.name == name]
        plain = [line for line in own if line.value is not None]
        if not plain and (formulae := list(filter(_is_formula, own))):
            if name not in placeholders or formulae[0].style != "equal" or re.search(rf"\bv_{name}\b", code):
                raise InputError(
                    f"The deck works '{name}' out for itself, in 'variable {name} {formulae[0].style} "
                    f"{formulae[0].text}'. Put one plain value there, or vary what it is made from."
                )
        elif not plain and name not in placeholders:
            others = sorted({line.name for line in lines if line.value is not None} - set(names))
            raise InputError(
                f"The parameter '{name}' is nowhere in the files or the command. Write ${{{name}}} where it belongs."
                + (f" The deck's other variables are {quoted(others, 12)}." if others else "")
            )
        if len({line.value for line in plain}) > 1 and any(line.style != "index" for line in plain):
            raise InputError(
                f"The deck sets '{name}' to {quoted(line.text for line in plain)} in turn, and the parameter would "
                "replace each. Give the one that is to vary a name of its own."
            )
    for (option, name), (_, value) in itertools.pairwise(itertools.pairwise(words)):
        if option in ("-var", "-v") and name in names and not PLACEHOLDER.search(value):
            raise InputError(f"'{option} {name} {value}' in the command would overrule the parameter. Take it out.")
