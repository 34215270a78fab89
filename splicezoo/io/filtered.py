"""A user's own file of introns, less what gives the rejected ones."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from splicezoo.files import PathLike
from splicezoo.io.gff import Row, parse_rows
from splicezoo.io.intron_tables import Owner

_Name = tuple[str, str]
"""A sequence, and an id on it."""


def kept_lines(lines: Sequence[str], rejected: set[Owner], path: PathLike) -> Iterator[str]:
    """A rejected transcript takes its rows with it, and its gene too if it was the last."""
    names = {owner for owner in rejected if not isinstance(owner, int)}
    family = {row.line: _name_and_parents(row) for row in parse_rows(enumerate(lines, 1), path)} if names else {}
    dropped = _with_relatives(family, names) | {owner for owner in rejected if isinstance(owner, int)}
    for number, line in enumerate(lines, 1):
        if number in dropped:
            continue
        parents = family[number][1] if number in family else []
        left = ",".join(name for seqid, name in parents if (seqid, name) not in names)
        yield re.sub(r"(?i)(?<=\bParent=)[^;\n]*", left.replace("\\", r"\\"), line) if names & set(parents) else line


def _with_relatives(family: dict[int, tuple[_Name, list[_Name]]], names: set[_Name]) -> set[int]:
    """The lines to drop. `names` grows by the ids that go with them."""
    children = defaultdict(set)
    for line, (_, parents) in family.items():
        for parent in parents:
            children[parent].add(line)
    dropped: set[int] = set()
    while more := {
        line
        for line, (name, parents) in family.items()
        if line not in dropped
        and (
            name in names or (parents and names.issuperset(parents)) or (name in children and children[name] <= dropped)
        )
    }:
        dropped |= more
        names |= {name for line in more if (name := family[line][0]) in children}
    return dropped


def _name_and_parents(row: Row) -> tuple[_Name, list[_Name]]:
    """GTF has no ids of its own for rows, so a gene's and a transcript's stand in."""
    attributes = row.attributes()
    name, parents = attributes.get("id", ""), attributes.get("parent", "").split(",")
    if not name and "parent" not in attributes:
        gene, transcript = attributes.get("gene_id", ""), attributes.get("transcript_id", "")
        if row.type == "gene":
            name = f"gene {gene or row.column9}"
        else:
            name = (transcript or row.column9) * (row.type == "transcript")
            parents = [f"gene {gene}" if name else transcript or gene or row.column9]
            if name and not gene:  # AUGUSTUS names the transcripts of g1 as g1.t1 and so on
                parents = [f"gene {name.rpartition('.')[0]}"]
    return (row.seqid, name), [(row.seqid, parent.strip()) for parent in parents if parent.strip()]
