"""VTK's XML files of points or lines (`.vtp`, `.vtu`): ascii, base64 or appended, and packed with zlib or LZMA."""

import base64
import lzma
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal
from xml.etree.ElementTree import Element, ParseError, XMLParser

import numpy as np

from core.arrays import Floats, Ints
from core.contacts.reading.formats.blocks import Block, Log, check_size
from core.contacts.reading.formats.text import MOST_FRAME_BYTES, PIECE_BYTES, chunks
from core.contacts.reading.formats.vtk import as_block, line_columns, named, unreadable
from core.errors import InputError

START = re.compile(rb"\s*(<\?xml[^>]*>\s*)?(<!--((?!-->).)*-->\s*)*<VTKFile", re.DOTALL)
INDEX_OF_PIECES = re.compile(rb"<VTKFile[^>]*\stype=.P(PolyData|UnstructuredGrid)")
APPENDED = re.compile(rb"(<AppendedData[^>]*)>\s*_")
VERTEX_CELLS, LINE_CELLS = (1, 2), (3, 4)


def blocks(path: Path, log: Log) -> Iterator[Block]:
    try:
        document = _Document(path, b"".join(chunks(path, log)))
        pieces = [_columns(document, piece) for piece in document.pieces]
        fullest = max(pieces, key=lambda piece: len(next(iter(piece.values()))))
        filled = [piece for piece in pieces if len(next(iter(piece.values())))] or [fullest]
        block = as_block(path, {name: np.concatenate([piece[name] for piece in filled]) for name in fullest})
    except (ValueError, TypeError, IndexError, KeyError, ParseError, zlib.error, lzma.LZMAError):
        raise unreadable(path) from None
    yield block


class _Document:
    def __init__(self, path: Path, text: bytes) -> None:
        self.path, self._appended = path, b""
        # Raw appended bytes are no XML.
        if mark := APPENDED.search(text):
            self._appended = text[mark.end() : text.rindex(b"</AppendedData>")]
            text = text[: mark.end(1)] + b"/></VTKFile>"
        parser = XMLParser()
        for start in range(0, len(text), PIECE_BYTES):
            parser.feed(text[start : start + PIECE_BYTES])
        self._root: Element = parser.close()
        self._order: Literal[">", "<"] = ">" if self._root.get("byte_order") == "BigEndian" else "<"
        self._is_raw = self._root.find("AppendedData[@encoding='raw']") is not None
        self._offsets = [int(array.attrib["offset"]) for array in self._root.iterfind(".//*[@offset]")]
        self.pieces = [*self._root.iterfind("PolyData/Piece"), *self._root.iterfind("UnstructuredGrid/Piece")]

    def numbers(self, array: Element | None) -> Floats:
        if array is None:
            return np.empty(0)
        if array.get("format") == "ascii":
            return np.array((array.text or "").split(), float)
        if array.get("format") == "appended":
            start = int(array.attrib["offset"])
            stored = self._appended[start : min((at for at in self._offsets if at > start), default=None)]
            stored = stored if self._is_raw else _from_base64(stored)
        else:
            stored = _from_base64((array.text or "").encode())
        with np.errstate(invalid="ignore"):
            return np.frombuffer(self._unpacked(stored), self._type(array.attrib["type"])).astype(float)

    def whole_numbers(self, piece: Element, section: str, name: str) -> Ints:
        return self.numbers(piece.find(f"{section}/DataArray[@Name='{name}']")).astype(np.intp)

    def columns(self, piece: Element, section: str, rows: int) -> dict[str, Floats]:
        columns: dict[str, Floats] = {}
        for array in piece.iterfind(f"{section}/DataArray"):
            if array.get("type") not in ("String", "Bit"):
                width = int(array.get("NumberOfComponents") or 1)
                columns |= named(array.get("Name", ""), self.numbers(array).reshape(rows, width).T)
        return columns

    def _type(self, name: str) -> np.dtype:
        return np.dtype(name.lower()).newbyteorder(self._order)

    def _unpacked(self, stored: bytes) -> bytes:
        """The header is the length or, if packed, the count of blocks, two plain lengths and each packed one."""
        word, compressor = self._type(self._root.get("header_type", "UInt32")), self._root.get("compressor")
        first = int(np.frombuffer(stored, word, 1)[0])
        if not compressor:
            return stored[word.itemsize : word.itemsize + first]
        if compressor not in ("vtkZLibDataCompressor", "vtkLZMADataCompressor"):
            raise InputError(f"{self.path.name} is packed with {compressor}. Save it with zlib, or with no packing.")
        _, length, last, *packed = np.frombuffer(stored[: (3 + first) * word.itemsize], word).tolist()
        if (first - 1) * length + last > MOST_FRAME_BYTES:
            raise InputError(f"An array of {self.path.name} is over 1 GB. Write out a part of the sample.")
        start, parts = (3 + first) * word.itemsize, []
        for size in packed:
            unpacker = zlib.decompressobj() if "ZLib" in compressor else lzma.LZMADecompressor()
            parts.append(unpacker.decompress(stored[start : start + size], np.clip(length, 1, MOST_FRAME_BYTES)))
            start += size
        return b"".join(parts)


def _from_base64(text: bytes) -> bytes:
    """A header may be encoded apart from its data, with padding between them."""
    return b"".join(base64.b64decode(part + b"==") for part in text.split(b"=") if part.strip())


def _columns(document: _Document, piece: Element) -> dict[str, Floats]:
    """Of the lines if there are any, and otherwise of the points."""
    counts = {what: int(piece.get(f"NumberOf{what}", 0)) for what in ("Points", "Verts", "Lines", "Cells")}
    check_size(document.path, counts["Lines"] or counts["Cells"] or counts["Points"])
    kinds = document.whole_numbers(piece, "Cells", "types")
    has_faces = int(piece.get("NumberOfPolys", 0)) or int(piece.get("NumberOfStrips", 0))
    if has_faces or not np.isin(kinds, VERTEX_CELLS + LINE_CELLS).all():
        raise ValueError
    points = document.numbers(piece.find("Points/DataArray")).reshape(counts["Points"], 3)
    if "NumberOfCells" in piece.attrib:
        section, is_line = "Cells", np.isin(kinds, LINE_CELLS)
    else:
        section, is_line = "Lines", np.arange(counts["Verts"] + counts["Lines"]) >= counts["Verts"]
    # A frame in which nothing touches has its lines' arrays, and no lines.
    lines_to_come = not len(is_line) and piece.find("CellData/DataArray") is not None
    if not is_line.any() and not lines_to_come:
        return named("", points.T) | document.columns(piece, "PointData", len(points))
    stops = document.whole_numbers(piece, section, "offsets")
    own = is_line if section == "Cells" else slice(None)
    if np.any(np.diff(stops, prepend=0)[own] != 2):
        raise ValueError
    ends = document.whole_numbers(piece, section, "connectivity")[stops[own, None] - np.array([2, 1])]
    data = document.columns(piece, "CellData", len(is_line))
    return line_columns(points, ends, {name: column[is_line] for name, column in data.items()})
