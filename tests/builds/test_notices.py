import importlib
import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def notices(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    return importlib.import_module("notices")


@pytest.mark.parametrize("file", ["Qt6Charts.dll", "Qt/lib/libQt6VirtualKeyboard.so.6", "QtQuick3D.pyd"])
def test_a_gpl_only_qt_module_stops_the_build(notices, file):
    allowed = ["PySide6/Qt6Core.dll", "PySide6/QtSvg.abi3.so", "numpy/random.pyd"]
    notices.check_qt_licences(allowed)
    with pytest.raises(SystemExit, match="GPL-only"):
        notices.check_qt_licences([*allowed, f"PySide6/{file}"])


def test_every_dependency_is_pinned_for_the_builds():
    pins = (ROOT / "packaging" / "requirements.txt").read_text()
    for requirement in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        if "== 'darwin'" in requirement:
            continue
        name = re.split(r"[^\w-]", requirement)[0].lower()
        assert f"\n{name}==" in f"\n{pins}", "run: python packaging/build.py pin"
    assert "://" not in pins
