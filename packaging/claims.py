"""What must hold of the Windows and the Linux build alike."""

import shutil
from collections.abc import Callable
from pathlib import Path

from system import ROOT, expect

MOST_BYTES = 110_000_000


def expect_size(file: Path) -> None:
    expect(file.stat().st_size <= MOST_BYTES, f"{file.name} is {file.stat().st_size / 1e6:.1f} MB")


def expect_notices(bundle: Path) -> None:
    notices = (bundle / "THIRD-PARTY-NOTICES.txt").read_text(encoding="utf-8")
    expect("GNU LESSER GENERAL PUBLIC LICENSE" in notices, "the notices hold the LGPL")


def expect_self_test(output: str) -> None:
    print(output)
    expect("passed its self-test" in output, "the self-test passes")


def expect_stored_studies(command: Callable[..., str], folder: Path, spell: Callable[[Path], str] = str) -> None:
    """`command` runs the build with the given words, and `spell` writes a path for it."""
    for stored in sorted((ROOT / "tests" / "core" / "study").glob("format-?.grainfit")):
        study = Path(shutil.copy(stored, folder))
        command("report", spell(study), "--out", spell(report := study.with_suffix(".pdf")))
        expect(report.read_bytes().startswith(b"%PDF"), f"{stored.name} opens, and gives its report")
