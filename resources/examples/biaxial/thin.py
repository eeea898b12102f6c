"""Make this example from the full runs of in.biaxial: python thin.py FOLDER_WITH_RUN1_TO_RUN4"""

import gzip
import sys
from pathlib import Path

HERE = Path(__file__).parent
MARK = b"ITEM: TIMESTEP\n"
HEADER_LINES = 8


def frames(path: Path, every: int) -> list[bytes]:
    return [MARK + frame for frame in gzip.decompress(path.read_bytes()).split(MARK)[1::every]]


def write(path: Path, parts: list[bytes]) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(b"".join(parts), mtime=0))


def as_scanned(frame: bytes) -> bytes:
    """Only id, radius, x and y."""
    lines = frame.splitlines()
    rows = [b" ".join([words[0], *words[2:5]]) for words in map(bytes.split, lines[HEADER_LINES + 1 :])]
    return b"\n".join([*lines[:HEADER_LINES], b"ITEM: ATOMS id radius x y", *rows, b""])


def history(path: Path, every: int) -> list[str]:
    header, *rows = path.read_text().splitlines()
    return [header, *rows[::every]]


def main(source: Path) -> None:
    for run in ("run1", "run2", "run3"):
        for name in ("contacts.dump.gz", "particles.dump.gz"):
            write(HERE / run / name, frames(source / run / name, 5))
        (HERE / run / "macro.csv").write_text("\n".join(history(source / run / "macro.csv", 5)) + "\n")
    write(HERE / "scan" / "particles.dump.gz", list(map(as_scanned, frames(source / "run4" / "particles.dump.gz", 10))))
    strains = [",".join(row.split(",")[:3]) for row in history(source / "run4" / "macro.csv", 10)]
    (HERE / "scan" / "strains.csv").write_text("\n".join(strains) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
