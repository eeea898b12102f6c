import json
from contextlib import nullcontext
from dataclasses import replace

from app.cli import fit
from app.cli.dispatch import dispatch
from core.study.file import open_study, save_study
from core.tables.editing import edit_cells
from core.workers.tasks import Runner


def test_a_refit_keeps_and_lists_the_edits(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(fit, "workers", lambda: nullcontext(Runner()))
    table, path = tmp_path / "runs.csv", tmp_path / "runs.grainfit"
    rows = [f"{x},{x * 2 + x % 3 / 10}" for x in range(5, 25)]
    table.write_text("\n".join(["speed,y", *rows]))
    assert dispatch(["fit", str(table), "--models", "linear", "--out", str(path)]) == 0
    study = open_study(path)
    edited, choices = edit_cells(study.modelling.table, study.modelling.choices, {"y": {0: "10,5", 1: "12.5"}})
    save_study(study.with_parts(modelling=replace(study.modelling, table=edited, choices=choices)), path)
    table.write_text("\n".join(["speed,y", *rows[:1:-1], "6,12.25", rows[0]]))
    capsys.readouterr()
    assert dispatch(["fit", str(path), "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["edits"] == [{"row": 20, "column": "y", "original": "10.2", "typed": "10.5"}]
    assert "12.5 was typed for 'y' in row 19, where the file has 12.25" in printed["warnings"][0]
