"""Streams of text, plain or gzipped, and the numbers in them."""

import codecs
import contextlib
import gzip
import io
import sys
import threading
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from core.arrays import Floats
from core.contacts.reading.formats.blocks import Log
from core.errors import InputError

GZIP_MARK = b"\x1f\x8b"
HEAD_BYTES = 1 << 13
# Text is read and parsed in pieces, which stay in the cache and let the window run in between.
PIECE_BYTES = 1 << 17
MOST_FRAME_BYTES = 1 << 30
SPACE, COMMA = b" ,"
HAS_SIMDJSON = sys.version_info < (3, 14)
"""It has no wheels for later Pythons, which read the same numbers with NumPy."""


class _Parsers(threading.local):
    """A parser keeps its memory from one text to the next, and serves one thread."""

    def __init__(self) -> None:
        if HAS_SIMDJSON:
            import simdjson

            self.parser = simdjson.Parser()


_PARSERS = _Parsers()


def chunks(path: Path, log: Log, size: int = PIECE_BYTES) -> Iterator[bytes]:
    """The file's text, in pieces of at most `size`. A gzip stream that a crash cut off just ends there."""
    with path.open("rb") as file, contextlib.suppress(EOFError):
        text = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MARK) else file
        counted = 0
        try:
            while chunk := text.read1(size):
                before, counted = counted, file.tell()
                log.bytes_read += counted - before
                yield chunk if before else chunk.removeprefix(codecs.BOM_UTF8)
        except (gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{path.name} is a damaged gzip file ({error}). Copy it again from its source.") from None


def head(path: Path) -> bytes:
    return next(chunks(path, Log(), HEAD_BYTES), b"")


class Scanner:
    """Reads a file forwards, holding little more of it than was last asked for."""

    def __init__(self, path: Path, log: Log) -> None:
        self._path = path
        self._chunks = chunks(path, log)
        self._buffer = b""
        self._position = 0
        self.ended = False
        """The last read ran into the end of the file."""

    def line(self) -> bytes:
        return self.until(b"\n", inclusive=True)

    def until(self, mark: bytes, inclusive: bool = False) -> bytes:
        """The text up to the next `mark`, which is one byte, or to the end of the file."""
        pieces, size = [], 0
        while (found := self._buffer.find(mark, self._position)) < 0:
            pieces.append(self._buffer[self._position :])
            size += len(pieces[-1])
            if size > MOST_FRAME_BYTES:
                raise InputError(f"A frame of {self._path.name} is over 1 GB. Write out a part of the sample.")
            if not self._refill():
                return b"".join(pieces)
        return b"".join([*pieces, self._advance(found + inclusive)])

    def lines(self, count: int) -> bytes:
        return b"".join(self.line() for _ in range(count) if not self.ended)

    def _advance(self, end: int) -> bytes:
        start, self._position = self._position, end
        return self._buffer[start:end]

    def _refill(self) -> bool:
        self._buffer, self._position = next(self._chunks, b""), 0
        self.ended = not self._buffer
        return not self.ended


def whole_rows(text: bytes, width: int) -> int:
    """A last line with no newline counts if it has all its values."""
    unfinished = text[text.rfind(b"\n") + 1 :]
    return int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n"))) + (0 < width <= len(unfinished.split()))


def parse_rows(text: bytes, rows: int, width: int, where: str) -> Floats:
    """(width, rows), from lines of numbers with white space between them."""
    columns, start, filled = np.empty((width, rows)), 0, 0
    while start < len(text):
        end = text.find(b"\n", start + PIECE_BYTES) + 1 or len(text)
        values = _parse_as_json(memoryview(text)[start:end]) if HAS_SIMDJSON else None
        if values is None or len(values) % width or text.find(b",", start, end) >= 0:
            values = _parse_any(text[start:end], width, where)
        start, stop = end, filled + values.size // width
        if stop <= rows:
            columns[:, filled:stop] = values.reshape(-1, width).T
        filled = stop
    if filled != rows:
        _parse_any(text, width, where)
        raise InputError(f"{where} has {filled:,} rows, but should have {rows:,}. Mend or remove that frame.")
    return columns


def _parse_as_json(text: memoryview) -> Floats | None:
    """Rows as solvers write them are a JSON list but for the commas, and simdjson reads that far quicker than NumPy."""
    letters = np.frombuffer(text, np.uint8)
    blank = letters <= SPACE
    commas = (blank[1:] > blank[:-1]).view(np.uint8)
    commas *= COMMA
    listing = np.empty(len(letters) + 3, np.uint8)
    np.maximum(letters[1:], commas, out=listing[2:-2])
    # A last 0 gives the last comma something to stand before.
    listing[0], listing[1], listing[-2], listing[-1] = ord("["), letters[0], ord("0"), ord("]")
    if not blank[-1]:
        return None
    try:
        return np.frombuffer(_PARSERS.parser.parse(listing.data).as_buffer(of_type="d"))[:-1]  # type: ignore[union-attr]
    except (ValueError, TypeError, RuntimeError):
        return None


def _parse_any(text: bytes, width: int, where: str) -> Floats:
    """Takes what JSON does not, such as `nan`, `+1` and the names of elements, and names a row that is amiss."""
    rows = [line for line in text.splitlines() if line.strip()]
    with contextlib.suppress(ValueError):
        values = np.loadtxt(io.BytesIO(text), ndmin=2, comments=None) if rows else np.empty((0, width))
        if values.shape[1] == width:
            return values
    for row in rows:
        if len(row.split()) != width:
            shown = row.decode(errors="replace").strip()[:80]
            raise InputError(
                f"{where} has a row of {len(row.split())} values where {width} are expected: '{shown}'. "
                "Mend or remove that frame."
            )
    return np.array([[_number(word) for word in row.split()] for row in rows])


def _number(word: bytes) -> float:
    try:
        return float(word)
    except ValueError:
        return np.nan
