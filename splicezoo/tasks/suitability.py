"""How well a model suits a genome, judged without an annotation.

The signals are sums, which add up over batches in a `Counter`. benchmarks/verdict.py fits and checks the weights.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from splicezoo.decoder.decoding import Structure
from splicezoo.decoder.evidence import COLUMNS, UNITS_PER_NAT, Evidence
from splicezoo.genome.bases import Float64s
from splicezoo.genome.candidates import STOP
from splicezoo.genome.intervals import as_intervals, contain, merge
from splicezoo.genome.orfs import STOP_CODONS, codon_starts
from splicezoo.zoo.calibration import sigmoid
from splicezoo.zoo.card import Card

MIN_BASES = 200_000
"""Less sequence may simply hold no genes."""
VERDICTS = {"good": 0.65, "fair": 0.25, "poor": 0.0}
"""The least estimated gene F1 of each."""
WEIGHTS = (1.34, 2.63, 2.0, 0.45, -1.68, -1.68)
"""Of `fit_features`, and an intercept."""
_ENOUGH_CODING, _ENOUGH_FRAMES = 0.75, 0.35
"""Even a good model leaves out what only looks coding, such as transposons, so only lower shares count against it."""
_MIN_SITE_CERTAINTY = 0.42
_UNITS = 1000
_LONG_FRAME = 20
"""A frame that stays open past this many stop codons of the other two is hardly ever chance."""
_BACKGROUND_FRAMES = 50e-6
"""Repeats and chance still make about this many long frames per base. In a mammal they outnumber those of genes."""


def certainty_sums(name: str, probabilities: Float64s) -> Counter[str]:
    """Their ratio is the mean probability of those that are true. It is low if a model spreads its bets."""
    return Counter(
        {name: round(_UNITS * probabilities.sum()), f"{name}_squared": round(_UNITS * (probabilities**2).sum())}
    )


def gene_signals(evidence: Evidence, genes: Sequence[Structure], scores: Float64s) -> Counter[str]:
    sums = certainty_sums("scores", scores)
    sums.update(strand_bases=len(evidence.bases))
    exons = merge(np.concatenate([as_intervals([]), *(gene.exons for gene in genes)]))
    stops = np.flatnonzero(codon_starts(evidence.bases, evidence.code.stops))
    for frame in range(3):
        own = np.flatnonzero(stops % 3 == frame)
        middles = (stops[own[1:]] + stops[own[:-1]])[np.diff(own) > _LONG_FRAME] // 2
        sums.update(long_frames=len(middles), called_frames=int(contain(exons, middles, middles + 1).sum()))
    if STOP in evidence.sites and evidence.tracks:
        starts, tracks = evidence.tracks
        coding = (1 - np.exp(tracks[:-1, list(COLUMNS).index("not_coding")] / np.float32(UNITS_PER_NAT))).clip(0)
        sums.update(seen_coding=round(coding @ np.diff(starts)), called_coding=sum(gene.size for gene in genes))
    if reassigned := set(STOP_CODONS) - set(evidence.code.stops):
        for gene in genes:
            cds = gene.cds(evidence.bases)
            sums.update(checked_genes=1, reassigning=int(codon_starts(cds[: len(cds) // 2], reassigned)[::3].any()))
    return sums


def fit_features(sums: Mapping[str, int], card: Card) -> Float64s:
    """The genes' certainty, how much they leave out, whether the model is made for new species, and a wrong code."""
    certainty = np.clip(_certainty(sums, "scores"), 0.01, 0.99)
    coding = sums["called_coding"] / sums["seen_coding"] if sums["seen_coding"] else 1
    frames = (sums["called_frames"] + 1) / max(sums["long_frames"] - _BACKGROUND_FRAMES * sums["strand_bases"], 1)
    held = np.log(np.clip([coding / _ENOUGH_CODING, frames / _ENOUGH_FRAMES], 0.01, 1))
    # One species' model is too sure of its genes in another.
    for_new_species = card.training.get("settings", {}).get("disguise", 0) > 0 or "adaptation" in card.training
    return np.array([np.log(certainty / (1 - certainty)), *held, for_new_species, _has_wrong_code(sums)], np.float64)


def estimated_gene_f1(sums: Mapping[str, int], card: Card, bases: int) -> float | None:
    """None if too little was scanned to tell."""
    return float(sigmoid(np.append(fit_features(sums, card), 1) @ np.array(WEIGHTS))) if bases >= MIN_BASES else None


def verdict_on(gene_f1: float) -> str:
    return next(word for word, least in VERDICTS.items() if gene_f1 >= least)


def doubts_sites(sums: Mapping[str, int]) -> bool:
    return _certainty(sums, "millisites") < _MIN_SITE_CERTAINTY


def _has_wrong_code(sums: Mapping[str, int]) -> bool:
    """If a code wrongly reads a stop codon as an amino acid, genes have that codon only near their ends."""
    return 2 * sums["reassigning"] < sums["checked_genes"]


def _certainty(sums: Mapping[str, int], name: str) -> float:
    return sums[f"{name}_squared"] / max(sums[name], 1)
