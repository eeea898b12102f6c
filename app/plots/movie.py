"""Pictures as an animated GIF, which slides and browsers play without a codec. Qt reads GIF, but cannot write it."""

import struct

import numpy as np
from PySide6.QtGui import QImage

COLOURS, CLEAR, STOP, MOST_CODES = 256, 256, 257, 4096
END = b";"


def gif_start(width: int, height: int) -> bytes:
    """For a movie that repeats."""
    return b"GIF89a" + struct.pack("<HHBBB", width, height, 0x70, 0, 0) + b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"


def pixels_of(image: QImage) -> np.ndarray:
    """(height, width), each 0xRRGGBB."""
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), image.width()) & 0xFFFFFF


def gif_frame(pixels: np.ndarray, seconds: float) -> bytes:
    palette, indices = _in_few_colours(pixels.ravel())
    packed, (height, width) = _lzw(indices.tobytes()), pixels.shape
    pieces = (packed[start : start + 255] for start in range(0, len(packed), 255))
    return b"".join(
        [
            struct.pack("<4BHH", 0x21, 0xF9, 4, 4, round(100 * seconds), 0),
            struct.pack("<c4HB", b",", 0, 0, width, height, 0x87),
            palette.tobytes().ljust(3 * COLOURS, b"\0"),
            b"\x08",
            *(bytes([len(piece)]) + piece for piece in pieces),
            b"\0",
        ]
    )


def _in_few_colours(pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each colour of the palette is the one that is then worst off: common, and far from those chosen before."""
    channels = np.array([pixels >> 16, pixels >> 8 & 255, pixels & 255])
    bins = (channels[0] >> 3 << 10 | channels[1] >> 3 << 5 | channels[2] >> 3).astype(np.intp)
    counts = np.bincount(bins)
    used = np.flatnonzero(counts)
    colours = np.column_stack([np.bincount(bins, channel)[used] / counts[used] for channel in channels])
    misses, nearest, chosen = np.full(len(used), 3 * 256.0**2), np.zeros(len(counts), np.uint8), []
    for number in range(min(COLOURS, len(used))):
        chosen.append(colours[(misses * np.sqrt(counts[used])).argmax()])
        distances = ((colours - chosen[-1]) ** 2).sum(axis=1)
        nearest[used[distances < misses]] = number
        misses = np.minimum(misses, distances)
    return np.rint(chosen).astype(np.uint8), nearest[bins]


def _lzw(data: bytes) -> bytes:
    """GIF's compression: each code stands for an earlier run and one byte more, and codes widen as they multiply."""
    table: dict[int, int] = {}
    codes, widths, width, run = [CLEAR], [9], 9, data[0]
    for byte in data[1:]:
        if known := table.get(key := run << 8 | byte):
            run = known
            continue
        codes.append(run)
        widths.append(width)
        run, code = byte, STOP + 1 + len(table)
        if code < MOST_CODES:
            table[key], width = code, code.bit_length()
        else:
            codes.append(CLEAR)
            widths.append(width)
            table, width = {}, 9
    codes += [run, STOP]
    widths += [width, min((STOP + 1 + len(table)).bit_length(), 12)]
    places = np.arange(12, dtype=np.uint16)
    bits = np.array(codes, np.uint16)[:, None] >> places & 1
    return np.packbits(bits[places < np.array(widths)[:, None]], bitorder="little").tobytes()
