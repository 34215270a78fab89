"""A user's own file of introns, less the lines that give the rejected ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from splicezoo.files import PathLike
from splicezoo.genome.gff import Row, parse_rows


def kept_lines(lines: Sequence[str], rejected: set[int], is_gff: bool, path: PathLike) -> Iterator[str]:
    """In GFF a rejected line takes its transcript with it, and the gene too if that was its last."""
    if is_gff:
        rows = list(parse_rows(enumerate(lines, 1), path))
        rejected = _with_relatives(rows, rejected)
    return (line for number, line in enumerate(lines, 1) if number not in rejected)


def _with_relatives(rows: list[Row], rejected: set[int]) -> set[int]:
    family = {row.line: _name_and_parents(row) for row in rows}
    children: dict[str | None, set[int]] = defaultdict(set)
    for line, (_, parents) in family.items():
        for parent in parents:
            children[parent].add(line)
    spliced = {row.line for row in rows if row.type in ("exon", "cds")}
    names = {parent for line in rejected & spliced for parent in family[line][1]}
    dropped = rejected - spliced
    while True:
        more = {
            line
            for line, (name, parents) in family.items()
            if name in names or (parents and parents <= names) or (name in children and children[name] <= dropped)
        }
        if more <= dropped:
            return dropped
        dropped |= more
        names |= {name for line in more if (name := family[line][0])}


def _name_and_parents(row: Row) -> tuple[str | None, set[str]]:
    """GTF has no ids of its own for rows, so a gene's and a transcript's stand in."""
    attributes = row.attributes()
    if "parent" in attributes or "id" in attributes:
        return attributes.get("id"), {parent.strip() for parent in attributes.get("parent", "").split(",")} - {""}
    gene = f"{row.seqid} {attributes.get('gene_id')}"
    transcript = f"{gene} {attributes.get('transcript_id', row.column9)}"
    return (
        (gene, set())
        if row.type == "gene"
        else (transcript, {gene})
        if row.type == "transcript"
        else (None, {transcript})
    )
