"""What Grainfit knows of LAMMPS and LIGGGHTS input scripts: their variables, and the files that they read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from core.campaigns.campaign import NAME, Value

PLACEHOLDER = re.compile(rf"\$\{{({NAME})\}}")
NUMBER = r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
GAP = r"(?:[ \t]|&[ \t]*\r?\n)+"
"""An ampersand at the end of a line continues it."""
QUOTED = r"\"[^\"\n]*\"|'[^'\n]*'"
VARIABLE = re.compile(
    rf"^\ufeff?[ \t]*variable{GAP}(\w+){GAP}(\w+){GAP}((?:{QUOTED}|[^\s#])+(?:{GAP}(?:{QUOTED}|[^\s#])+)*)[ \t]*(#.*)?",
    re.MULTILINE,
)
SCRIPT_READERS = ("include", "jump")
READERS = ("read_data", "read_restart", "read_dump")
"""The file is their first word."""
MAY_READ = ("molecule", "rerun", "pair_coeff", "bond_coeff", "angle_coeff", "create_atoms", "python")
"""Any of their words may be a file."""
READING_FIXES = ("mesh/", "particletemplate/")
"""For most other fixes, `file` names an output."""
READING_LINE = re.compile(
    rf"^[ \t]*(?:if|shell|variable|fix|{'|'.join(SCRIPT_READERS + READERS + MAY_READ)})\s.*", re.M
)
PROGRAM_SUFFIXES = (".py", ".sh", ".bat", ".cmd", ".ps1", ".pl", ".m", ".jl", ".r")
LIGGGHTS_ONLY = re.compile(
    r"^[ \t]*(atom_style\s+granular|communicate\s|pair_style\s+gran\s|fix\s.*\s(property/global|particletemplate/))",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Definition:
    """A `variable` line, or a number in a command that is treated as one."""

    name: str
    style: str
    text: str
    span: tuple[int, int]
    """Of `text` in the script."""
    comment: str

    @property
    def value(self) -> Value | None:
        """None for a formula, a list or a loop."""
        single = re.fullmatch(rf"{QUOTED}|[^\s\"']+", self.text) and "$" not in self.text
        if not single or self.style not in ("index", "equal", "string"):
            return None
        value = as_value(self.text.strip("\"'"))
        return None if self.style == "equal" and isinstance(value, str) else value


def as_value(text: str) -> Value:
    return float(text) if re.fullmatch(NUMBER, text.strip()) else text


def definitions(script: str) -> list[Definition]:
    found = VARIABLE.finditer(script) if "variable" in script else ()
    return [Definition(m[1], m[2], m[3], m.span(3), (m[4] or "").strip("# \t\r")) for m in found]


def without_comments(script: str) -> str:
    return re.sub(rf"({QUOTED})|(?<!\S)#(?!define).*", lambda match: match[1] or "", script)


def files_read(script: str) -> Iterator[tuple[str, bool]]:
    """The words that may name a file that the script reads, and whether that file is a script too."""
    for line in READING_LINE.findall(re.sub(r"&[ \t]*\r?\n", "", script.removeprefix("\ufeff"))):
        words = [word for word in re.findall(rf"{QUOTED}|#.*|[^\s#]+", line) if word[0] != "#"]
        words = [word[1:-1] if re.fullmatch(QUOTED, word) else word for word in words]
        if len(words) < 2:
            continue
        command, *rest = words
        if command == "if":
            yield from files_read("\n".join(rest[1:]))
        elif command in SCRIPT_READERS + READERS:
            yield rest[0], command in SCRIPT_READERS
        elif command == "shell":
            yield from ((word, False) for word in rest if word.lower().endswith(PROGRAM_SUFFIXES))
        elif command in MAY_READ:
            yield from ((word, False) for word in rest if "*" not in word)
        elif command == "variable" and rest[1:2] in (["file"], ["atomfile"]):
            yield from ((word, False) for word in rest[2:3])
        elif command == "fix" and "".join(rest[2:3]).startswith(READING_FIXES) and "file" in rest[3:-1]:
            yield rest[rest.index("file", 3) + 1], False


def solver_name(script: str) -> str:
    return "LIGGGHTS" if LIGGGHTS_ONLY.search(script) else "LAMMPS"
