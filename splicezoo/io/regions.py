"""Regions of a genome, and the BED files that name them."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import nullcontext

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike, read_text
from splicezoo.genome.intervals import as_intervals, merge
from splicezoo.genome.names import match_names, plain_name, some_of
from splicezoo.genome.regions import Regions
from splicezoo.io.fields import is_comment, is_title, split_row, whole_number
from splicezoo.progress import SILENT, Progress

_TYPED = re.compile(r"(\S+):(\d[\d,]{0,20})(?:-|\.\.)(\d[\d,]{0,20})")
_BROKEN_UP = re.compile(r"\s*[^\s,]+([ ,]) ?(?:\d{1,3}(?:\1\d{3})*\1 ?\d{1,3}(?:\1\d{3})+)\s*(?:\1|$)")
"""A row such as chr1,500,900,900,000, in which the separator may also mark thousands."""


def read_regions(path: PathLike, lengths: Mapping[str, int], progress: Progress = SILENT) -> Regions:
    """Read a BED file. Every row must lie on the genome: a dropped row could let test sequence into training.

    One region may be given in place of a file, as a browser shows it: `chr1:1,001-2,000` counts from 1.
    """
    rows: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    contigs = set(map(plain_name, lengths))
    typed = None if os.path.exists(path) else _TYPED.fullmatch(str(path).strip())
    first, last = (int(typed[group].replace(",", "")) for group in (2, 3)) if typed else (0, 0)
    with nullcontext([f"{typed[1]}\t{max(first - 1, 0)}\t{last}"]) if typed else read_text(path) as handle:
        for number, line in enumerate(handle, 1):
            fields = split_row(line)
            if not fields or is_comment(fields):
                continue
            span = [at for at in map(whole_number, fields[1:3]) if at is not None]
            if len(span) == 2 and _BROKEN_UP.match(line):
                raise SpliceZooError(
                    f"{path}, line {number}: cannot tell columns from thousands in {line.strip()[:60]!r}; "
                    "put tabs between the columns"
                )
            if len(span) == 2:
                rows[fields[0]].append((span[0], span[1], number))
            elif rows or not is_title(fields, contigs):
                raise SpliceZooError(f"{path}, line {number}: expected a BED row of name, start and end")
    if not rows:
        raise SpliceZooError(f"{path}: no BED rows of name, start and end found")
    matched = match_names(rows, lengths, path, progress)
    if unknown := [name for name in rows if name not in matched]:
        raise SpliceZooError(f"{path}, line {rows[unknown[0]][0][2]}: the genome has no {some_of(unknown)}")
    found: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for name, contig in matched.items():
        for start, end, number in rows[name]:
            if not start < min(end, lengths[contig]):
                raise SpliceZooError(
                    f"{path}, line {number}: {start}-{end} covers none of {name} ({lengths[contig]} nt)"
                )
            found[contig].append((start, min(end, lengths[contig])))
    return {contig: merge(as_intervals(found[contig])) for contig in lengths if contig in found}
