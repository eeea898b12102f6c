import pytest

from app.cli import report
from app.cli.dispatch import dispatch
from core.workers.tasks import TaskFailed


@pytest.mark.parametrize(
    ("error", "code", "words"),
    [
        (TaskFailed("Its process crashed."), 1, "Its process crashed."),
        (MemoryError(), 1, "ran out of memory"),
        (OSError(28, "No space left on device", "a.pdf"), 2, "a.pdf: No space left on device."),
    ],
)
def test_a_command_that_fails_gives_a_sentence(monkeypatch, capsys, error, code, words):
    def fail(_):
        raise error

    monkeypatch.setattr(report, "run", fail)
    assert dispatch(["report", "a.grainfit", "--out", "a.pdf"]) == code
    assert words in capsys.readouterr().err
