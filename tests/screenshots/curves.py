import tempfile
from pathlib import Path

from app.surrogate.workspace import EVALUATE, USE
from tests.core.curves.tables import HEADERS, long_rows, there_and_back, with_unloading, write


def scene(stage):
    workspace = stage.window.show_workspace("surrogate")
    with tempfile.TemporaryDirectory() as folder:
        rows = long_rows(10, grid=there_and_back, formula=with_unloading)
        workspace.open_paths([write(Path(folder, "loading.csv"), HEADERS, rows)])
        for step in (EVALUATE, USE):
            stage.settle()
            workspace.go_to(step)
        stage.shoot("curve-profiler")
