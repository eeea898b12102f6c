import pytest

from core.campaigns.decks.telling import is_deck
from resources import RESOURCES
from tests.core.campaigns.support import DECKS

SHEAR = (DECKS / "in.shear").read_text()


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("shear.txt", SHEAR, True),
        ("in.main", "include setup.lmp\n", True),
        ("case.xml", "<friction>${mu}</friction>", True),
        ("log.lammps", f"LAMMPS (2 Aug 2023)\n{SHEAR}", False),
        ("runs.txt", "run speed angle\n1 2 3\n", False),
        ("runs.csv", "note,x\n${mu},1\n", False),
        ("in.bin", "run 1\0", False),
    ],
)
def test_a_deck_is_told_from_logs_and_tables(tmp_path, name, text, expected):
    (tmp_path / name).write_text(text)
    assert is_deck(tmp_path / name) == expected


def test_no_table_of_the_faults_or_the_examples_is_a_deck():
    files = [*(DECKS.parent / "tables").rglob("*"), *(RESOURCES / "examples").rglob("*.gz")]
    assert files and not list(filter(is_deck, files))
