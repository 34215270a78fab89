"""Regions of a genome, and the BED files that name them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import nullcontext

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike, read_text
from splicezoo.genome.intervals import as_intervals, merge
from splicezoo.genome.names import match_names, plain_name, some_of
from splicezoo.genome.regions import Regions
from splicezoo.progress import SILENT, Progress

_SEPARATOR = re.compile(r"\s*[,;]\s*|\s+")
_TYPED = re.compile(r"(\S+):(\d[\d,]{0,20})(?:-|\.\.)(\d[\d,]{0,20})")
_NUMBER = re.compile(r"\d{1,18}", re.ASCII)


def read_regions(path: PathLike, lengths: Mapping[str, int], progress: Progress = SILENT) -> Regions:
    """Read a BED file. Every row must lie on the genome: a dropped row could let test sequence into training.

    One region may be given in place of a file, as a browser shows it: `chr1:1,001-2,000` counts from 1.
    """
    rows: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    typed = None if os.path.exists(path) else _TYPED.fullmatch(str(path).strip())
    first, last = (int(typed[group].replace(",", "")) for group in (2, 3)) if typed else (0, 0)
    with nullcontext([f"{typed[1]}\t{max(first - 1, 0)}\t{last}"]) if typed else read_text(path) as handle:
        for number, line in enumerate(handle, 1):
            fields = split_row(line)
            if not fields or fields[0].startswith("#") or fields[0] in ("track", "browser"):
                continue
            if len(fields) >= 3 and all(_NUMBER.fullmatch(field) for field in fields[1:3]):
                rows[fields[0]].append((int(fields[1]), int(fields[2]), number))
            elif rows or not _is_title(fields, lengths):
                raise SpliceZooError(f"{path}, line {number}: expected a BED row of name, start and end")
    if not rows:
        raise SpliceZooError(f"{path}: no BED rows of name, start and end found")
    contigs = match_names(rows, lengths, path, progress)
    if unknown := [name for name in rows if name not in contigs]:
        raise SpliceZooError(f"{path}, line {rows[unknown[0]][0][2]}: the genome has no {some_of(unknown)}")
    found: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for name, contig in contigs.items():
        for start, end, number in rows[name]:
            if not start < min(end, lengths[contig]):
                raise SpliceZooError(
                    f"{path}, line {number}: {start}-{end} covers none of {name} ({lengths[contig]} nt)"
                )
            found[contig].append((start, min(end, lengths[contig])))
    return {contig: merge(as_intervals(found[contig])) for contig in lengths if contig in found}


def _is_title(fields: list[str], contigs: Iterable[str]) -> bool:
    names_contig = plain_name(fields[0].split(":")[0]) in map(plain_name, contigs)
    return not names_contig and sum(bool(_NUMBER.search(field)) for field in fields[1:3]) < 2


def split_row(line: str, keep_lists: bool = False) -> list[str]:
    """The fields of a typed or exported row, or none if it is empty. `keep_lists` spares the commas of BED12."""
    text = line.strip()
    if text.count("\t") >= 2:
        fields = re.split(r"\t+", text)  # a name may hold spaces
    else:
        fields = text.split() if "\t" in text or (keep_lists and len(text.split()) >= 12) else _SEPARATOR.split(text)
    fields = [field.strip('" ') for field in fields]
    return fields if any(fields) else []
