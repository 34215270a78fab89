"""Datasets from files of labelled windows."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from splicezoo.datasets.audit import Audit
from splicezoo.datasets.dataset import TRAINING_ONLY, Dataset
from splicezoo.datasets.window_files import read_window_files
from splicezoo.datasets.window_files.columns import Columns
from splicezoo.datasets.windows import Windows, centred_width, distinct_rows
from splicezoo.genome.bases import Positions, recentre
from splicezoo.genome.candidates import NONE
from splicezoo.progress import SILENT, Progress
from splicezoo.zoo.family import Option
from splicezoo.zoo.scoring import Design


def window_dataset(
    path: Path,
    folds: int,
    seed: int,
    plain: bool = False,
    progress: Progress = SILENT,
    columns: Columns | None = None,
    even_flanks: bool = False,
) -> Dataset:
    """Loci that share a duplicate window form one unit. A set with its own test files is tested on those alone.

    With `plain`, nothing is left out for being a duplicate. `even_flanks` cuts the longer flank to the shorter,
    as release 0.1 did. With `folds=1` nothing is set aside for testing.
    """
    windows, given_test, scored_decoys = read_window_files(path, progress, columns)
    if even_flanks:
        windows = replace(windows, bases=recentre(windows.bases, 2 * min(windows.flanks)))
    audit, rng = Audit.of(windows), np.random.default_rng(seed)
    if not plain:
        whole, same, true = distinct_rows(windows.bases), windows.duplicate_classes(), windows.labels != NONE
        mislabelled = ~true & np.isin(whole, whole[true])
        kept = given_test | ~(mislabelled | np.isin(same, same[given_test]))
        windows, given_test = windows[kept], given_test[kept]
    scored = windows.labels != NONE
    scored[rng.permutation(np.flatnonzero(~scored))[:scored_decoys]] = True

    loci, same = 2 * windows.sources + given_test, windows.duplicate_classes() * 2 + given_test
    links = coo_array(
        (np.ones(scored.sum()), (loci[scored], same[scored] + loci.max() + 1)), (loci.max() + same.max() + 2,) * 2
    )
    units = np.unique(connected_components(links, directed=False)[1][loci], return_inverse=True)[1]
    tested = scored & (given_test | ~given_test.any())
    unit_folds = _even_folds(windows[tested], units[tested], int(units.max()) + 1, folds, rng)
    if given_test.any():
        unit_folds[units[~given_test]] = TRAINING_ONLY
    kept = scored | ~windows.repeated_across(units)
    return Dataset(path.resolve().name, audit, windows[kept], scored[kept], units[kept], unit_folds).checked(folds)


def note_unread_bases(dataset: Dataset, designs: Iterable[Design], progress: Progress) -> None:
    """Tell the user which families read less than the files hold, and how to change that."""
    flanks, narrow = dataset.windows.flanks, dict[str, list[str]]()
    needed = centred_width(*flanks)
    by_window = sorted((d for d in designs if not d.family.dense), key=lambda design: design.options["window"])
    for design in map(dataset.limiting, {d.family.name: d for d in by_window}.values()):  # the widest of a sweep
        if design.flanks != flanks:
            option = design.family.options["window"]
            widest = min(needed, int(option.high)) if isinstance(option, Option) else needed
            if widest > design.options["window"] and option.allows(widest):
                advice = f"--set window={widest} reads {'all of them' if widest == needed else 'more'}"
            else:
                advice = "no wider window is allowed"
            narrow.setdefault(advice, []).append(f"{design.family.name} reads {sum(design.flanks)}")
    for advice, families in narrow.items():
        progress.note(f"{dataset.name}: of its windows' {sum(flanks)} nt, {', '.join(families)}; {advice}")


def _even_folds(windows: Windows, units: Positions, count: int, folds: int, rng: np.random.Generator) -> Positions:
    """Each unit in turn, the largest first, joins the fold that has least of its classes.

    scikit-learn's StratifiedGroupKFold does much the same, but takes minutes for a few hundred thousand units.
    """
    sizes = np.bincount(3 * units + windows.labels, minlength=3 * count).reshape(count, 3)
    shares = sizes / np.maximum(sizes.sum(axis=0), 1)
    order = rng.permutation(count)
    filled, unit_folds = np.zeros((folds, 3)), np.zeros(count, np.int64)
    for unit in order[np.argsort(-sizes.sum(axis=1)[order], kind="stable")].tolist():
        unit_folds[unit] = fold = (filled @ shares[unit]).argmin()
        filled[fold] += shares[unit]
    return unit_folds
