from dataclasses import replace

import pytest

from core.contacts.run import Run
from core.errors import InputError
from core.study.contacts import MOST_RUNS, ComparedFrame, Contacts


def with_runs(count):
    contacts = Contacts()
    for number in range(count):
        contacts = contacts.with_run(Run("post", (), key=str(number)))
    return contacts


def test_names_stay_distinct_and_a_run_is_added_once():
    contacts = with_runs(3)
    assert [run.name for run in contacts.runs] == ["post", "post (2)", "post (3)"]
    assert contacts.with_run(Run("again", (), key="1")) is contacts
    assert contacts.renamed(contacts.runs[0], " post (3) ").runs[0].name == "post (3) (2)"


def test_a_removed_run_takes_its_panels_with_it():
    contacts = replace(with_runs(2), panels=(ComparedFrame("0", 0), ComparedFrame("1", 0)))
    assert contacts.without(contacts.runs[0]).panels == (ComparedFrame("1", 0),)


def test_the_number_of_runs_is_limited():
    with pytest.raises(InputError, match="up to 12 runs"):
        with_runs(MOST_RUNS + 1)
