"""How many predicted introns, exons and genes are exactly right."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import compress
from statistics import fmean
from typing import Any

import pandas as pd

from splicezoo.evaluation.joined import JoinedGenome
from splicezoo.genome.annotated import AnnotatedGenome
from splicezoo.genome.intervals import as_intervals, contain
from splicezoo.genome.transcripts import Span, Transcript
from splicezoo.metrics import agreement

type Chain = tuple[bool, tuple[Span, ...]]
"""An intron, an exon or a whole coding sequence: whether it is on the minus strand, and its spans."""
type CodingSequences = dict[Chain, list[Transcript]]
"""Distinct coding sequences, with the transcripts that have each."""


def intron_chains(introns: pd.DataFrame) -> set[Chain]:
    return {
        (minus, ((start, end),)) for minus, start, end in introns[["minus", "start", "end"]].itertuples(index=False)
    }


def coding_sequences(genome: AnnotatedGenome, joined: JoinedGenome) -> tuple[set[Chain], CodingSequences]:
    """The coding exons, and the whole coding sequences, that lie inside the regions."""

    def inside(chains: list[Chain]) -> Iterator[Chain]:
        extents = as_intervals([(spans[0][0], spans[-1][1]) for _, spans in chains])
        return compress(chains, contain(joined.regions, *extents.T))

    whole: CodingSequences = defaultdict(list)
    for name, origin in joined.origins.items():
        for transcript in genome.transcripts[name]:
            for strand, exons in replace(genome, transcripts={name: [transcript]}).coding_exons(name):
                whole[strand == "-", tuple((origin + start, origin + end) for start, end in exons)].append(transcript)
    single: list[Chain] = [(minus, (exon,)) for minus, exons in whole for exon in exons]
    return set(inside(single)), {chain: whole[chain] for chain in inside(list(whole))}


def match_exactly(predicted: set[Chain], annotated: set[Chain]) -> dict[str, Any]:
    matched = len(predicted & annotated)
    return agreement(matched, len(predicted), len(annotated)) | _counts(predicted, annotated, matched)


def match_loci(predicted: set[Chain], annotated: set[Chain]) -> dict[str, Any]:
    """A locus is right if any of its coding sequences is in the other file. Its length is that of its longest."""
    called, true = loci_of(predicted), loci_of(annotated)
    matched = sum(not predicted.isdisjoint(locus) for locus in true)
    precision = sum(not annotated.isdisjoint(locus) for locus in called) / max(len(called), 1)
    recall = matched / max(len(true), 1)
    figures = {"precision": precision, "recall": recall, "f1": 2 * precision * recall / (precision + recall or 1)}
    return figures | _counts(
        [max(one, key=_length) for one in called], [max(one, key=_length) for one in true], matched
    )


def loci_of(coding: Iterable[Chain]) -> list[list[Chain]]:
    """Join the coding sequences that share a base on one strand. A gene in another's intron is its own locus."""
    chains = list(coding)
    leaders = list(range(len(chains)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    reach, previous = (False, 0), 0
    for minus, (start, end), index in sorted(
        (minus, exon, i) for i, (minus, exons) in enumerate(chains) for exon in exons
    ):
        if (minus, start) < reach:
            leaders[leader(index)] = leader(previous)
        reach, previous = max(reach, (minus, end)), index
    loci = defaultdict(list)
    for index, chain in enumerate(chains):
        loci[leader(index)].append(chain)
    return list(loci.values())


def _counts(predicted: Collection[Chain], annotated: Collection[Chain], matched: int) -> dict[str, Any]:
    report: dict[str, Any] = {}
    for name, chains in (("predicted", predicted), ("annotated", annotated)):
        report |= {name: len(chains), f"{name}_mean_length": fmean(map(_length, chains)) if chains else None}
    return report | {"matched": matched}


def _length(chain: Chain) -> int:
    return sum(end - start for start, end in chain[1])
