"""Scoring a trained network on a test fold."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import compress
from statistics import fmean

import numpy as np
from sklearn.metrics import average_precision_score

from splicezoo.datasets.dataset import Dataset, Fold
from splicezoo.datasets.labels import Labelled
from splicezoo.datasets.windows import Windows
from splicezoo.genome.bases import C, Flags, Float64s, Floats, G, N
from splicezoo.genome.candidates import (
    ACCEPTOR,
    CLASS_NAMES,
    DONOR,
    MOTIF_LEAD,
    MOTIFS,
    NONE,
    SPLICE_KINDS,
    centred_on_candidate,
)
from splicezoo.metrics import classification, confusion, precision_curve
from splicezoo.scan.layout import Layout
from splicezoo.scan.scanner import Scan, Scanner
from splicezoo.training.logistic import fit_logistic
from splicezoo.zoo.scoring import Scorer, class_probabilities

MAX_BASES_PER_SITE = 2_000
"""Where sites are rarer than this, only a share of the decoys is scored, and each counts for more."""
_GC_BINS = 20


@dataclass(frozen=True)
class Measured:
    figures: dict[str, float]
    confusion: list[list[int]]
    curves: dict[str, list[float]]
    """Precision by recall for each kind of site: on a genome at its true prevalence, otherwise on the windows."""


def measure(scorer: Scorer, dataset: Dataset, fold: Fold) -> Measured:
    test, scored = dataset.windows_of(fold.test, spares=True), dataset.scored[fold.test[dataset.units]]
    started = time.perf_counter()
    if dataset.genome:
        stretches = _stretches(dataset, fold.test)
        sample, share = _sample(stretches)
        scan = _scan(scorer, stretches, None if scorer.design.dense else sample)
        speed = sum(scan.scored[kind] for kind in SPLICE_KINDS) / (time.perf_counter() - started)
    if scorer.design.dense:
        probabilities = _dense_probabilities(scorer, dataset, fold, scan, test)
    else:
        probabilities = scorer.score_windows(test.bases)
    labels, shown = test.labels[scored], probabilities[scored]
    figures = classification(labels, shown) | dict(_by_kind(test[scored], shown))
    figures |= _gc_matched(test, probabilities, int((labels == NONE).sum()))
    if dataset.genome:
        ranked = dict(_ranked(scan, stretches, sample, share))
        figures["genome_ap"] = fmean(average_precision_score(y, x, sample_weight=w) for y, x, w in ranked.values())
    else:
        speed = len(test) / (time.perf_counter() - started)
        ranked = {kind: (labels == kind, shown[:, kind], np.ones(len(labels))) for kind in set(labels) - {NONE}}
    curves = {CLASS_NAMES[kind]: precision_curve(*ranked[kind]) for kind in sorted(ranked)}
    return Measured(figures | {"junctions_per_second": speed}, confusion(labels, shown).tolist(), curves)


def _by_kind(windows: Windows, probabilities: Floats) -> Iterator[tuple[str, float]]:
    """Accuracy on the two-class tasks that most papers report: true against false donors, and acceptors."""
    for kind in (DONOR, ACCEPTOR):
        if (rows := windows.kinds == kind).any():
            called = probabilities[rows, kind] > probabilities[rows, NONE]
            yield f"accuracy_{CLASS_NAMES[kind]}", float((called == (windows.labels[rows] == kind)).mean())


def _gc_matched(windows: Windows, probabilities: Floats, scored_decoys: int) -> dict[str, float]:
    """Accuracy with all the fold's decoys, weighted so that their GC content is distributed as the sites' is."""
    bases, decoy = windows.bases, windows.labels == NONE
    bins = _GC_BINS * ((bases == C) | (bases == G)).sum(axis=1) // np.maximum((bases != N).sum(axis=1), 1)
    sites, decoys = (np.bincount(bins[rows], minlength=_GC_BINS + 1) for rows in (~decoy, decoy))
    weights, right = (sites / np.maximum(decoys, 1))[bins[decoy]], probabilities.argmax(axis=1) == windows.labels
    if not weights.any():
        return {}
    correct = right[~decoy].sum() + scored_decoys * np.average(right[decoy], weights=weights)
    return {"accuracy_gc_matched": float(correct / (sites.sum() + scored_decoys))}


def _stretches(dataset: Dataset, units: Flags) -> list[Labelled]:
    assert dataset.genome and dataset.blocks
    return dataset.genome.stretches(compress(dataset.blocks, units))


def _scan(scorer: Scorer, stretches: list[Labelled], allowed: Flags | None = None) -> Scan:
    layout = Layout.of_sequences([stretch.bases for stretch in stretches])
    with ThreadPoolExecutor(1) as pool:
        return Scanner(scorer, MOTIFS, pool).scan(layout, allowed=allowed)


def _sample(stretches: list[Labelled]) -> tuple[Flags, float]:
    """Where in their layout a scored dinucleotide may start, the same for every family, and the share of bases."""
    sites = sum(len(offsets) for stretch in stretches for offsets in stretch.splice_sites())
    share = min(MAX_BASES_PER_SITE * sites / sum(len(stretch.bases) for stretch in stretches), 1)
    rng = np.random.default_rng(0)
    marks = [(rng.random(len(stretch.bases), np.float32) < share).view(np.uint8) for stretch in stretches]
    for stretch, marked in zip(stretches, marks, strict=True):
        for kind, offsets in zip(SPLICE_KINDS, stretch.splice_sites(), strict=True):
            marked[(offsets - MOTIF_LEAD[kind]).clip(0, len(marked) - 1)] = 1
    return Layout.of_sequences(marks).bases == 1, share


def _ranked(
    scan: Scan, stretches: list[Labelled], sample: Flags, share: float
) -> Iterator[tuple[int, tuple[Flags, Floats, Float64s]]]:
    """For each kind: the sampled candidates' truth, scores and weights."""
    for kind in SPLICE_KINDS:
        positions, logits = scan.candidates[kind]
        sites = np.concatenate(
            [stretch.sites[kind] + at for stretch, at in zip(stretches, scan.layout.starts, strict=True)]
        )
        kept = sample[positions - MOTIF_LEAD[kind]]
        true = np.isin(positions[kept], sites)
        yield kind, (true, logits[kept], np.where(true, 1, 1 / share))


def _dense_probabilities(scorer: Scorer, dataset: Dataset, fold: Fold, scan: Scan, test: Windows) -> Floats:
    """A dense network learns at the genome's prevalence, so its odds are refitted to the balanced windows'."""
    validation = dataset.windows_of(fold.validation)
    known = _logits_at(_scan(scorer, _stretches(dataset, fold.validation)), validation, fold.validation)
    logits = _logits_at(scan, test, fold.test)
    for kind in (DONOR, ACCEPTOR):
        rows = centred_on_candidate(validation.bases, kind)
        features, labels = [known[kind][rows].astype(np.float64)], validation.labels[rows] == kind
        slope, intercept = fit_logistic(features, labels, np.ones(len(labels)), prior=[1.0, 0.0])
        logits[kind] = logits[kind] * slope + intercept
    return class_probabilities(test.bases, logits)


def _logits_at(scan: Scan, windows: Windows, units: Flags) -> dict[int, Floats]:
    """Read off the junctions of the windows from a scan of their units."""
    blocks, strands = np.divmod(windows.sources, 2)
    positions = scan.layout.starts[2 * np.searchsorted(np.flatnonzero(units), blocks) + strands] + windows.offsets
    # A junction without this kind's motif reads its neighbour's logit, which `class_probabilities` ignores.
    return {
        kind: found.logits.take(np.searchsorted(found.positions, positions), mode="clip")
        for kind, found in scan.candidates.items()
        if kind in SPLICE_KINDS
    }
