"""Reading predicted sites and introns: ours in any format, or another tool's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import IO, NamedTuple, cast

import numpy as np
import pandas as pd

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike, TextFile, read_text
from splicezoo.genome.bases import Bases
from splicezoo.genome.candidates import ACCEPTOR, DONOR, INTRON
from splicezoo.genome.reference import Reference
from splicezoo.genome.transcripts import Transcript
from splicezoo.io import sites
from splicezoo.io.fields import split_row
from splicezoo.io.intron_conventions import placed_introns
from splicezoo.io.intron_rows import Listing, list_introns
from splicezoo.progress import SILENT, Progress

COLUMNS = ["line", "seqid", "start", "end", "strand", "kind", "probability"]


class Predictions(NamedTuple):
    table: pd.DataFrame
    """It has `COLUMNS`. Spans are as in BED, and a site spans its dinucleotide."""
    transcripts: Sequence[Transcript] = ()


def read_predictions(path: PathLike, genome: Mapping[str, Bases], progress: Progress = SILENT) -> Predictions:
    """Read predictions in any format. The genome's motifs give the coordinate convention of a table of introns."""
    with read_text(path) as handle:
        table, transcripts = _parse(handle, path, Reference(genome), progress)
    for column, what in (("start", "position"), ("end", "position"), ("probability", "score")):
        table[column] = pd.to_numeric(table[column], errors="coerce")
        _require(table, table[column].abs() < np.inf, path, f"the {what} is not a number")
    _require(table, (table["start"] % 1 == 0) & (table["end"] % 1 == 0), path, "the position is not whole")
    _require(table, table["strand"].isin(["+", "-"]), path, "the strand is neither + nor -")
    _require(table, table["kind"].notna(), path, "the kind is neither donor nor acceptor")
    spans = (table["kind"] == INTRON) | (table["end"] - table["start"] == 2)
    _require(table, spans, path, "a site must span the two bases of its dinucleotide")
    types = {"start": np.int64, "end": np.int64, "kind": np.int8, "probability": np.float64}
    return Predictions(table.astype(types), transcripts)


def _parse(handle: TextFile, path: PathLike, reference: Reference, progress: Progress) -> Predictions:
    """Nothing is read twice, so the file may be a pipe."""
    header: list[tuple[int, str]] = []

    def until_header() -> Iterator[tuple[int, str]]:
        for number, line in enumerate(handle, 1):
            if "offset" in line.lower() and set(sites.HEADER) <= set(split_row(line.lower())):
                header.append((number, line))
                return
            yield number, line

    listing = list_introns(until_header(), path, reference, None, progress)
    if header and listing:
        raise SpliceZooError(f"{path}, line {header[0][0]}: a table of sites starts below rows of another format")
    if header:
        [(number, line)] = header
        separator = re.findall(r"[\t,;]|$", line)[0] or r"\s+"
        return Predictions(_read_sites(handle, path, number, split_row(line.lower()), separator))
    if not listing:
        raise SpliceZooError(
            f"{path}: no predictions found; expected GFF3, GTF, BED, a table of introns, "
            f"or one headed {' '.join(sites.HEADER)}"
        )
    return Predictions(_table_of(listing, path, reference, progress), [entry.transcript for entry in listing.entries])


def _read_sites(handle: TextFile, path: PathLike, header_line: int, names: list[str], separator: str) -> pd.DataFrame:
    try:
        table = pd.read_csv(
            cast(IO[str], handle),
            sep=separator,
            names=names,
            index_col=False,
            usecols=range(len(names)),
            dtype=dict.fromkeys(("seqid", "strand", "kind"), str),
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        ).dropna(how="all")
    except ValueError as error:
        raise SpliceZooError(f"{path}: {' '.join(str(error).split())}") from error
    for column in ("seqid", "strand", "kind"):
        table[column] = table[column].astype("category").map(str.strip, na_action="ignore")
    table["line"] = table.index + header_line + 1
    table["kind"] = table["kind"].map(lambda name: {"donor": DONOR, "acceptor": ACCEPTOR}.get(str(name).lower()))
    table["kind"] = table["kind"].astype(float)
    right_end = (table["kind"] == DONOR) == (table["strand"] == "-")
    table["start"] = pd.to_numeric(table["offset"], errors="coerce") - 2 * right_end
    return table.assign(end=table["start"] + 2)[COLUMNS]


def _table_of(listing: Listing, path: PathLike, reference: Reference, progress: Progress) -> pd.DataFrame:
    """Only the scores of sites are judged, so every intron gets 1."""
    rows: list[tuple[object, ...]] = []
    if listing.introns:
        placed = placed_introns(listing, path, reference, progress)
        present = {row.seqid for row, _ in placed}
        for row in listing.introns:
            if row.seqid not in present:
                raise SpliceZooError(f"{path}, line {row.line}: the genome has no {row.seqid}:{row.start}-{row.end}")
        # An intron with neither a strand nor a motif still counts as a call.
        rows = [(row.line, row.seqid, i.start, i.end, i.strand.replace(".", "+"), INTRON, 1) for row, i in placed]
    table = pd.DataFrame(listing.sites, columns=COLUMNS)
    scores = pd.to_numeric(table["probability"].replace(".", "1000" if listing.layout else "1"), errors="coerce")
    table["probability"] = scores / 1000 if listing.layout and (scores % 1 == 0).all() else scores
    parts = [part for part in (table, pd.DataFrame(rows, columns=COLUMNS)) if len(part)]
    return pd.concat(parts, ignore_index=True) if parts else table


def _require(table: pd.DataFrame, valid: pd.Series[bool], path: PathLike, problem: str) -> None:
    if not valid.all():
        raise SpliceZooError(f"{path}, line {table['line'][~valid].iloc[0]}: {problem}")
