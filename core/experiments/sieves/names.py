"""How laboratories name runs, streams and sizes."""

import re
import unicodedata

from core.tables.cells import fold
from core.tables.names import words_of

PRODUCT = 3
"""In place of a stream: the oversize or the undersize, whichever the run lacks."""
_STREAM_WORDS = (
    r"feed|head|aufgabe(?:gut)?|alimentation|alimentaci[oó]n|alimento|питание|给料|入料",
    r"over[ -]?(?:size|flow)|overs?|o ?/ ?[sf]|os|coarse|rejects?|grob(?:gut)?|überlauf|überkorn|gruesos?"
    r"|надреш[её]тный|筛上物?",
    r"under[ -]?(?:size|flow)|unders?|u ?/ ?[sf]|u[sf]|fines?|throughs|fein(?:gut)?|unterlauf|unterkorn|finos?"
    r"|подреш[её]тный|筛下物?",
)
_STREAM = re.compile(rf"(?<![^\W\d_])(?:{'|'.join(f'({words})' for words in _STREAM_WORDS)})(?![^\W\d_])")
_LETTERS = {"f": 0, "o": 1, "u": 2, "retained": 1, "passing": 2, "through": 2, "passed": 2}
"""Stand for a stream only as the whole of a cell."""
_RUN_WORDS = "run|trial|test|experiment|exp|versuch|lauf|essai|ensayo|prueba|опыт|试验"
_NUMBERED = re.compile(rf"(?<![^\W\d_])(?:{_RUN_WORDS}|r|t)[\W_]*(?:(?:no|nr|number|id)[\W_]*)?(\d+[a-z]?)(?![^\W_])")
_RUN_COLUMN = re.compile(rf"(?:{_RUN_WORDS})(?: ?(?:no|nr|number|id|name|order))?")
_UNTITLED = re.compile(r"(?:sheet|tabelle|feuil|hoja|лист|column) ?\d+")
SIZE_COLUMN = re.compile(
    r"(?<!over)(?<!under)size|sieve|aperture|opening|mesh|screen|fraction|class|diameter|sieb|korn|tami[sz]|сит|筛孔|粒"
)


def _plain(text: str) -> str:
    text = re.sub(r"(?<![A-Za-z])OF(?![A-Za-z]| [A-Z])", "O/F", text)
    return re.sub(r" #\d+(?= \[|$)", "", unicodedata.normalize("NFKC", text).casefold().replace("_", " ")).strip()


def stream_in(text: str, whole_cell: bool = False) -> int | None:
    """A place in `STREAMS`. The first that is named counts, as in 'feed, % undersize'."""
    if whole_cell and fold(text) in _LETTERS:
        return _LETTERS[fold(text)]
    match = _STREAM.search(_plain(text))
    return match.lastindex - 1 if match and match.lastindex else None


def sample_in(text: str, whole_cell: bool = False) -> int | None:
    """Like `stream_in`, but it may be the `PRODUCT`."""
    stream = stream_in(text, whole_cell)
    return PRODUCT if stream is None and "product" in words_of(text) else stream


def only_stream_in(title: str) -> int | None:
    found = {match.lastindex for match in _STREAM.finditer(_plain(title))}
    return stream_in(title) if len(found) == 1 else None


def without_stream(text: str) -> str:
    return _STREAM.sub(" ", _plain(text), count=1)


def numbered_run(text: str) -> str:
    """'7' in 'Run 07, feed' or 'R7', and nothing if the text numbers no run."""
    match = _NUMBERED.search(_plain(text))
    return re.sub(r"^0+(?=\d)", "", match[1]) if match else ""


def run_in(name: str) -> str:
    """Of a sheet's or file's name, or a header, what is left for the run's name."""
    if _UNTITLED.fullmatch(_plain(name)):
        return ""
    return numbered_run(name) or " ".join(without_stream(name).split()).strip(" -,;:.")


def run_key(label: str) -> str:
    """The same for 'Run 07', 'R7' and '7', and for 'A-3' and 'a3'."""
    rest = re.sub(rf"^(?:{_RUN_WORDS}|[rt](?=[\W_]*\d))[\W_]*(?:(?:no|nr|number|id)\b)?", "", _plain(label))
    return "|".join(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", rest))


def is_run_column(name: str) -> bool:
    return bool(_RUN_COLUMN.fullmatch(" ".join(words_of(name))))


def heads_labels(name: str) -> bool:
    """Whether it is the header of a column of runs, streams or samples."""
    return is_run_column(name) or bool(re.fullmatch(r"(?:stream|product|sample|probe)\D*", _plain(name)))
