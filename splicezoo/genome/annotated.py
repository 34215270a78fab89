"""A genome together with its annotation."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from splicezoo.genome.bases import Bases, decode, reverse_complement
from splicezoo.genome.genetic_code import GeneticCode
from splicezoo.genome.intervals import as_intervals, merge
from splicezoo.genome.transcripts import Span, Transcript


@dataclass(frozen=True)
class AnnotatedGenome:
    name: str
    contigs: dict[str, Bases]
    transcripts: dict[str, list[Transcript]]
    """For every contig, even one without genes."""
    code: GeneticCode = field(default_factory=lambda: GeneticCode.numbered(1))

    @property
    def lengths(self) -> dict[str, int]:
        return {name: len(bases) for name, bases in self.contigs.items()}

    def introns(self, contig: str) -> set[tuple[int, int, str]]:
        return introns_of(self.transcripts[contig])

    def coding_exons(self, contig: str) -> set[tuple[str, tuple[Span, ...]]]:
        """The distinct coding sequences, as a strand and sorted spans. They take in their stop codons."""
        bases = self.contigs[contig]
        return {
            (t.strand, _with_stop(t, bases, self.code.stops))
            for t in self.transcripts[contig]
            if t.cds and not t.left_out
        }


def introns_of(transcripts: Iterable[Transcript]) -> set[tuple[int, int, str]]:
    """The distinct spliceosomal introns, as (start, end, strand)."""
    return {(*span, one.strand) for one in transcripts for span, left_out in one.gaps() if not left_out}


def _with_stop(transcript: Transcript, bases: Bases, stops: tuple[str, ...]) -> tuple[Span, ...]:
    """GTF leaves the stop codon out of the CDS, and files converted from it often do too."""
    cds, plus = transcript.cds, transcript.strand == "+"
    if plus:
        beyond = [(max(start, cds[-1][1]), end) for start, end in transcript.exons if end > cds[-1][1]]
    else:
        beyond = [(start, min(end, cds[0][0])) for start, end in transcript.exons if start < cds[0][0]][::-1]

    def places(spans: list[Span]) -> list[int]:
        return [at for start, end in spans for at in range(start, end)[:: 1 if plus else -1][:3]][:3]

    def is_stop(at: list[int]) -> bool:
        return decode(bases[at] if plus else reverse_complement(bases[at[::-1]])) in stops

    last = [at for start, end in (cds if plus else cds[::-1]) for at in range(start, end)[:: 1 if plus else -1][-3:]]
    following = places(beyond or [(cds[-1][1], len(bases)) if plus else (0, cds[0][0])])
    if is_stop(last[-3:]) or not is_stop(following):
        return tuple(cds)
    return tuple((start, end) for start, end in merge(as_intervals(cds + [(at, at + 1) for at in following])).tolist())
