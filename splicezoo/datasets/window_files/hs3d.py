"""The original files of HS3D (Pollastro and Rampone, 2002), zipped or not."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from splicezoo.datasets.window_files.records import Record, meaning_of
from splicezoo.errors import SpliceZooError

WIDTH = 140
_SETS = ("ei_true", "ie_true", "ei_false", "ie_false")
_FILE = re.compile(r"(ei|ie)_(true|false)(_\d+)?\.(zip|seq(\.\d+)?)")
_PART = re.compile(r"((?:ei|ie)_(?:true|false))\.seq(\.\d+)?")
_RECORD = re.compile(r"([^\s(]+)\s*\([^)]*\)\s*:\s*([A-Za-z]*)")


def is_hs3d(folder: Path) -> bool:
    return any(_FILE.fullmatch(path.name.lower()) for path in folder.iterdir())


def read_hs3d(folder: Path) -> Iterator[Record]:
    parts = dict(_parts(folder))
    for name in _SETS:
        # The parts of a set were split by bytes, in the middle of lines.
        text = b"".join(content for part, content in sorted(parts.items()) if part.startswith(name))
        if not (records := list(_records(text.decode("utf-8-sig", "replace"), folder, name))):
            raise SpliceZooError(f"{folder}: no HS3D records of {name}; expected its .zip or .seq files")
        yield from records


def _parts(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.iterdir()):
        if _PART.fullmatch(path.name.lower()):
            yield path.name.lower(), path.read_bytes()
        elif path.suffix.lower() == ".zip":
            try:
                with zipfile.ZipFile(path) as archive:
                    for member in archive.namelist():
                        if _PART.fullmatch(name := Path(member).name.lower()):
                            yield name, archive.read(member)
            except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
                raise SpliceZooError(f"{path}: the zip file is cut off or damaged ({error})") from error


def _records(text: str, folder: Path, name: str) -> Iterator[Record]:
    lines, where = text.rstrip().splitlines(), f"{folder}: {name}"
    started = False
    for number, line in enumerate(lines, 1):
        record = _RECORD.fullmatch(line.strip())
        if record and len(record[2]) == WIDTH:
            started = True
            yield Record(record[2], meaning_of(name), record[1], where, number)
        elif (record or (started and line.strip())) and number < len(lines):  # the last is cut if parts are missing
            raise SpliceZooError(f"{where}, line {number}: expected a locus and a window of {WIDTH} nt")
