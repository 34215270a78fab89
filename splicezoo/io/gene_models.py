"""Gene models as GFF3 or GTF, and their sequences as FASTA."""

from collections.abc import Iterable, Iterator, Mapping

from splicezoo.genome.genes import Gene
from splicezoo.genome.transcripts import Span
from splicezoo.io.gff3 import escaped

_FASTA_WIDTH = 60


def gff3_lines(genes: Iterable[Gene], lengths: Mapping[str, int]) -> Iterator[str]:
    yield "##gff-version 3\n"
    seqid = None
    for gene in genes:
        name, facts = gene.name, "".join(f";{key}={value}" for key, value in _facts(gene))
        if gene.seqid != seqid:
            yield f"##sequence-region {escaped(seqid := gene.seqid)} 1 {lengths[seqid]}\n"
        rows = [_row(gene, "gene", gene.span, ".", f"ID={name}{facts}")]
        rows.append(_row(gene, "mRNA", gene.span, ".", f"ID={name}.t1;Parent={name}{facts}"))
        for exon, phase in sorted(zip(gene.exons, gene.phases(), strict=True)):
            rows.append(_row(gene, "exon", exon, ".", f"Parent={name}.t1"))
            rows.append(_row(gene, "CDS", exon, phase, f"ID={name}.t1.cds;Parent={name}.t1"))
        yield "".join(escaped(gene.seqid) + row for row in rows) + "###\n"


def gtf_lines(genes: Iterable[Gene], lengths: Mapping[str, int]) -> Iterator[str]:
    """As GTF 2.2 has it, the stop codon is in the last exon but not in the CDS."""
    for gene in genes:
        own, facts = f'gene_id "{gene.name}";', "".join(f' {key} "{value}";' for key, value in _facts(gene))
        both = f'{own} transcript_id "{gene.name}.t1";'
        rows = [_row(gene, "gene", gene.span, ".", own + facts), _row(gene, "transcript", gene.span, ".", both + facts)]
        size = sum(end - start for start, end in gene.exons)
        coding = size - 3 * gene.has_stop
        parts = {
            "exon": (0, size),
            "CDS": (0, coding),
            "start_codon": (0, 3 * gene.has_start),
            "stop_codon": (coding, size),
        }
        for kind, part in parts.items():
            rows += [
                _row(gene, kind, span, "." if kind == "exon" else phase, both)
                for span, phase in sorted(_cut(gene, *part))
            ]
        yield "".join(gene.seqid + row for row in rows)


def fasta_record(gene: Gene, letters: str) -> str:
    start, end = gene.span
    header = f">{gene.name}.t1 {gene.seqid}:{start + 1}-{end}({gene.strand}){' partial' * gene.partial}"
    return "\n".join([header, *(letters[at : at + _FASTA_WIDTH] for at in range(0, len(letters), _FASTA_WIDTH)), ""])


def _facts(gene: Gene) -> Iterator[tuple[str, str]]:
    yield "masked", f"{gene.masked:.3g}"
    if gene.partial:
        yield "partial", "true"
        yield "missing", "stop" if gene.has_start else "start" if gene.has_stop else "both"


def _row(gene: Gene, kind: str, span: Span, phase: int | str, attributes: str) -> str:
    """From the second column on."""
    score = f"{gene.score:.3f}" if kind in ("gene", "mRNA", "transcript") else "."
    return f"\tsplicezoo\t{kind}\t{span[0] + 1}\t{span[1]}\t{score}\t{gene.strand}\t{phase}\t{attributes}\n"


def _cut(gene: Gene, first: int, last: int) -> Iterator[tuple[Span, int]]:
    """The spans and phases of this part of the spliced sequence."""
    done = 0
    for start, end in gene.exons:
        low, high = max(first - done, 0), min(last - done, end - start)
        if low < high:
            span = (start + low, start + high) if gene.strand == "+" else (end - high, end - low)
            yield span, (gene.phase - done - low) % 3
        done += end - start


GENE_FORMATS = {"gff3": gff3_lines, "gtf": gtf_lines}
