"""Stretches of one strand with what the annotation says about them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from splicezoo.genome.annotated import AnnotatedGenome
from splicezoo.genome.bases import Bases, Positions, reverse_complement
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.intervals import as_intervals
from splicezoo.genome.regions import Region
from splicezoo.genome.transcripts import Span, Transcript
from splicezoo.zoo.family import FRAME0, INTERGENIC, INTRON, NONCODING_EXON

_ANY_FRAME = 0b111 << FRAME0


@dataclass(frozen=True)
class Labelled:
    """A stretch of one strand, 5' to 3'. All positions count from its own start, and are sorted."""

    bases: Bases
    introns: Positions
    """Those wholly inside, as (donor, acceptor) rows."""
    sites: dict[int, Positions]
    """For each kind."""
    unsure: Positions
    """Ends of gaps that are no spliceosomal introns. They belong to neither class."""
    run_starts: Positions
    run_states: NDArray[np.uint8]
    """For each run of bases, a bit for every one of `TRACKS` that the annotation allows there."""

    def cut(self, start: int, end: int) -> "Labelled":
        first, last = np.searchsorted(self.run_starts, [start, end], side="right")
        introns = self.introns[slice(*np.searchsorted(self.introns[:, 0], [start, end]))]
        return Labelled(
            self.bases[start:end],
            introns[introns[:, 1] <= end] - start,
            {kind: _between(offsets, start, end) for kind, offsets in self.sites.items()},
            _between(self.unsure, start, end),
            np.maximum(self.run_starts[first - 1 : last] - start, 0),
            _moved(self.run_states[first - 1 : last], start),
        )

    def joined(self, spans: Sequence[Span]) -> "Labelled":
        """These parts alone, end to end. No site may lie in what is left out."""
        kept = np.concatenate([np.arange(start, end) for start, end in spans])
        states = _moved(self.states_at(kept), kept - np.arange(len(kept)))
        return Labelled(
            self.bases[kept],
            np.searchsorted(kept, self.introns),
            {kind: np.searchsorted(kept, offsets) for kind, offsets in self.sites.items()},
            np.searchsorted(kept, self.unsure),
            *runs_of(states),
        )

    def states_at(self, positions: Positions) -> NDArray[np.uint8]:
        return self.run_states[np.searchsorted(self.run_starts, positions, side="right") - 1]


class LabelledGenome:
    """Both strands of every contig, labelled once and then cut as needed."""

    def __init__(self, genome: AnnotatedGenome) -> None:
        transcripts = [transcript for some in genome.transcripts.values() for transcript in some]
        coding = [transcript for transcript in transcripts if transcript.cds]
        # Many annotations leave out UTRs or CDS altogether; what they do not say must not count as a no.
        has_utrs = sum(_size(t.exons) > _size(t.cds) + 3 for t in coding) > len(coding) / 10
        outside = 1 << INTERGENIC | (0 if has_utrs else 1 << NONCODING_EXON)
        exon = 1 << NONCODING_EXON | (0 if coding else _ANY_FRAME)
        self._strands = {
            name: [_label(bases, genome.transcripts[name], strand, outside, exon) for strand in "+-"]
            for name, bases in genome.contigs.items()
        }

    def stretches(self, blocks: Iterable[Region]) -> list[Labelled]:
        """The two strands of each block."""
        found = []
        for contig, start, end in blocks:
            plus, minus = self._strands[contig]
            found += [plus.cut(start, end), minus.cut(len(minus.bases) - end, len(minus.bases) - start)]
        return found


def _label(forward: Bases, transcripts: list[Transcript], strand: str, outside: int, exon: int) -> Labelled:
    def oriented(spans: Iterable[Span]) -> list[Span]:
        return sorted(spans if strand == "+" else ((len(forward) - e, len(forward) - s) for s, e in spans))

    gaps = {(*gap, transcript.strand) for transcript in transcripts for gap in transcript.gaps()}
    introns = as_intervals(oriented(span for span, left_out, on in gaps if on == strand and not left_out))
    unsure = as_intervals(oriented(span for span, left_out, _ in gaps if left_out))

    # Where isoforms disagree, coding outranks exon and exon outranks intron.
    own = [transcript for transcript in transcripts if transcript.strand == strand]
    states = np.full(len(forward) + 1, outside, np.uint8)
    for start, end in introns:
        states[start:end] = 1 << INTRON
    for start, end in oriented({span for transcript in own for span in transcript.exons}):
        states[start:end] = exon
    for transcript in sorted(own, key=lambda transcript: _size(transcript.cds)):
        for start, end, frame in coding_frames(oriented(transcript.cds), transcript.phase):
            states[start:end] = 1 << FRAME0 + frame
    return Labelled(
        forward if strand == "+" else reverse_complement(forward),
        introns,
        {DONOR: np.unique(introns[:, 0]), ACCEPTOR: np.unique(introns[:, 1])},
        np.setdiff1d(unsure, introns),
        *runs_of(states),
    )


def runs_of(states: NDArray[np.uint8]) -> tuple[Positions, NDArray[np.uint8]]:
    starts = np.append(0, np.flatnonzero(states[1:] != states[:-1]) + 1)
    return starts, states[starts]


def _moved(states: NDArray[np.uint8], distance: int | Positions) -> NDArray[np.uint8]:
    """The states of bases that move that much nearer to the origin, which rotates their frames."""
    frames = (states >> FRAME0) * np.uint8(0b1001) >> (distance % 3) & 0b111
    return np.asarray(states & ((1 << FRAME0) - 1) | frames << FRAME0, np.uint8)


def coding_frames(cds: list[Span], phase: int) -> Iterator[tuple[int, int, int]]:
    for start, end in cds:
        yield start, end, (start + phase) % 3
        phase = (phase - (end - start)) % 3


def _size(spans: list[Span]) -> int:
    return sum(end - start for start, end in spans)


def _between(offsets: Positions, start: int, end: int) -> Positions:
    return offsets[slice(*np.searchsorted(offsets, [start, end + 1]))] - start
