"""Stretches of one strand with what the annotation says about them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from splicezoo.genome.annotated import AnnotatedGenome
from splicezoo.genome.bases import Bases, Positions, reverse_complement
from splicezoo.genome.candidates import ACCEPTOR, DONOR, START, STOP, find_candidates
from splicezoo.genome.genes import exon_phases
from splicezoo.genome.genetic_code import GeneticCode
from splicezoo.genome.intervals import as_intervals
from splicezoo.genome.regions import Region
from splicezoo.genome.tracks import ANY_FRAME, FRAME_SHIFT, TRACKS, allowed_tracks, track_bits
from splicezoo.genome.transcripts import MIN_INTRON, Span, Transcript

type Labels = NDArray[np.uint8]
"""For each base, the `track_bits` of the tracks that the annotation allows there."""

_INTERGENIC, _INTRON, _NONCODING_EXON, _NONCODING_INTRON, _ANTISENSE = map(
    track_bits, ("intergenic", "intron", "noncoding_exon", "noncoding_intron", "antisense_coding")
)


class Coding(NamedTuple):
    """A coding sequence from 5' to 3', with its stop codon."""

    exons: Positions
    is_main: bool
    """Whether it is the longest of those that share coding bases with it."""


@dataclass(frozen=True)
class Labelled:
    """A stretch of one strand, 5' to 3'. All positions count from its own start, and are sorted."""

    bases: Bases
    code: GeneticCode
    introns: Positions
    """The introns that lie wholly inside, as (donor, acceptor) rows."""
    sites: dict[int, Positions]
    unsure: dict[int, Positions]
    """For each kind, the true sites, and the junctions that count as neither true nor false."""
    run_starts: Positions
    run_labels: Labels
    genes: Sequence[Coding] = ()
    """The coding sequences that lie wholly inside."""

    def cut(self, start: int, end: int, with_genes: bool = True) -> Labelled:
        first, last = np.searchsorted(self.run_starts, [start, end], side="right")
        introns = self.introns[slice(*np.searchsorted(self.introns[:, 0], [start, end]))]
        genes = self.genes if with_genes else ()
        return Labelled(
            self.bases[start:end],
            self.code,
            introns[introns[:, 1] <= end] - start,
            {kind: _between(offsets, start, end) for kind, offsets in self.sites.items()},
            {kind: _between(offsets, start, end) for kind, offsets in self.unsure.items()},
            np.maximum(self.run_starts[first - 1 : last] - start, 0),
            moved_labels(self.run_labels[first - 1 : last], start),
            [Coding(exons - start, main) for exons, main in genes if start <= exons[0, 0] and exons[-1, 1] <= end],
        )

    def splice_sites(self) -> list[Positions]:
        return [self.sites[DONOR], self.sites[ACCEPTOR]]

    def basic_runs(self) -> tuple[Positions, Labels]:
        """The runs of the tracks that every family has, so that a new optional track changes no stored digest."""
        basic = np.packbits(allowed_tracks(TRACKS).astype(np.bool_), axis=1, bitorder="little")[:, 0]
        firsts, labels = runs_of(basic[self.run_labels])
        return self.run_starts[firsts], labels

    def labels(self) -> Labels:
        return self.run_labels.repeat(np.diff(self.run_starts, append=len(self.bases)))


class LabelledGenome:
    """Both strands of every contig, labelled once and then cut as needed.

    Where isoforms disagree, coding outranks exon and exon outranks intron. With `favour_main`, an intron of a
    gene's main isoform stays one whatever the other isoforms say, which is what finding genes needs.
    """

    def __init__(self, genome: AnnotatedGenome, favour_main: bool = False) -> None:
        transcripts = [transcript for some in genome.transcripts.values() for transcript in some]
        coding = [transcript for transcript in transcripts if transcript.cds]
        # Many annotations leave out UTRs or CDS altogether; a missing feature must not be learned as a negative.
        self._has_utrs = sum(_size(t.exons) > _size(t.cds) + 3 for t in coding) > len(coding) / 10
        self._has_cds, self._genome, self._favour_main = bool(coding), genome, favour_main
        self.code = genome.code
        self._strands = {name: [self._label(name, strand) for strand in "+-"] for name in genome.contigs}

    def stretches(self, regions: Iterable[Region]) -> list[Labelled]:
        """The two strands of each region."""
        found = []
        for contig, start, end in regions:
            plus, minus = self._strands[contig]
            found += [plus.cut(start, end), minus.cut(len(minus.bases) - end, len(minus.bases) - start)]
        return found

    def _label(self, contig: str, strand: str) -> Labelled:
        forward, transcripts = self._genome.contigs[contig], self._genome.transcripts[contig]
        bases, code = forward if strand == "+" else reverse_complement(forward), self.code

        def oriented(spans: Iterable[Span]) -> Positions:
            rows = as_intervals(sorted(spans))
            return rows if strand == "+" else np.unique(len(bases) - rows[:, ::-1], axis=0)

        gaps = {(*gap, transcript.strand) for transcript in transcripts for gap in transcript.gaps()}
        introns = oriented(span for span, left_out, on in gaps if on == strand and not left_out)
        left_out = np.setdiff1d(oriented(span for span, left_out, _ in gaps if left_out), introns)
        genes = _with_main([oriented(cds) for on, cds in sorted(self._genome.coding_exons(contig)) if on == strand])

        labels = np.full(len(bases) + 1, _INTERGENIC | (0 if self._has_utrs else _NONCODING_EXON), np.uint8)
        for start, end in oriented({span for t in transcripts if t.strand != strand for span in t.cds}).tolist():
            labels[start:end] = _ANTISENSE | labels[start:end] & _NONCODING_EXON
        for start, end in introns.tolist():
            labels[start:end] = _NONCODING_INTRON | (0 if self._has_cds else _INTRON)
        own = [transcript for transcript in transcripts if transcript.strand == strand]
        for start, end in oriented(set().union(*map(_coding_introns, own))).tolist():
            labels[start:end] = _INTRON
        for start, end in oriented({span for transcript in own for span in transcript.exons}).tolist():
            labels[start:end] = _NONCODING_EXON | (0 if self._has_cds else ANY_FRAME)
        for transcript in sorted(own, key=lambda transcript: _size(transcript.cds)):
            label_frames(labels, oriented(transcript.cds), transcript.phase)
        for exons, is_main in genes if self._favour_main else ():
            for start, end in exons.ravel()[1:-1].reshape(-1, 2).tolist() if is_main else ():
                labels[start:end] = labels[start:end] & ANY_FRAME | _INTRON

        sites = {DONOR: np.unique(introns[:, 0]), ACCEPTOR: np.unique(introns[:, 1])}
        unsure = {DONOR: left_out, ACCEPTOR: left_out}
        for kind, end in ((START, 0), (STOP, -1)):
            every, main = (np.array([g.exons[end, end] for g in genes if g.is_main or both], int) for both in (1, 0))
            if not self._has_cds:
                every = find_candidates(bases, kind, stops=code.stops)
                every = every[labels[every] & ANY_FRAME > 0]
            sites[kind], unsure[kind] = np.unique(main), np.setdiff1d(every, main)
        return Labelled(bases, code, introns, sites, unsure, *runs_of(labels), genes)


def label_frames(labels: Labels, exons: Positions, phase: int) -> None:
    for (start, end), own in zip(spans := exons.tolist(), exon_phases(spans, phase), strict=True):
        labels[start:end] = 1 << FRAME_SHIFT + (start + own) % 3


def runs_of(labels: Labels) -> tuple[Positions, Labels]:
    starts = np.append(0, np.flatnonzero(labels[1:] != labels[:-1]) + 1)
    return starts, labels[starts]


def _coding_introns(transcript: Transcript) -> set[Span]:
    gaps = ((start, end) for (_, start), (end, _) in pairwise(transcript.cds) if end - start >= MIN_INTRON)
    return set(gaps) & {span for span, left_out in transcript.gaps() if not left_out}


def _with_main(genes: list[Positions]) -> list[Coding]:
    taken = np.zeros(max((exons[-1, 1] for exons in genes), default=0), np.bool_)
    found = []
    for exons in sorted(genes, key=lambda exons: -np.diff(exons).sum()):
        parts = [taken[start:end] for start, end in exons.tolist()]
        found.append(Coding(exons, not any(part.any() for part in parts)))
        for part in parts if found[-1].is_main else ():
            part.fill(True)
    return sorted(found, key=lambda gene: gene.exons[0, 0])


def moved_labels(labels: Labels, distance: int) -> Labels:
    """Relabel bases whose positions drop by `distance`, which rotates their reading frames."""
    frames = (labels >> FRAME_SHIFT & 0b111) * np.uint8(0b1001) >> (int(distance) % 3) & 0b111
    return np.asarray(labels & (255 - ANY_FRAME) | frames << FRAME_SHIFT, np.uint8)


def _size(spans: list[Span]) -> int:
    return sum(end - start for start, end in spans)


def _between(offsets: Positions, start: int, end: int) -> Positions:
    return offsets[slice(*np.searchsorted(offsets, [start, end + 1]))] - start
