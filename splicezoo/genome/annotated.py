"""A genome together with an annotation that has been checked against it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.genome.annotation import Transcript, read_annotation
from splicezoo.genome.bases import Bases, decode
from splicezoo.genome.fasta import read_fasta
from splicezoo.genome.names import match_names, some_of
from splicezoo.progress import SILENT, Progress

_CANONICAL_ENDS = {"+": ("GTAG", "GCAG"), "-": ("CTAC", "CTGC")}


@dataclass(frozen=True)
class AnnotatedGenome:
    name: str
    contigs: dict[str, Bases]
    transcripts: dict[str, list[Transcript]]
    """For every contig, even one without genes."""

    @property
    def lengths(self) -> dict[str, int]:
        return {name: len(bases) for name, bases in self.contigs.items()}

    def introns(self, contig: str) -> set[tuple[int, int, str]]:
        """The distinct spliceosomal introns, as (start, end, strand)."""
        return {
            (*span, transcript.strand)
            for transcript in self.transcripts[contig]
            for span, left_out in transcript.gaps()
            if not left_out
        }


def read_annotated_genome(fasta: PathLike, annotation: PathLike, progress: Progress = SILENT) -> AnnotatedGenome:
    contigs = dict(read_fasta(fasta))
    by_seqid = defaultdict(list)
    for transcript in read_annotation(annotation):
        by_seqid[transcript.seqid].append(transcript)
    matched = match_names(by_seqid, contigs, annotation, progress)
    if absent := [seqid for seqid in by_seqid if seqid not in matched]:
        progress.note(f"{annotation}: skipped {len(absent)} sequences that the genome lacks: {some_of(absent)}")
    transcripts: dict[str, list[Transcript]] = {name: [] for name in contigs}
    for seqid, name in matched.items():
        transcripts[name] += by_seqid[seqid]
    genome = AnnotatedGenome(Path(fasta).name, contigs, transcripts)
    _check_extents(genome, annotation)
    _check_motifs(genome, annotation)
    _note_left_out(genome, annotation, progress)
    return genome


def _check_extents(genome: AnnotatedGenome, path: PathLike) -> None:
    for name, length in genome.lengths.items():
        for transcript in genome.transcripts[name]:
            end = max(end for _, end in transcript.exons + transcript.cds)
            if end > length and transcript.left_out != "organelle":  # circles run past their origin
                raise SpliceZooError(
                    f"{path}, line {transcript.line}: a feature ends at {end}, but {name} has {length} nt; "
                    "is the annotation for another assembly?"
                )


def _check_motifs(genome: AnnotatedGenome, path: PathLike) -> None:
    canonical = [
        decode(bases[[start, start + 1, end - 2, end - 1]]) in _CANONICAL_ENDS[strand]
        for name, bases in genome.contigs.items()
        for start, end, strand in genome.introns(name)
    ]
    if not canonical:
        raise SpliceZooError(f"{path}: no introns found on the genome's sequences")
    if sum(canonical) < len(canonical) / 2:
        raise SpliceZooError(
            f"{path}: only {sum(canonical)} of {len(canonical)} introns read GT-AG or GC-AG in the genome; "
            "is the annotation for another assembly?"
        )


def _note_left_out(genome: AnnotatedGenome, path: PathLike, progress: Progress) -> None:
    gaps = {
        (name, span, reason)
        for name, transcripts in genome.transcripts.items()
        for transcript in transcripts
        for span, reason in transcript.gaps()
        if reason
    }
    if counts := Counter(reason for _, _, reason in gaps):
        listed = ", ".join(f"{reason} {count}" for reason, count in sorted(counts.items()))
        progress.note(f"{path}: gaps between exons left out as not splice sites: {listed}")
