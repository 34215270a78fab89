"""Reading labelled windows from the files that people have."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from splicezoo.datasets.window_files.centring import centred
from splicezoo.datasets.window_files.hs3d import is_hs3d, read_hs3d
from splicezoo.datasets.window_files.records import Record
from splicezoo.datasets.window_files.text import labels_file, read_records
from splicezoo.datasets.windows import Windows
from splicezoo.errors import SpliceZooError
from splicezoo.genome.bases import Flags
from splicezoo.genome.candidates import NONE
from splicezoo.progress import SILENT, Progress


class WindowFiles(NamedTuple):
    windows: Windows
    given_test: Flags
    """The windows of files that are named for testing, if there are others to train on."""
    scored_decoys: int
    """How many of the decoys belong in the figures."""


def read_window_files(path: Path, progress: Progress = SILENT) -> WindowFiles:
    """From one file or a folder. A window's source is its locus, or a number of its own if none is given."""
    hs3d = path.is_dir() and is_hs3d(path)
    records = list(read_hs3d(path)) if hs3d else _read_all(path, progress)
    windows = centred(records, path)
    sites, test = int((windows.labels != NONE).sum()), np.array([record.meaning.test for record in records])
    # HS3D has 30 false sites for each true one; the convention is as many as one true class has.
    return WindowFiles(windows, test & ~test.all(), sites // 2 if hs3d else len(windows) - sites)


def _read_all(path: Path, progress: Progress) -> list[Record]:
    files = [path]
    if path.is_dir():
        files = [file for file in sorted(path.iterdir()) if file.is_file() and not file.name.startswith(".")]
    label_files = set(map(labels_file, files))
    found = {file: read_records(file) for file in files if file not in label_files}
    if not any(found.values()):
        raise SpliceZooError(
            f"{path}: no windows found; expected a table of sequence and label, "
            "or a folder with a FASTA file for each class or with HS3D's files"
        )
    if skipped := [file.name for file, records in found.items() if not records]:
        progress.note(f"{path}: no windows in {', '.join(skipped)}")
    return [record for records in found.values() for record in records]
