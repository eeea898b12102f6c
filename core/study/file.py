"""The `.grainfit` file: a zip of JSON and plain arrays."""

import io
import json
import os
import zipfile
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np

from core.atomic import replacing, why_unreachable, why_unreadable
from core.errors import InputError
from core.study.codec import decode, encode
from core.study.migrations import FORMAT, migrated
from core.study.modelling import Modelling
from core.study.solving import after_move
from core.study.stamps import as_opened, as_stored
from core.study.study import Study
from core.tables.table import Source
from core.version import VERSION

SUFFIX = ".grainfit"
HEADER, CONTENT, ARRAYS = "format.json", "study.json", "arrays/"
MOST_BYTES = 2_000_000_000
MOST_JSON_BYTES = 100_000_000
# Deflate gains little on measured numbers, and is slow on many of them.
MOST_FLOAT_BYTES_TO_COMPRESS = 4_000
NPY_HEADER_BYTES = 256
# Only for these two methods does zipfile stop unpacking at the size that a member declares.
COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def save_study(study: Study, path: Path, marks: list[str] | None = None) -> None:
    """`marks` are those of `core.study.additions`. By default the file keeps the ones that it has."""
    text, arrays = encode(as_stored(study))
    # Never replace a good file with one that would not open.
    decode(text, arrays, Study)
    about = {"format": FORMAT, "grainfit": VERSION, "marks": (marks_of(path) or []) if marks is None else marks}
    has_runs = any(each.planning.solving for each in study.experiments.values())
    header = json.dumps(about | {"saved as": str(path.resolve())} if has_runs else about)
    array_bytes = sum(array.nbytes + NPY_HEADER_BYTES for array in arrays.values())
    _check_size(path, len(header) + len(text), array_bytes, "Remove a table or some dump frames, and save again.")
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(HEADER, header)
        archive.writestr(CONTENT, text)
        for name, array in arrays.items():
            as_it_is = array.dtype.kind == "f" and array.nbytes > MOST_FLOAT_BYTES_TO_COMPRESS
            archive.compression = zipfile.ZIP_STORED if as_it_is else zipfile.ZIP_DEFLATED
            with archive.open(f"{ARRAYS}{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)


def open_study(path: Path) -> Study:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {why_unreadable(error, path.absolute())}.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            return _with_moved_files(_read(archive, path), path.resolve().parent)
    except InputError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and (cause := why_unreachable(error, path.absolute())):
            raise InputError(f"{path} cannot be opened: {cause}.") from error
        raise InputError(
            f"{path.name} is damaged, or is not a Grainfit study. "
            f"Open a backup of it, or ask its sender for another copy."
        ) from error


def marks_of(path: Path) -> list[str] | None:
    """None for a study from before there were marks."""
    try:
        with zipfile.ZipFile(path) as archive:
            member = archive.getinfo(HEADER)
            if member.compress_type not in COMPRESSIONS or member.file_size > MOST_JSON_BYTES:
                return []
            marks = json.loads(_unpacked(archive, member)).get("marks")
        return None if marks is None else [mark for mark in marks if isinstance(mark, str)]
    except Exception:
        return []


def _read(archive: zipfile.ZipFile, path: Path) -> Study:
    members = [member for member in archive.infolist() if member.filename.startswith(ARRAYS) and not member.is_dir()]
    if any(each.compress_type not in COMPRESSIONS for each in archive.infolist()):
        raise zipfile.BadZipFile("unexpected compression")
    json_bytes = sum(member.file_size for member in archive.infolist() if member.filename in (HEADER, CONTENT))
    _check_size(path, json_bytes, sum(member.file_size for member in members), "Ask its sender for a smaller study.")
    header = json.loads(_unpacked(archive, archive.getinfo(HEADER)))
    if header["format"] > FORMAT:
        raise InputError(
            f"{path.name} was saved by a newer Grainfit ({header['grainfit']}), and this is {VERSION}. "
            "Install the newer version to open it."
        )
    arrays = {
        Path(member.filename).stem: np.lib.format.read_array(io.BytesIO(_unpacked(archive, member)), allow_pickle=False)
        for member in members
    }
    content = _unpacked(archive, archive.getinfo(CONTENT))
    if header["format"] < FORMAT:
        content = json.dumps(migrated(json.loads(content), header["format"], arrays)).encode()
    study = as_opened(decode(content, arrays, Study))
    return _with_moved_runs(study, header.get("saved as", ""), path.resolve())


def _with_moved_runs(study: Study, saved_as: str, path: Path) -> Study:
    for name, experiment in study.experiments.items():
        if (old := experiment.planning.solving) and saved_as != str(path):
            new, modelling = after_move(old, saved_as, path), experiment.modelling
            if modelling.table and PureWindowsPath((source := modelling.sources[0]).path).parent == PureWindowsPath(
                old.folder
            ):
                sources = (replace(source, path=str(Path(new.folder, source.name))), *modelling.sources[1:])
                modelling = replace(modelling, table=replace(modelling.table, sources=sources))
            planning = replace(experiment.planning, solving=new)
            study = study.with_experiment(name, replace(experiment, planning=planning, modelling=modelling))
    return study


def _with_moved_files(study: Study, folder: Path) -> Study:
    """A table that is no longer where it was read may have moved along with the study."""

    def found(source: Source) -> Source:
        # The study may come from another system, and this kind of path splits at either slash.
        beside = folder / PureWindowsPath(source.path).name
        # os.path answers False where Path would raise, as for another user's folder.
        moved = source.path and os.path.isfile(beside) and not os.path.exists(source.path)  # noqa: PTH110, PTH113
        is_of_runs = PureWindowsPath(source.path).parent.suffix == ".runs"
        return replace(source, path=str(beside)) if moved and not is_of_runs else source

    def with_found(each: Modelling) -> Modelling:
        return replace(each, table=replace(each.table, sources=tuple(map(found, each.sources)))) if each.table else each

    return study.with_each_modelling(with_found)


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Without a size, `read` would inflate a member that lies about its size before it found out.
    with archive.open(member) as content:
        return content.read(member.file_size)


def _check_size(path: Path, json_bytes: int, array_bytes: int, remedy: str) -> None:
    for size, most, what in ((json_bytes, MOST_JSON_BYTES, "text"), (array_bytes, MOST_BYTES, "data")):
        if size > most:
            raise InputError(
                f"{path.name} is too large: it holds {size / 1e6:,.0f} MB of {what}, "
                f"and the limit is {most / 1e6:,.0f} MB. {remedy}"
            )
