"""The material's numbers and the seeds that a deck writes straight into its commands, named so that they can vary."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from core.campaigns.decks.script import NUMBER, PLACEHOLDER, Definition, without_comments

COMMAND = re.compile(r"^\ufeff?[ \t]*(?:fix|pair_style|pair_coeff|create_atoms)[ \t](?:.*&[ \t]*\r?\n)*.*", re.M)
WORD = re.compile(r"#.*|[^\s#&\ufeff]+")
VARIABLE_NAME = re.compile(r"(?:\bvariable\s+|\bv_)(\w+)")
MOST_LINES = 4
ELASTIC = ("youngs_modulus", "normal_damping", "poissons_ratio")
GRANULAR = {
    r"hooke|hertz": ("normal_stiffness", "normal_damping"),
    r"hertz/material": ELASTIC,
    r"dmt|jkr": (*ELASTIC, "surface_energy"),
    r"tangential linear_nohistory": ("tangential_damping", "sliding_friction"),
    r"tangential (linear_history|mindlin\S*)": ("tangential_stiffness", "tangential_damping", "sliding_friction"),
    r"rolling sds": ("rolling_stiffness", "rolling_damping", "rolling_friction"),
    r"twisting sds": ("twisting_stiffness", "twisting_damping", "twisting_friction"),
}
"""The words of LAMMPS's `granular` styles, and the numbers that follow them."""
GRAN_STYLE = r"(hooke|hooke/history|hertz/history)(/omp|/kk)?"
GRAN = ("normal_stiffness", "tangential_stiffness", "normal_damping", "tangential_damping", "sliding_friction")
"""Those that follow its older styles."""

Named = Iterator[tuple[str, int]]
"""What a word of a command is, and its place among the words."""


def literals(texts: Mapping[str, str]) -> dict[str, list[Definition]]:
    """By file. Places with the same meaning and value share a name, and other values are told apart by their line.

    What the deck takes from a variable anywhere is left out: its plain number elsewhere is only one stage's.
    """
    found = [(file, name, word) for file, text in texts.items() for name, word in _named_words(text)]
    code = "\n".join(map(without_comments, texts.values())) if found else ""
    taken = {*PLACEHOLDER.findall(code), *VARIABLE_NAME.findall(code)}
    taken |= {name for _, name, word in found if "$" in word[0]}
    places: dict[str, dict[float, list[tuple[str, re.Match[str]]]]] = defaultdict(lambda: defaultdict(list))
    for file, name, word in found:
        if name not in taken and re.fullmatch(NUMBER, word[0]):
            places[name][float(word[0])].append((file, word))
    breaks = {file: [end.start() for end in re.finditer("\n", texts[file])] for file in {file for file, _, _ in found}}
    named: dict[str, list[Definition]] = {file: [] for file in texts}
    for name, by_value in places.items():
        for alike in by_value.values():
            lines = list(dict.fromkeys(bisect(breaks[file], word.start()) + 1 for file, word in alike))
            own = name if len(by_value) == 1 else f"{name}_line{lines[0]}"
            where = f"{alike[0][1][0]} in line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:MOST_LINES]))}"
            where += "…" * (len(lines) > MOST_LINES)
            for file, word in alike:
                named[file].append(Definition(own, "equal", word[0], word.span(), where))
    return named


def _named_words(script: str) -> Iterator[tuple[str, re.Match[str]]]:
    for command in COMMAND.finditer(script):
        words = list(WORD.finditer(script, *command.span()))
        words = words[: next((at for at, word in enumerate(words) if word[0][0] == "#"), None)]
        yield from ((name, words[at]) for name, at in _names([word[0] for word in words]) if at < len(words))


def _names(words: Sequence[str]) -> Named:
    command, style = words[0], "".join(words[3:4])
    if command == "pair_coeff":
        yield from _granular(words, "", "_".join(words[1:3]).replace("*", "").strip("_"))
    elif command == "pair_style" and re.fullmatch(f"gran/{GRAN_STYLE}", "".join(words[1:2])):
        yield from _following(words, 2, GRAN)
    elif command == "create_atoms" and words[2:3] == ["random"]:
        yield from _following(words, 3, ("", "seed"))
    elif command != "fix":
        return
    elif style == "property/global" and len(words) > 6:
        yield from _property(words)
    elif style.startswith("particletemplate/"):
        yield from (("density", at + 2) for at in range(len(words)) if words[at : at + 2] == ["density", "constant"])
    elif style.startswith("insert/") and "seed" in words[4:]:
        yield "seed", words.index("seed", 4) + 1
    elif style == "pour":
        yield from _following(words, 4, ("", "", "seed"))
    elif style.startswith("wall/gran") and "granular" in words[4:5]:
        yield from _granular(words, "wall_", "")
    elif style.startswith("wall/gran") and re.fullmatch(GRAN_STYLE, "".join(words[4:5])):
        yield from _following(words, 5, [f"wall_{name}" for name in GRAN])


def _property(words: Sequence[str]) -> Named:
    """LIGGGHTS has a value for each type of atom, or a symmetric matrix after the number of types."""
    name, style, count = words[4], words[5], len(words) - 6
    if not name.isidentifier():
        return
    if style in ("scalar", "peratomtype", "atomtype"):
        yield from _following(words, 6, [name + f"_{kind + 1}" * (count > 1) for kind in range(count)])
    elif style in ("peratomtypepair", "atomtypepair") and words[6].isdecimal() and int(words[6]) ** 2 == count - 1:
        pairs = [sorted(divmod(at, int(words[6]))) for at in range(count - 1)]
        yield from _following(words, 7, [name + f"_{a + 1}_{b + 1}" * (len(pairs) > 1) for a, b in pairs])


def _granular(words: Sequence[str], prefix: str, types: str) -> Named:
    suffix = f"_{types}" if re.fullmatch(r"\w+", types) else ""
    for at in range(1, len(words)):
        for keywords, names in GRANULAR.items():
            length = keywords.count(" ") + 1
            if re.fullmatch(keywords, " ".join(words[at : at + length])):
                yield from _following(words, at + length, [prefix + name + suffix for name in names])


def _following(words: Sequence[str], start: int, names: Sequence[str]) -> Named:
    """None if a formula with spaces in it puts the words out of step with the names."""
    if all(
        re.fullmatch(rf"{NUMBER}|NULL|\$\w|\$\{{\w+\}}|\$\(\S*\)", word) for word in words[start : start + len(names)]
    ):
        yield from ((name, start + at) for at, name in enumerate(names) if name)
