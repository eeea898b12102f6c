"""Meanings from column names, as solvers and people's own scripts spell them."""

import re
from collections.abc import Sequence

from core.contacts.reading.meanings import AXES, IGNORED, Kind

ONE, TWO = "(1|i|a)", "(2|j|b)"
BODY = "(id|p|particle|ball|body|atom|patom|grain|end|label|node)(id)?"
FRAME = "frame|step|timestep|cycle|iter|iteration|scan|time|t"
TANGENTIAL = "(tangential|tangent|tang|tan|shear)"
SIZE = "(mag|magnitude|norm|size|abs)?"
CENTRE = "pos|position|(bary)?cent(re|er|roid)(ofmass)?|com|coord|c"
EQUIVALENT = "((volume|area)?(eq|equiv|equivalent)(sphere|spherical|circle)?)?"
NUMBERED = re.compile(r"(.+)([-:_])(\d)")
# `@` stands for the axis. Names are matched in lower case, with everything but letters and digits removed.
SPELLINGS: dict[Kind, dict[str, str]] = {
    "particles": {
        "id": f"{BODY}|particlenumber|labelindex",
        "{}": f"@[um]?|({CENTRE}|coordinate|points)@|@({CENTRE})",
        "{}s": "@su?",
        "radius": f"r|rad|radii|{EQUIVALENT}radius|radiuseq|req",
        "diameter": f"d|deq|{EQUIVALENT}diam(eter)?(area)?",
        "volume": "vol|volume(3d)?",
        "area": "area",
        "v{}": "(v|vel|velocity)@|@(vel|velocity)",
        "w{}": "(w|omega|spin|angvel|angularvelocity)@",
        "wz": "spin|omega",
        "frame": FRAME,
    },
    "contacts": {
        "id1": f"{BODY}{ONE}(id)?|i",
        "id2": f"{BODY}{TWO}(id)?|j",
        "{}1": f"@{ONE}|(pos|position|cent(re|er)|end|p)({ONE}@|@{ONE})",
        "{}2": f"@{TWO}|(pos|position|cent(re|er)|end|p)({TWO}@|@{TWO})",
        "fn": f"(fn|fnormal|normalforce|forcen|forcenormal){SIZE}",
        "ft": f"(abs|mag)?(f[ts]|f{TANGENTIAL}|{TANGENTIAL}force|force([ts]|{TANGENTIAL})){SIZE}",
        "ft_ccw": "ftccw",
        "ft_cw": "ftcw",
        "fn{}": "(fn|normalforce|forcen|forcenormal)@",
        "ft{}": f"(f[ts]|{TANGENTIAL}force|force([ts]|{TANGENTIAL}))@",
        "f{}": "(f|force|totalforce|forceglobal|globalforce)@|@force",
        "n{}": "(n|nn|normal|unitnormal)@|@normal",
        "t{}": "(t|tangent)@",
        "d{}": "(d|l|branch|branchvector)@",
        "p{}": "(|p|c|cp|pos|position|point|points)@|@c",
        "a{}": "vector1@",
        "b{}": "vector2@",
        "distance": "dist|distance|length|branchlength",
        "overlap": "overlap|delta|penetration|penetrationdepth|normaloverlap",
        "r1": f"(r|rad|radius){ONE}",
        "r2": f"(r|rad|radius){TWO}",
        "frame": FRAME,
    },
}
PATTERNS = {
    kind: [
        (meaning.format(axis), re.compile(f"({kind[:-1]})?({spelling.replace('@', axis)})"))
        for meaning, spelling in spellings.items()
        for axis in (AXES if "{}" in meaning else "-")
    ]
    for kind, spellings in SPELLINGS.items()
}
CONTACT_SIGNS = ("id2", "x2", "y2", "nx", "ny", "fn", "fnx", "fny", "ax")


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def meanings_by_name(kind: Kind, names: Sequence[str]) -> tuple[str, ...]:
    """Where two columns would mean the same, the first has it."""
    meanings: list[str] = []
    for name in map(plain, _with_axes(names)):
        meaning = next((meaning for meaning, pattern in PATTERNS[kind] if pattern.fullmatch(name)), IGNORED)
        meanings.append(IGNORED if meaning in meanings else meaning)
    # A stated size is better than one worked out, and the area of a sphere is its surface.
    better = {"volume": {"radius", "diameter"}, "area": {"radius", "diameter", "volume", "z"}}
    return tuple(IGNORED if better.get(meaning, set()).intersection(meanings) else meaning for meaning in meanings)


def _with_axes(names: Sequence[str]) -> list[str]:
    """ParaView numbers a vector's columns from 0 (`Points:0`), and MATLAB from 1 (`Centroid_1`).

    scikit-image lists them as an array does, with x last (`centroid-0`), and calls a volume `area`.
    """
    vectors: dict[tuple[str, str], list[str]] = {}
    for found in filter(None, map(NUMBERED.fullmatch, names)):
        vectors.setdefault((found[1], found[2]), []).append(found[0])
    renamed = {"area": "volume"} if "centroid-2" in names else {}
    for (stem, mark), members in vectors.items():
        # Two numbered columns are mostly the two partners of a contact.
        if len(members) == 3 or (len(members) == 2 and plain(stem) == "centroid"):
            ordered = sorted(members, reverse=(stem, mark) == ("centroid", "-"))
            renamed |= {name: f"{stem} {axis}" for name, axis in zip(ordered, AXES, strict=False)}
    return [renamed.get(name, name) for name in names]


def kind_by_name(names: Sequence[str]) -> Kind | None:
    as_contacts = set(meanings_by_name("contacts", names))
    as_particles = set(meanings_by_name("particles", names))
    placed = len(as_particles & set(AXES)) > 1
    if len(as_contacts & set(CONTACT_SIGNS)) > 1 or {"id1", "id2"} <= as_contacts:
        return "contacts"
    return "particles" if placed else None
