"""The licence notices of whatever went into the bundle, and the check on Qt's modules. Runs inside the spec."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from system import PACKAGING, ROOT

# Qt offers these under the LGPL. Any other stops the build until someone has looked up its licence.
LGPL_MODULES = {
    *("Core", "DBus", "Gui", "OpenGL", "OpenGLWidgets", "PrintSupport"),
    *("Svg", "SvgWidgets", "Test", "Widgets", "XcbQpa"),
}
LICENCE_FILE = re.compile(r"licen[sc]e|copying|notice", re.IGNORECASE)
QT_NOTICE = """\
Grainfit uses Qt and Qt for Python (PySide6, Shiboken6), copyright The Qt Company Ltd and others, unchanged and under
the GNU Lesser General Public License version 3. They are separate libraries in _internal/PySide6 and
_internal/shiboken6, which you may replace with your own builds. Their source is at https://download.qt.io, and the
third-party code inside Qt is listed at https://doc.qt.io/qt-6/licenses-used-in-qt.html.
The LGPL adds permissions to the GNU General Public License, so both texts follow."""

Notice = tuple[str, list[str]]


def check_qt_licences(files: Iterable[str]) -> None:
    found = (re.match(r"(?:lib)?Qt6?([A-Z0-9]\w*)\.", Path(file).name) for file in files)
    if others := sorted({match[1] for match in found if match} - LGPL_MODULES):
        sys.exit(f"These Qt modules may be GPL-only, and must not be shipped: {', '.join(others)}.")


def dependencies() -> list[str]:
    """Those of Grainfit's own dependencies that are installed here."""
    wanted = tomllib.loads(_text(ROOT / "pyproject.toml"))["project"]["dependencies"]
    names = [re.split(r"[^\w-]", requirement)[0] for requirement in wanted]
    return [name for name in names if any(metadata.distributions(name=name))]


def write_notices(bundle: Path, sources: Iterable[str]) -> None:
    shipped = {Path(source).resolve() for source in sources}
    qt_texts = [_text(PACKAGING / "licences" / name) for name in ("LGPL-3.0.txt", "GPL-3.0.txt")]
    notices = [
        (f"Qt and Qt for Python {metadata.version('PySide6-Essentials')}", [QT_NOTICE, *qt_texts]),
        ("Liberation Sans", [_text(ROOT / "resources" / "fonts" / "LICENSE.txt")]),
        *sorted(_libraries(shipped)),
        *sorted(_conda_packages(shipped)),
        *sorted(_debian_packages(shipped)),
    ]
    rule = "=" * 100
    parts = ["Grainfit contains the following software.", "\n".join(title for title, _ in notices)]
    parts += ["\n\n".join([f"{rule}\n{title}\n{rule}", *texts]) for title, texts in notices]
    (bundle / "THIRD-PARTY-NOTICES.txt").write_text("\n\n".join(parts), encoding="utf-8")
    shutil.copy(ROOT / "LICENSE", bundle / "LICENSE.txt")


def _libraries(shipped: set[Path]) -> Iterator[Notice]:
    for library in metadata.distributions():
        home = Path(str(library.locate_file(""))).resolve()
        files = [home / file for file in library.files or ()]
        if shipped.isdisjoint(files) or re.match("pyside|shiboken", library.name, re.IGNORECASE):
            continue
        texts = [_text(file) for file in files if LICENCE_FILE.search(file.name) and file.suffix not in (".py", ".pyc")]
        named = library.metadata.get("License-Expression") or library.metadata.get("License")
        if not (texts or named):
            sys.exit(f"{library.name} names no licence.")
        yield f"{library.name} {library.version}", texts or _standard_text(str(named))


def _standard_text(licence: str) -> list[str]:
    """For a library that names its licence and carries no copy of it."""
    file = PACKAGING / "licences" / f"{licence}.txt"
    return [_text(file) if re.fullmatch(r"[\w.-]+", licence) and file.exists() else licence]


def _conda_packages(shipped: set[Path]) -> Iterator[Notice]:
    home = Path(sys.prefix).resolve()
    for file in (home / "conda-meta").glob("*.json"):
        package = json.loads(_text(file))
        if not shipped.isdisjoint(home / name for name in package["files"]):
            folder = home.parents[1] / "conda" / file.stem / "info" / "licenses"
            files = [each for each in folder.rglob("*") if each.is_file() and each.suffix not in (".DOCX", ".RTF")]
            yield f"{package['name']} {package['version']}", [package["license"], *map(_text, files)]


def _debian_packages(shipped: set[Path]) -> Iterator[Notice]:
    names = [f"*/{file.parent.name}/{file.name}" for file in shipped if file.is_relative_to("/usr/lib")]
    if names and shutil.which("dpkg"):
        owners = subprocess.run(["dpkg", "--search", *names], capture_output=True, text=True).stdout
        for package in {line.split(":")[0] for line in owners.splitlines()}:
            yield f"{package} (from Debian)", [_text(Path("/usr/share/doc") / package / "copyright")]


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace").strip()
