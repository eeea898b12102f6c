"""Streams of text, plain or gzipped, and the numbers in them."""

import codecs
import contextlib
import io
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import simdjson
from isal import igzip, isal_zlib

from core.arrays import Floats
from core.contacts.reading.blocks import Log
from core.errors import InputError

GZIP_MARK = b"\x1f\x8b"
CHUNK_BYTES = 1 << 18
# Parsing holds the interpreter's lock, so a large frame is parsed in pieces to let the window run in between.
PIECE_BYTES = 1 << 20
MOST_FRAME_BYTES = 1 << 30
SPACE, COMMA, NEWLINE = b" ,\n"


def chunks(path: Path, log: Log, size: int = CHUNK_BYTES) -> Iterator[bytes]:
    """The file's text. A gzip stream that was cut off just ends, as a plain file would."""
    with path.open("rb") as raw:
        stream: BinaryIO = igzip.open(raw) if raw.peek(2).startswith(GZIP_MARK) else raw  # type: ignore[assignment]
        position = 0
        try:
            while chunk := stream.read1(size):  # type: ignore[attr-defined]
                start, position = position, raw.tell()
                log.bytes_read += position - start
                yield chunk if start else chunk.removeprefix(codecs.BOM_UTF8)
        except EOFError:
            return
        except (isal_zlib.error, igzip.BadGzipFile) as error:
            raise InputError(f"{path.name} is a damaged gzip file ({error}). Copy it again from its source.") from None


def head(path: Path, size: int = 4096) -> bytes:
    with contextlib.closing(chunks(path, Log(), size)) as stream:  # type: ignore[type-var]
        return next(stream, b"")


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


def parse_rows(text: bytes, width: int, where: str) -> Floats:
    """(width, rows), from lines of numbers with white space between them."""
    pieces, start = [np.empty((0, width))], 0
    while start < len(text):
        end = text.find(b"\n", start + PIECE_BYTES) + 1 or len(text)
        piece = text[start:end]
        values = _parse_as_json(piece, width)
        pieces.append(_parse_any(piece, width, where) if values is None else values)
        start = end
    columns = np.empty((width, sum(map(len, pieces))))
    np.concatenate([piece.T for piece in pieces], axis=1, out=columns)
    return columns


def _parse_as_json(text: bytes, width: int) -> Floats | None:
    """Rows as solvers write them are a JSON list but for the commas, and simdjson is thrice as quick as NumPy."""
    if b"," in text or b"[" in text:
        return None
    letters = np.frombuffer(text.rstrip(), np.uint8)
    listing = np.empty(len(letters) + 2, np.uint8)
    listing[0], listing[1:-1], listing[-1] = ord("["), letters, ord("]")
    blank = letters <= SPACE
    after_number = blank[1:] > blank[:-1]
    listing[2:-1] += after_number.view(np.uint8) * (COMMA - letters[1:])
    try:
        values = np.frombuffer(simdjson.Parser().parse(listing.data).as_buffer(of_type="d"))  # type: ignore[union-attr]
    except (ValueError, TypeError, RuntimeError):
        return None
    rows = np.count_nonzero(letters == NEWLINE) + 1
    return values.reshape(rows, width) if len(values) == rows * width else None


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
