"""A genome together with an annotation that has been checked against it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike, read_text
from splicezoo.genome.annotated import AnnotatedGenome, introns_of
from splicezoo.genome.bases import Bases, decode
from splicezoo.genome.names import match_names, some_of
from splicezoo.genome.transcripts import Transcript
from splicezoo.io.annotation import read_annotation
from splicezoo.io.fasta import read_fasta
from splicezoo.io.flatfile import is_flat_file
from splicezoo.progress import SILENT, Progress

_CANONICAL_ENDS = {"+": ("GTAG", "GCAG"), "-": ("CTAC", "CTGC")}


def read_transcripts(
    path: PathLike, contigs: Mapping[str, Bases], lengths: Mapping[str, int], progress: Progress
) -> dict[str, list[Transcript]]:
    """Of an annotation, which is checked against the genome."""
    transcripts = transcripts_by_contig(read_annotation(path), lengths, path, progress)
    _check_motifs(transcripts, contigs, path)
    return transcripts


def read_annotated_genome(fasta: PathLike, annotation: PathLike | None, progress: Progress = SILENT) -> AnnotatedGenome:
    """Without an annotation, the genome must be a GenBank or EMBL file."""
    contigs = dict(read_fasta(fasta))
    if annotation is None or annotation == fasta:
        with read_text(annotation := fasta) as handle:
            if not is_flat_file(next(handle.blocks(), "")):
                raise SpliceZooError(f"{fasta}: a FASTA file has no annotation; give a GFF3 or GTF file as well")
    lengths = {name: len(bases) for name, bases in contigs.items()}
    transcripts = read_transcripts(annotation, contigs, lengths, progress)
    genome = AnnotatedGenome(Path(fasta).name, contigs, transcripts)
    _note_left_out(genome, annotation, progress)
    return genome


def transcripts_by_contig(
    transcripts: Iterable[Transcript], lengths: Mapping[str, int], path: PathLike, progress: Progress
) -> dict[str, list[Transcript]]:
    """For every contig of the genome, to which the file's names are matched."""
    by_seqid = defaultdict(list)
    for transcript in transcripts:
        by_seqid[transcript.seqid].append(transcript)
    matched = match_names(by_seqid, lengths, path, progress)
    if absent := [seqid for seqid in by_seqid if seqid not in matched]:
        progress.note(f"{path}: skipped {len(absent)} sequences that the genome lacks: {some_of(absent)}")
    placed: dict[str, list[Transcript]] = {name: [] for name in lengths}
    for seqid, name in matched.items():
        placed[name] += by_seqid[seqid]
    _check_extents(placed, lengths, path)
    return placed


def _check_extents(transcripts: dict[str, list[Transcript]], lengths: Mapping[str, int], path: PathLike) -> None:
    for name, length in lengths.items():
        for transcript in transcripts[name]:
            end = max(end for _, end in transcript.exons + transcript.cds)
            if end > length and transcript.left_out != "organelle":  # circles run past their origin
                raise SpliceZooError(
                    f"{path}, line {transcript.line}: a feature ends at {end}, but {name} has {length} nt; "
                    "is the annotation for another assembly?"
                )


def _check_motifs(transcripts: dict[str, list[Transcript]], contigs: Mapping[str, Bases], path: PathLike) -> None:
    canonical = []
    for name, some in transcripts.items():
        if introns := introns_of(some):
            bases = contigs[name]
            canonical += [
                decode(bases[[start, start + 1, end - 2, end - 1]]) in _CANONICAL_ENDS[on] for start, end, on in introns
            ]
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
