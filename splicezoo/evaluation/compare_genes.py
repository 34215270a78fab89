"""The kind of error that each annotated and each predicted gene has."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from splicezoo.evaluation.compare_structures import Chain, loci_of
from splicezoo.genome.bases import Positions
from splicezoo.genome.intervals import as_intervals, intersect, merge

type Locus = list[Chain]
_ERRORS = (
    *("fused", "split", "missing_exon", "extra_exon", "missing_intron", "extra_intron"),
    *("wrong_splice_site", "wrong_stop", "wrong_start"),
)
"""A gene with several of these counts under the first."""
KINDS = ("right", *reversed(_ERRORS), "missed", "new")
_MIN_SHARE = 0.1
"""The share of the shorter locus that two must have in common, so that a slight overlap is not called a fusion."""


class JudgedLocus(NamedTuple):
    chains: Locus
    errors: list[str]
    """Its entries of `KINDS`. The locus is counted under the first."""
    partners: list[Chain]
    """The coding sequences of the other file's loci that overlap it."""


def judge_loci(annotated: set[Chain], predicted: set[Chain]) -> tuple[list[JudgedLocus], list[JudgedLocus]]:
    """Every locus of each file. Errors are always named as those of the prediction."""
    true, called = loci_of(sorted(annotated)), loci_of(sorted(predicted))
    of_true, of_called = defaultdict(list), defaultdict(list)
    for one, other in _overlapping(true, called):
        of_true[one].append(other)
        of_called[other].append(one)

    def errors(one: int, other: int) -> list[str]:
        tangled = ["fused"] * (len(of_called[other]) > 1) + ["split"] * (len(of_true[one]) > 1)
        return tangled or _differences(*max(product(true[one], called[other]), key=_similarity))

    def judged(locus: Locus, partners: list[Locus], pairs: Iterable[tuple[int, int]], alone: str) -> JudgedLocus:
        if any(chain in annotated and chain in predicted for chain in locus):
            found = ["right"]
        else:
            found = sorted({error for pair in pairs for error in errors(*pair)}, key=_ERRORS.index) or [alone]
        return JudgedLocus(locus, found, [chain for partner in partners for chain in partner])

    judged_true = [
        judged(locus, [called[other] for other in of_true[one]], product([one], of_true[one]), "missed")
        for one, locus in enumerate(true)
    ]
    judged_called = [
        judged(locus, [true[one] for one in of_called[other]], product(of_called[other], [other]), "new")
        for other, locus in enumerate(called)
    ]
    return judged_true, judged_called


def _overlapping(true: list[Locus], called: list[Locus]) -> Iterator[tuple[int, int]]:
    """The numbers of the loci that share enough coding bases on one strand."""
    for minus in (False, True):
        (first, first_loci), (second, second_loci) = _coding_bases(true, minus), _coding_bases(called, minus)
        first_sizes, second_sizes = np.bincount(first_loci, _sizes(first)), np.bincount(second_loci, _sizes(second))
        overlaps = intersect(first, second)
        ones = first_loci[np.searchsorted(first[:, 1], overlaps[:, 0], "right")]
        others = second_loci[np.searchsorted(second[:, 1], overlaps[:, 0], "right")]
        shared: dict[tuple[int, int], int] = defaultdict(int)
        for one, other, size in zip(ones.tolist(), others.tolist(), _sizes(overlaps).tolist(), strict=True):
            shared[one, other] += size
        for (one, other), size in shared.items():
            if size >= _MIN_SHARE * min(first_sizes[one], second_sizes[other]):
                yield one, other


def _coding_bases(loci: list[Locus], minus: bool) -> tuple[Positions, Positions]:
    """One strand's coding intervals, sorted, and the locus of each. Loci share no bases, so these are disjoint."""
    rows = sorted(
        (start, end, number)
        for number, locus in enumerate(loci)
        if locus[0][0] == minus
        for start, end in merge(as_intervals([exon for _, exons in locus for exon in exons])).tolist()
    )
    table = np.array(rows, np.int64).reshape(-1, 3)
    return table[:, :2], table[:, 2]


def _sizes(intervals: Positions) -> Positions:
    return np.asarray(intervals[:, 1] - intervals[:, 0])


def _oriented(chain: Chain) -> Positions:
    """Its exons, in coordinates that rise from the start codon to the stop codon."""
    minus, exons = chain
    return merge(-as_intervals(exons)[:, ::-1] if minus else as_intervals(exons))


def _similarity(pair: tuple[Chain, Chain]) -> float:
    first, second = map(_oriented, pair)
    return float(_sizes(intersect(first, second)).sum() / (_sizes(first).sum() + _sizes(second).sum()))


def _differences(annotated: Chain, predicted: Chain) -> list[str]:
    """Whatever differs before the first shared base, or after the last, belongs to a wrong start or stop."""
    true, called = _oriented(annotated), _oriented(predicted)
    found = {"wrong_start": true[0, 0] != called[0, 0], "wrong_stop": true[-1, 1] != called[-1, 1]}
    shared = intersect(true, called)
    inner = as_intervals([shared[0, 0], shared[-1, 1]])
    true, called = intersect(true, inner), intersect(called, inner)
    # An exon without a counterpart also changes the introns around it, so it is set aside first.
    true, found["missing_exon"] = _with_counterparts(true, called)
    called, found["extra_exon"] = _with_counterparts(called, true)
    true, called = (exons.ravel()[1:-1].reshape(-1, 2) for exons in (true, called))
    true, found["missing_intron"] = _with_counterparts(true, called)
    called, found["extra_intron"] = _with_counterparts(called, true)
    found["wrong_splice_site"] = not np.array_equal(true, called)
    # Only CDS rows that touch or overlap, as at a frameshift, can differ in no other way.
    return [error for error, present in found.items() if present] or ["wrong_splice_site"]


def _with_counterparts(spans: Positions, others: Positions) -> tuple[Positions, bool]:
    """The spans that overlap one of the others, and whether any does not."""
    kept = spans[np.unique(np.searchsorted(spans[:, 1], intersect(spans, others)[:, 0], "right"))]
    return kept, len(kept) < len(spans)
