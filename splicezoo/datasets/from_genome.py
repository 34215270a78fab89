"""Datasets from a genome: its annotated sites, or the motifs in its open reading frames."""

from collections.abc import Callable, Mapping

import numpy as np

from splicezoo.datasets.audit import Audit
from splicezoo.datasets.blocks import cut_between_genes
from splicezoo.datasets.dataset import TRAINING_ONLY, Dataset
from splicezoo.datasets.labels import LabelledGenome
from splicezoo.datasets.windows import DECOY_POOL, Windows, draw_windows
from splicezoo.errors import SpliceZooError
from splicezoo.genome.annotated import AnnotatedGenome
from splicezoo.genome.bases import Bases, Positions, reverse_complement, windows_at
from splicezoo.genome.candidates import ACCEPTOR, DONOR, NONE, motif_starts
from splicezoo.genome.regions import Regions, all_but

MOTIF_WINDOWS = 37_005
"""The number of windows of each class, as in the C. parvum paper."""
_MOTIF_TEST_SHARE = 0.2
_BLOCKS = 400
_MAX_SPARES = 1_000_000


def genome_dataset(genome: AnnotatedGenome, excluded: Regions, width: int, folds: int, seed: int) -> Dataset:
    """One scored decoy for each site. A fold is a run of neighbouring blocks, with an equal share of the sites."""
    blocks = cut_between_genes(genome, excluded, _BLOCKS)
    if not blocks:
        raise SpliceZooError(f"{genome.name}: all of it is excluded")
    labelled, rng = LabelledGenome(genome), np.random.default_rng(seed)
    stretches = labelled.stretches(blocks)
    pool = np.clip(_MAX_SPARES / (1 + 2 * sum(len(stretch.introns) for stretch in stretches)), 1, DECOY_POOL)
    windows = draw_windows(stretches, width, pool, rng)
    audit = Audit.of(windows)
    windows = windows[~windows.repeated_across(windows.sources // 2)]  # duplicates could end up in different folds
    units, scored = windows.sources // 2, windows.labels != NONE
    sites = np.bincount(units[scored], minlength=len(blocks))
    scored[rng.permutation(np.flatnonzero(~scored))[: sites.sum()]] = True
    unit_folds = np.minimum((np.cumsum(sites) - sites // 2) * folds // max(sites.sum(), 1), folds - 1)
    return Dataset(genome.name, audit, windows, scored, units, unit_folds, labelled, blocks).checked(folds)


def motif_dataset(
    name: str,
    contigs: Mapping[str, Bases],
    excluded: Regions,
    orfs: Callable[[Bases], Positions],
    width: int,
    seed: int,
) -> Dataset:
    """Every GT of the joined ORFs is a donor, every AG an acceptor, and any other place neither.

    As in the paper, a window is centred on the first base of its motif, and not on a junction.
    """
    parts = [
        strand[first:last]
        for contig, intervals in all_but(excluded, {name: len(bases) for name, bases in contigs.items()}).items()
        for start, end in intervals
        for strand in (contigs[contig][start:end], reverse_complement(contigs[contig][start:end]))
        for first, last in orfs(strand)
    ]
    joined, rng = np.concatenate([np.empty(0, np.uint8), *parts]), np.random.default_rng(seed)
    classes = DONOR * motif_starts(joined, DONOR, ["GT"]) + ACCEPTOR * motif_starts(joined, ACCEPTOR)
    count = min(MOTIF_WINDOWS, int(np.bincount(classes, minlength=3).min()))
    if not count:
        raise SpliceZooError(f"{name}: it has no open reading frames to take windows from")
    offsets = np.concatenate([rng.choice(np.flatnonzero(classes == label), count, False) for label in range(3)])
    labels, each = classes[offsets], np.arange(len(offsets))
    windows = Windows(windows_at(joined, offsets, width), labels, np.zeros_like(labels), each, offsets)
    folds = np.where(rng.permutation(len(each)) < _MOTIF_TEST_SHARE * len(each), 0, TRAINING_ONLY)
    name = f"{name} (motif labels)"
    return Dataset(name, Audit.of(windows), windows, each >= 0, each, folds, motif_labels=True, plain=True).checked(1)
