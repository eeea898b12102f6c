import contextlib
import io
import sys

import pytest

from app.cli import report
from app.cli.dispatch import COMMANDS, dispatch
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


def test_redirected_output_keeps_every_letter(monkeypatch, tmp_path):
    def printed(*words):
        streams = [io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True) for _ in range(2)]
        with monkeypatch.context() as patch, contextlib.suppress(SystemExit):
            patch.setattr(sys, "stdout", streams[0])
            patch.setattr(sys, "stderr", streams[1])
            dispatch(list(words))
        return [stream.buffer.getvalue().decode() for stream in streams]

    (table := tmp_path / "runs.csv").write_text("μ,y\n1,2\n2,3\n3,5\n", encoding="utf-8")
    monkeypatch.setitem(COMMANDS, "inspect", "show μ")
    assert "μ" in printed("inspect", str(table))[0]
    assert "μ.csv" in printed("inspect", "μ.csv")[1]
    assert "--μ" in printed("inspect", "a", "--μ")[1]
    assert "μ" in printed("--help")[0] and "μ" in printed("inspect", "--help")[0]
