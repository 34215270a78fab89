"""The original files of HS3D (Pollastro and Rampone, 2002), zipped or not."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from splicezoo.datasets.windows import Windows, distinct_rows
from splicezoo.errors import SpliceZooError
from splicezoo.genome.bases import NOT_A_BASE, encode
from splicezoo.genome.candidates import ACCEPTOR, DONOR, NONE

WIDTH = 140
_CLASSES = {"ei_true": DONOR, "ie_true": ACCEPTOR, "ei_false": NONE, "ie_false": NONE}
_PART = re.compile(r"((?:ei|ie)_(?:true|false))\.seq(\.\d+)?")
_RECORD = re.compile(r"([^\s(]+)\s*\([^)]*\)\s*:\s*([A-Za-z]*)")


def read_hs3d(folder: Path, rng: np.random.Generator) -> Windows:
    """All true sites, and as many decoys as a true class has on average. A window's source is its locus."""
    parts = dict(_parts(folder))
    loci, letters, labels = [], [], []
    for name, label in _CLASSES.items():
        # The parts of a set were split by bytes, in the middle of lines.
        text = b"".join(content for part, content in sorted(parts.items()) if part.startswith(name))
        records = list(_records(text.decode("utf-8-sig", "replace"), f"{folder}: {name}"))
        if not records:
            raise SpliceZooError(f"{folder}: no HS3D records of {name}; expected its .zip or .seq files")
        loci += [locus for locus, _ in records]
        letters += [window for _, window in records]
        labels += [label] * len(records)
    bases = encode("".join(letters)).reshape(-1, WIDTH)
    if bases.max() == NOT_A_BASE:
        raise SpliceZooError(f"{folder}: a window of {loci[bases.max(axis=1).argmax()]} is not DNA")
    windows = Windows(bases, np.array(labels), np.unique(loci, return_inverse=True)[1], np.zeros(len(bases), int))

    # Some "false" donors are the very window of a true acceptor, and the reverse.
    same, true = distinct_rows(bases), windows.labels != NONE
    decoys = rng.permutation(np.flatnonzero(~np.isin(same, same[true])))[: true.sum() // 2]
    return windows[np.sort(np.append(np.flatnonzero(true), decoys))]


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
            except zipfile.BadZipFile as error:
                raise SpliceZooError(f"{path}: the zip file is cut off or damaged ({error})") from error


def _records(text: str, where: str) -> Iterator[tuple[str, str]]:
    lines = text.rstrip().splitlines()
    started = False
    for number, line in enumerate(lines, 1):
        record = _RECORD.fullmatch(line.strip())
        if record and len(record[2]) == WIDTH:
            started = True
            yield record[1], record[2]
        elif (record or (started and line.strip())) and number < len(lines):  # the last is cut if parts are missing
            raise SpliceZooError(f"{where}, line {number}: expected a locus and a window of {WIDTH} nt")
