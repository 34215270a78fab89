"""What `evaluate` compares families on: labelled windows, in units that no split may break."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold

from splicezoo.datasets.blocks import VALIDATION_SHARE, cut_between_genes
from splicezoo.datasets.hs3d import read_hs3d
from splicezoo.datasets.labels import Block, LabelledGenome
from splicezoo.datasets.windows import Windows, draw_windows
from splicezoo.errors import SpliceZooError
from splicezoo.genome.annotated import AnnotatedGenome
from splicezoo.genome.bases import Flags, Positions
from splicezoo.genome.candidates import NONE
from splicezoo.genome.regions import Regions

_BLOCKS = 400


class Fold(NamedTuple):
    """Marks over the units."""

    training: Flags
    validation: Flags
    test: Flags


@dataclass(frozen=True)
class Dataset:
    name: str
    windows: Windows
    units: Positions
    """For each window: its block of a genome, or its group of loci."""
    unit_folds: Positions
    genome: LabelledGenome | None = None
    blocks: list[Block] | None = None
    """For each unit. Block n is the source of stretches 2n and 2n + 1."""

    def fold(self, number: int | None) -> Fold:
        """Test on one fold, or on none. Of the other units, every few that hold sites serve to stop training."""
        test = self.unit_folds == number
        with_sites = np.setdiff1d(self.units[self.windows.labels != NONE], np.flatnonzero(test))
        every = min(round(1 / VALIDATION_SHARE), len(with_sites))
        validation = np.zeros(len(test), np.bool_)
        validation[with_sites[(number or 0) % every :: every]] = True
        return Fold(~test & ~validation, validation, test)

    def windows_of(self, units: Flags) -> Windows:
        return self.windows[units[self.units]]


def genome_dataset(genome: AnnotatedGenome, excluded: Regions, width: int, folds: int, seed: int) -> Dataset:
    """One decoy for each site. A fold is a run of neighbouring blocks, with an equal share of the sites."""
    blocks = cut_between_genes(genome, excluded, _BLOCKS)
    if not blocks:
        raise SpliceZooError(f"{genome.name}: all of it is excluded")
    labelled = LabelledGenome(genome)
    windows = draw_windows(labelled.stretches(blocks), width, 1.0, np.random.default_rng(seed))
    # Blocks cannot move, so duplicates that lie in different ones are dropped.
    same = windows.duplicate_classes()
    blocks_spanned = np.bincount(np.unique(np.column_stack([same, windows.sources // 2]), axis=0)[:, 0])
    windows = windows[blocks_spanned[same] == 1]
    units = windows.sources // 2
    sites = np.bincount(units[windows.labels != NONE], minlength=len(blocks))
    unit_folds = np.minimum((np.cumsum(sites) - sites // 2) * folds // max(sites.sum(), 1), folds - 1)
    return _checked(Dataset(genome.name, windows, units, unit_folds, labelled, blocks), folds)


def window_dataset(path: Path, folds: int, seed: int) -> Dataset:
    """Loci that share a duplicate window form one unit."""
    if not path.is_dir():
        raise SpliceZooError(f"{path}: no such dataset; give `example` or a folder of HS3D's files")
    windows = read_hs3d(path, np.random.default_rng(seed))
    loci, same = windows.sources, windows.duplicate_classes() + windows.sources.max() + 1
    links = coo_array((np.ones(len(loci)), (loci, same)), shape=(same.max() + 1,) * 2)
    units = np.unique(connected_components(links, directed=False)[1][loci], return_inverse=True)[1]
    unit_folds = np.zeros(units.max() + 1, np.int64)
    if len(unit_folds) >= folds <= np.bincount(windows.labels).min():
        splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
        for number, (_, test) in enumerate(splitter.split(units, windows.labels, units)):
            unit_folds[units[test]] = number
    return _checked(Dataset(path.resolve().name, windows, units, unit_folds), folds)


def _checked(dataset: Dataset, folds: int) -> Dataset:
    def has_every_class(units: Flags) -> bool:
        return len(np.unique(dataset.windows.labels[units[dataset.units]])) == 3

    tests = [dataset.unit_folds == number for number in range(folds)]
    if not all(map(has_every_class, tests)) or not all(
        dataset.fold(n).training[dataset.units].any() for n in range(folds)
    ):
        raise SpliceZooError(
            f"{dataset.name}: too few genes or loci for {folds} folds that each hold donors, acceptors and decoys"
        )
    return dataset
