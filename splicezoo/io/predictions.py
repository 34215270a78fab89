"""Reading predicted sites and introns: ours in any format, or another tool's."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import IO, NamedTuple, cast

import numpy as np
import pandas as pd

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike, TextFile, read_text
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.features import INTRON, KIND_NAMES
from splicezoo.genome.transcripts import Transcript
from splicezoo.io import gff3, sites
from splicezoo.io.annotation import transcripts_of
from splicezoo.io.gff import is_gff_row, parse_rows
from splicezoo.io.regions import split_row

COLUMNS = ["line", "seqid", "start", "end", "strand", "kind", "probability"]
_KINDS = {name: kind for kind, name in KIND_NAMES.items()}
_GFF_KINDS = {name: kind for kind, name in gff3.TYPES.items()}


class Predictions(NamedTuple):
    table: pd.DataFrame
    """Of `COLUMNS`. Spans are as in BED, and a site spans its dinucleotide."""
    transcripts: Sequence[Transcript] = ()


def read_predictions(path: PathLike) -> Predictions:
    with read_text(path) as handle:
        table, transcripts = _parse(handle, path)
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


def _parse(handle: TextFile, path: PathLike) -> Predictions:
    """The first line that fits a format decides. Nothing is read twice, so the file may be a pipe."""
    lines = enumerate(handle, 1)
    for number, line in lines:
        fields = [field.lower() for field in split_row(line)]
        if set(sites.HEADER) <= set(fields):
            return Predictions(_read_sites(handle, path, number, fields, re.findall(r"[\t,;]|$", line)[0] or r"\s+"))
        if line.startswith("##gff") or is_gff_row(fields):
            return _read_gff(chain([(number, line)], lines), path)
        if len(fields) >= 3 and fields[1].isdecimal() and fields[2].isdecimal():
            table = pd.DataFrame(_bed_rows(chain([(number, line)], lines), path), columns=COLUMNS)
            scores = pd.to_numeric(table["probability"], errors="coerce")
            return Predictions(table.assign(probability=scores / 1000 if (scores % 1 == 0).all() else scores))
    raise SpliceZooError(f"{path}: no predictions found; expected GFF3, BED or a table headed {' '.join(sites.HEADER)}")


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


def _read_gff(lines: Iterable[tuple[int, str]], path: PathLike) -> Predictions:
    """A gene finder's file may have no intron rows; its transcripts' gaps stand in."""
    found: list[tuple[object, ...]] = []
    others = []
    for row in parse_rows(lines, path):
        if row.type in _GFF_KINDS:
            score = 1 if row.score == "." else row.score
            found.append((row.line, row.seqid, row.start, row.end, row.strand, _GFF_KINDS[row.type], score))
        else:
            others.append(row)
    has_parts = any(row.type in ("exon", "cds") for row in others)
    transcripts = transcripts_of(others, path) if has_parts or (others and not found) else []
    for transcript in () if found else transcripts:
        spans = [span for span, left_out in transcript.gaps() if not left_out]
        found += [(transcript.line, transcript.seqid, *span, transcript.strand, INTRON, 1) for span in spans]
    return Predictions(pd.DataFrame(found, columns=COLUMNS), transcripts)


def _bed_rows(lines: Iterable[tuple[int, str]], path: PathLike) -> Iterator[tuple[object, ...]]:
    """A row is an intron unless it is named donor or acceptor."""
    for number, line in lines:
        if not (fields := split_row(line)) or fields[0].startswith("#"):
            continue
        if len(fields) < 6 or (len(fields) >= 12 and fields[9] != "1"):
            raise SpliceZooError(f"{path}, line {number}: expected BED6, one intron or site a row")
        seqid, start, end, name, score, strand = fields[:6]
        yield number, seqid, start, end, strand, _KINDS.get(name.lower(), INTRON), 1000 if score == "." else score


def _require(table: pd.DataFrame, sound: "pd.Series[bool]", path: PathLike, problem: str) -> None:
    if not sound.all():
        raise SpliceZooError(f"{path}, line {table['line'][~sound].iloc[0]}: {problem}")
