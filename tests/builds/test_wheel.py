"""The wheel, installed in a scratch environment that borrows this one's libraries."""

import os
import runpy
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from core.version import VERSION

pytest.importorskip("hatchling", reason="needs hatchling: run python start.py set-up")

ROOT = Path(__file__).parents[2]
BUILD = "import sys, hatchling.build as backend; getattr(backend, sys.argv[1])(sys.argv[2])"
LIST_MANUAL = """
import contextlib, grainfit
with contextlib.suppress(SystemExit):
    grainfit.main()
from app.shell.manual import MANUAL
print(MANUAL, *(page.name for page in MANUAL.glob("*.md")), sep="\\n")
"""


class Installation:
    def __init__(self, home, hook):
        self.home, self.work = home, home / "work"
        subprocess.run([sys.executable, "-c", BUILD, hook, home], cwd=ROOT, check=True)
        [self.wheel] = home.glob("*.whl")
        venv.create(home / "env", symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", vars={"base": home / "env", "platbase": home / "env"})
        self.scripts, self.packages = Path(paths["scripts"]), Path(paths["purelib"])
        (self.packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        install = [self.scripts / "python", "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile"]
        subprocess.run([*install, "--ignore-installed", self.wheel], cwd=home, check=True)
        self.work.mkdir()

    def add_namesakes(self):
        for folder in (self.work, self.home / "own"):
            folder.mkdir(exist_ok=True)
            for name in ("app", "core", "main", "resources"):
                (folder / f"{name}.py").write_text(f"raise SystemExit('the wrong {name} was imported')")

    def run(self, program, *words):
        environment = os.environ | {"PYTHONPATH": str(self.home / "own"), "GRAINFIT_DATA": str(self.home / "data")}
        done = subprocess.run(
            [self.scripts / program, *words], cwd=self.work, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("wheel"), "build_wheel")
    installation.add_namesakes()
    return installation


def test_the_wheel_holds_one_name(installed):
    with zipfile.ZipFile(installed.wheel) as wheel:
        assert {name.split("/")[0] for name in wheel.namelist()} == {"grainfit", f"grainfit-{VERSION}.dist-info"}


def test_workers_fit_a_model_and_its_exported_script_predicts(installed):
    rows = "".join(f"{a},{b},{2 * a + 3 * b}\n" for a in (1, 2, 4, 7, 9) for b in (0, 1, 3, 4, 8))
    (installed.work / "plane.csv").write_text(f"a,b,y\n{rows}")
    fit = ("fit", "plane.csv", "--target", "y", "--models", "linear", "--effort", "quick", "--out", "plane.grainfit")
    installed.run("grainfit", *fit)
    installed.run("grainfit", "export", "plane.grainfit", "--out", "plane.py")
    predict = runpy.run_path(str(installed.work / "plane.py"))["predict"]
    assert predict([{"a": 4.5, "b": 2}]) == pytest.approx([15])


def test_the_keeper_runs_a_campaign(installed):
    assert "made 4 runs" in installed.run("grainfit", "self-test", "--only", "campaigns")


def test_the_manual_is_the_wheels_own(installed):
    _, folder, *pages = installed.run("python", "-c", LIST_MANUAL, "--version").splitlines()
    assert Path(folder).is_relative_to(installed.packages / "grainfit")
    assert set(pages) == {page.name for page in (ROOT / "docs").glob("*.md")}


def test_an_editable_install_runs_the_checkout(tmp_path):
    editable = Installation(tmp_path, "build_editable")
    assert editable.run("python", "-c", LIST_MANUAL, "--version").splitlines()[1] == str(ROOT / "docs")
    assert VERSION in editable.run("grainfit", "--version")
    editable.add_namesakes()
    # As start.py starts it.
    assert VERSION in editable.run("python", ROOT / "main.py", "--version")
