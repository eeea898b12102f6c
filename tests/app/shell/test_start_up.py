import subprocess
import sys

from app.window.running import run_window
from resources import RESOURCES

HEAVY = {"pandas", "scipy", "sklearn", "xgboost", "lightgbm", "optuna", "pyqtgraph"}
HEAVY |= {"core.optimisation.optimum", "core.campaigns.drafting", "core.benchmark.final", "core.study.forces"}
SCRIPT = """
import sys
from PySide6.QtWidgets import QApplication
from app.shell.preloading import Preloader
import main

def at_first_frame(*_, **__):
    print(*sys.modules)
    QApplication.quit()

Preloader.start = at_first_frame
sys.exit(main.main())
"""


def test_the_window_appears_before_any_heavy_library_is_imported_and_quits_cleanly():
    result = subprocess.run([sys.executable, "-c", SCRIPT], cwd=RESOURCES.parent, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "app.window.main_window" in result.stdout
    assert HEAVY.isdisjoint(result.stdout.split())


def test_without_a_screen_the_window_says_so(monkeypatch, capsys):
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert run_window(None) == 2
    assert "no screen" in capsys.readouterr().err


def test_the_pages_that_are_imported_last_bring_no_further_library():
    """The window does not wait for them, and another thread may be importing the same library."""
    script = """
import importlib, sys
from app.shell.preloading import MODULES, later_modules
for name in MODULES:
    importlib.import_module(name)
before = set(sys.modules)
for name in later_modules():
    importlib.import_module(name)
print(*set(sys.modules) - before)
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=RESOURCES.parent, capture_output=True, text=True)
    assert "app.screening.optimise.page" in result.stdout.split(), result.stderr
    assert {name.split(".")[0] for name in result.stdout.split()} - sys.stdlib_module_names == {"app", "core"}
