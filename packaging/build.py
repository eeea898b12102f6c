"""Build Grainfit for people who have no Python. Installs what it needs.

python packaging/build.py windows    the installer and the portable zip, on Windows or through Wine on Debian
python packaging/build.py linux      a standalone folder, as a .tar.xz
python packaging/build.py pin        renew requirements.txt from pyproject.toml
"""

import argparse
import os
import runpy
import shutil
import sys
import venv
from pathlib import Path

from system import ON_WINDOWS, PACKAGING, ROOT, need_debian_packages, run
from wine import windows_path, wine

VERSION = runpy.run_path(str(ROOT / "core" / "version.py"))["VERSION"]
TOOLS = ("uv==0.14.0", "py-rattler==0.30.0")
REQUIREMENTS = PACKAGING / "requirements.txt"
PLATFORMS = {
    "windows": ("win-64", "x86_64-pc-windows-msvc", "Lib/site-packages"),
    "linux": ("linux-64", "x86_64-manylinux_2_36", "lib/python3.12/site-packages"),
}
# What Qt's X11 plug-in links to. The bundle carries copies.
X11_LIBRARIES = (
    *("libxcb-cursor0", "libxcb-icccm4", "libxcb-image0", "libxcb-keysyms1", "libxcb-render-util0", "libxcb-shape0"),
    *("libxkbcommon-x11-0", "libdbus-1-3", "libfontconfig1", "libglib2.0-0", "libegl1", "libgl1"),
)
WITH_DEBUGGING_DATA = ("_internal/libpython*.so*", "_internal/*.abi3.so", "_internal/python3*/lib-dynload/*.so")


def tool(work: Path, name: str) -> Path:
    folder = work / "tools" / ("Scripts" if ON_WINDOWS else "bin")
    if not shutil.which("uv", path=folder):
        venv.create(folder.parent, with_pip=True)
        run(folder / "python", "-m", "pip", "install", *TOOLS)
    return folder / name


def uv_pip(work: Path, target: str, *arguments: str | Path) -> None:
    run(
        *(tool(work, "uv"), "pip", *arguments, "--python", tool(work, "python"), "--no-python-downloads"),
        *("--python-platform", PLATFORMS[target][1], "--python-version", "3.12", "--only-binary", ":all:"),
    )


def pin(work: Path) -> None:
    """For Windows, which needs all that Linux does."""
    sources = (ROOT / "pyproject.toml", PACKAGING / "requirements.in")
    uv_pip(work, "windows", "compile", *sources, "--no-header", "--no-annotate", "--upgrade", "-o", REQUIREMENTS)


def install_python(work: Path, target: str) -> Path:
    print("Installing Python and the pinned libraries", flush=True)
    conda_platform, _, site_packages = PLATFORMS[target]
    folder = work / target / "python"
    run(tool(work, "python"), PACKAGING / "conda_python.py", conda_platform, folder, work / "conda")
    # Asking WMI for the processor aborts Wine, and Python does as well without it.
    (folder / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)
    uv_pip(work, target, "sync", REQUIREMENTS, "--link-mode", "copy", "--target", folder / site_packages)
    return folder


def freeze(work: Path, target: str) -> Path:
    python = install_python(work, target)
    print("Freezing", flush=True)
    # PyInstaller imports the large libraries many times over.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    folder = python.parent
    paths = (folder / "frozen", folder / "analysis", PACKAGING / "grainfit.spec")

    def arguments(frozen: object, analysis: object, spec: object) -> list[str]:
        return ["-m", "PyInstaller", "--noconfirm", f"--distpath={frozen}", f"--workpath={analysis}", str(spec)]

    libraries = python / "Library" / "bin"
    if target == "linux":
        need_debian_packages("binutils", "xz-utils", *X11_LIBRARIES)
        # xz packs the modules together into half of what zlib makes of them one by one.
        env = os.environ | {"PYINSTALLER_ZLIB_COMPRESSION_LEVEL": "0"}
        log = run(python / "bin" / "python", *arguments(*paths), env=env)
    elif ON_WINDOWS:
        env = os.environ | {"PATH": f"{libraries};{os.environ['PATH']}"}
        log = run(python / "python.exe", *arguments(*paths), env=env)
    else:
        with wine(folder / "prefix", python) as env:
            env["WINEPATH"] = windows_path(libraries)
            log = run("wine", python / "python.exe", *arguments(*map(windows_path, paths)), env=env)
    (folder / "freeze.log").write_text(log, encoding="utf-8")
    return folder / "frozen" / "Grainfit"


def makensis() -> list[str]:
    if not ON_WINDOWS:
        need_debian_packages("nsis")
        # 64-bit Wine cannot run NSIS's usual 32-bit installer.
        return ["makensis", "-XTarget amd64-unicode"]
    program = Path(os.environ["PROGRAMFILES(X86)"]) / "NSIS" / "makensis.exe"
    if not program.exists():
        run("winget", "install", "--exact", "--id", "NSIS.NSIS", "--silent", "--accept-source-agreements")
    return [str(program)]


def make_installer(bundle: Path, installer: Path, icon: Path, version: str) -> None:
    """The uninstaller gets a list of the bundle's files, and removes those alone."""
    lines = []
    for path in sorted(bundle.rglob("*"), reverse=True):
        name = "\\".join(path.relative_to(bundle).parts).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    removals = bundle.with_name("removals.nsh")
    removals.write_text("".join(lines), encoding="utf-8-sig")
    values = {"VERSION": version, "BUNDLE": bundle, "REMOVALS": removals, "INSTALLER": installer, "ICON": icon}
    run(*makensis(), "-V2", *(f"-D{name}={value}" for name, value in values.items()), PACKAGING / "installer.nsi")


def pack_for_windows(bundle: Path, out: Path) -> list[Path]:
    portable = shutil.make_archive(str(out / f"Grainfit-{VERSION}-portable"), "zip", bundle.parent, bundle.name)
    installer = out / f"Grainfit-{VERSION}-setup.exe"
    make_installer(bundle, installer, bundle.with_name("grainfit.ico"), VERSION)
    return [Path(portable), installer]


def pack_for_linux(bundle: Path, out: Path) -> list[Path]:
    # Not every library: strip can break one that its wheel's makers have patched.
    run("strip", "--strip-debug", *(file for pattern in WITH_DEBUGGING_DATA for file in bundle.glob(pattern)))
    archive, xz = out / f"Grainfit-{VERSION}-linux.tar.xz", "xz --threads=0 --block-size=128MiB --x86 --lzma2=preset=6"
    run("tar", "--create", "--sort=name", "--file", archive, "-I", xz, "-C", bundle.parent, bundle.name)
    return [archive]


def build(work: Path, target: str, out: Path) -> None:
    bundle = freeze(work, target)
    print("Packing", flush=True)
    out.mkdir(parents=True, exist_ok=True)
    for file in (pack_for_windows if target == "windows" else pack_for_linux)(bundle, out):
        print(f"{file}  {file.stat().st_size / 1e6:.1f} MB")


def parse_arguments(description: str | None, *targets: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", choices=targets)
    parser.add_argument("--work", type=lambda text: Path(text).resolve(), default=ROOT / "build", help="for the tools")
    parser.add_argument("--out", type=lambda text: Path(text).resolve(), default=ROOT / "dist", help="for the results")
    return parser.parse_args()


if __name__ == "__main__":
    chosen = parse_arguments(__doc__, *PLATFORMS, "pin")
    if chosen.target == "pin":
        pin(chosen.work)
    elif chosen.target == "linux" and ON_WINDOWS:
        sys.exit("The Linux build is made on Linux.")
    else:
        build(chosen.work, chosen.target, chosen.out)
