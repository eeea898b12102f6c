# PyInstaller's recipe, for Windows and Linux alike: one folder with a windowed program and a console program.

import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, copy_metadata

sys.path.insert(0, SPECPATH)
from build import VERSION
from notices import check_qt_licences, dependencies, write_notices
from system import ON_WINDOWS, ROOT
from windows_resources import version_information, write_icon

UNUSED_MODULES = [
    *("_wmi", "curses", "readline", "setuptools", "tkinter", "pytest"),
    *("alembic", "mako", "sqlalchemy", "yaml", "pygments", "pandas.io.formats.style"),
    *("pyqtgraph.examples", "pyqtgraph.opengl", "PySide6.QtNetwork", "PySide6.QtDBus"),
]
UNUSED_FILES = re.compile(
    r"opengl32sw|^ucrtbase|^api-ms-win|PySide6.*translations|Qt6(Network|Pdf|Qml|Quick|VirtualKeyboard|Wayland|Egl|Wl)"
    r"|plugins.(tls|networkinformation|generic|egl|wayland|xcbgl|platformthemes)|sklearn.datasets.(data|images|descr)"
    r"|q(direct2d|pdf|tvirtualkeyboard|eglfs|linuxfb|minimal|vkkhr|vnc|wayland|icns|tiff|tga|wbmp|webp)"
    r"|direct_url"
    # Linux libraries that only the plug-ins above need.
    r"|^lib(atk|blkid|cairo|com_err|datrie|fribidi|gdk|gio-|gmodule|gobject|graphite|gssapi|harfbuzz|jpeg\.|k5)"
    r"|^lib(keyutils|krb5|mount|pango|pixman|selinux|thai|Xrender)",
    re.IGNORECASE,
)
# The compiler's own libraries: Debian's serve as well, at a tenth of the size.
FROM_THE_SYSTEM = ("libgcc_s.", "libgomp.", "libstdc++.")


def with_pythons_own_library(name, source, kind):
    """Qt's needs can lead PyInstaller to the system's copy first, which may be older than Python's modules need."""
    own = Path(sys.base_prefix) / "lib" / name
    is_own = not ON_WINDOWS and kind == "BINARY" and own.is_file() and not name.startswith(FROM_THE_SYSTEM)
    return name, str(own) if is_own else source, kind


def files_in(folder, destination):
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return [(str(file), str(destination / file.parent.relative_to(folder))) for file in files]


# Commands, models, workspaces and the self-test's pieces are imported by name.
modules = [
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for package in ("app", "core")
    for file in (ROOT / package).rglob("*.py")
]
analysis = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    hiddenimports=[*modules, "python_calamine", "csimdjson"],
    excludes=UNUSED_MODULES,
    binaries=collect_dynamic_libs("xgboost"),
    datas=[
        *files_in(ROOT / "resources", Path("resources")),
        *files_in(ROOT / "docs", Path("resources/manual")),
        *collect_data_files("xgboost", includes=["VERSION"]),
        *collect_data_files("pydoe", includes=["**/*.oa"]),
        # Without this, SciPy's Sobol sequence is wrong and raises no error.
        *collect_data_files("scipy.stats", includes=["_sobol_direction_numbers.npz"]),
        # The report names the libraries' versions.
        *(entry for name in dependencies() for entry in copy_metadata(name)),
    ],
    # The exported Python script is put together from core's source text.
    module_collection_mode={"core": "pyz+py"},
)
binaries = [with_pythons_own_library(*entry) for entry in analysis.binaries if not UNUSED_FILES.search(entry[0])]
datas = [entry for entry in analysis.datas if not UNUSED_FILES.search(entry[0])]
check_qt_licences(name for name, _, _ in binaries)

archive = PYZ(analysis.pure)
resources = {"icon": write_icon(Path(DISTPATH) / "grainfit.ico")} if ON_WINDOWS else {}
programs = [
    EXE(
        archive,
        analysis.scripts,
        name=name,
        console=console,
        exclude_binaries=True,
        version=version_information(name, VERSION) if ON_WINDOWS else None,
        **resources,
    )
    for name, console in ({"Grainfit": False, "grainfit-cli": True} if ON_WINDOWS else {"grainfit": True}).items()
]
bundle = Path(COLLECT(*programs, binaries, datas, name="Grainfit", upx=False).name)
write_notices(bundle, [source for _, source, _ in (*analysis.pure, *binaries) if source])
