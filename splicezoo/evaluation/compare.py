"""Scoring predictions against an annotation."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, pairwise
from statistics import fmean
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.genome.annotated import AnnotatedGenome
from splicezoo.genome.bases import Bases, Flags, Float64s, N, Positions, encode, reverse_complement
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.features import INTRON, KIND_NAMES
from splicezoo.genome.intervals import as_intervals, contain
from splicezoo.genome.names import match_names
from splicezoo.genome.regions import Regions, all_but
from splicezoo.genome.transcripts import Span
from splicezoo.io.annotated import transcripts_by_contig
from splicezoo.io.predictions import read_predictions
from splicezoo.metrics import agreement, ranking
from splicezoo.progress import SILENT, Progress

RANKED_MOTIFS = {DONOR: "GT", ACCEPTOR: "AG"}
CALIBRATION_EDGES = (0.0, 0.01, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 1.0)

_Chain: TypeAlias = tuple[bool, tuple[Span, ...]]
"""An intron, an exon or a whole coding sequence: whether it is on the minus strand, and its spans."""


class _Line(NamedTuple):
    """The contigs end to end with an N between them, so that one number places any base."""

    bases: Bases
    origins: dict[str, int]
    regions: Positions


def compare_with(
    predictions: PathLike,
    genome: AnnotatedGenome,
    regions: Regions | None = None,
    progress: Progress = SILENT,
) -> dict[str, Any]:
    """`sites` and `calibration` are None if the file has no sites, and `introns` if it has sites alone.

    `exons` and `genes`, which counts whole coding sequences, need CDS rows in both files.
    """
    line = _lay_out(genome, regions or all_but({}, genome.lengths))
    table, transcripts = read_predictions(predictions)
    predicted = _place(table, genome, line, predictions, progress)
    annotated = pd.DataFrame(
        [
            (origin + start, origin + end, strand == "-")
            for name, origin in line.origins.items()
            for start, end, strand in genome.introns(name)
        ],
        columns=["start", "end", "minus"],
    ).astype({"start": np.int64, "end": np.int64, "minus": bool})
    has_cds = any(transcript.cds for transcript in transcripts)
    if not _inside(annotated, line).any() and not has_cds:
        raise SpliceZooError("the regions hold no annotated intron to compare with")
    predicted = predicted[_inside(predicted, line)]
    is_intron = predicted["kind"] == INTRON
    report: dict[str, Any] = dict.fromkeys(("sites", "calibration", "introns", "exons", "genes"))
    if not is_intron.all():
        report["sites"], report["calibration"] = _sites(predicted, annotated, line, predictions)
    if is_intron.any() or predicted.empty:
        report["introns"] = _matches(_chains(predicted[is_intron]), _chains(annotated[_inside(annotated, line)]))
    if has_cds:
        placed = transcripts_by_contig(transcripts, genome.lengths, predictions, SILENT)
        found = _coding(replace(genome, transcripts=placed), line)
        if (true := _coding(genome, line))["exons"]:
            report |= {level: _matches(found[level], true[level]) for level in true}
    return report


def _lay_out(genome: AnnotatedGenome, regions: Regions) -> _Line:
    starts = np.cumsum([0, *(length + 1 for length in genome.lengths.values())]).tolist()
    origins = dict(zip(genome.contigs, starts, strict=False))
    spacer = np.array([N], np.uint8)
    bases = np.concatenate([part for contig in genome.contigs.values() for part in (contig, spacer)])
    return _Line(
        bases,
        origins,
        np.concatenate([regions[name] + at for name, at in origins.items() if name in regions]),
    )


def _place(
    table: pd.DataFrame, genome: AnnotatedGenome, line: _Line, path: PathLike, progress: Progress
) -> pd.DataFrame:
    """Move the rows onto the line. Of several rows for one feature, the highest score counts."""
    codes, seqids = pd.factorize(table["seqid"], use_na_sentinel=False)
    names = [str(seqid) for seqid in seqids]
    matched = match_names(names, genome.contigs, path, progress) if names else {}
    origins = np.array([line.origins.get(matched.get(name, ""), -1) for name in names], np.int64)[codes]
    lengths = np.array([len(genome.contigs.get(matched.get(name, ""), ())) for name in names], np.int64)[codes]
    astray = (table["start"] < 0) | (table["end"] > lengths)
    if astray.any():
        row = table[astray].iloc[0]
        raise SpliceZooError(
            f"{path}, line {row['line']}: the genome has no {row['seqid']}:{row['start']}-{row['end']}"
        )
    table = table.assign(start=table["start"] + origins, end=table["end"] + origins, minus=table["strand"] == "-")
    return table.groupby(["kind", "minus", "start", "end"], as_index=False, sort=False)[["probability"]].max()


def _inside(table: pd.DataFrame, line: _Line) -> Flags:
    return contain(line.regions, table["start"].to_numpy(), table["end"].to_numpy())


def _sites(
    predicted: pd.DataFrame, annotated: pd.DataFrame, line: _Line, path: PathLike
) -> tuple[dict[str, Any], list[dict[str, float]]]:
    report: dict[str, Any] = {}
    judged = []
    for kind, motif in RANKED_MOTIFS.items():
        rows = predicted[predicted["kind"] == kind]
        keys, scores = 2 * rows["start"].to_numpy() + rows["minus"].to_numpy(), rows["probability"].to_numpy()
        true = np.unique(_site_keys(annotated, kind))
        true = true[contain(line.regions, true // 2, true // 2 + 2)]
        candidates = np.sort(np.concatenate(list(_candidate_keys(line, motif))), kind="stable")
        is_true, is_candidate = _among(keys, true), _among(keys, candidates)
        if len(keys) >= 20 and is_candidate.mean() < 0.25:
            raise SpliceZooError(
                f"{path}: only {is_candidate.sum()} of {len(keys)} {KIND_NAMES[kind]}s lie at {motif}; "
                "are the coordinates shifted, or for another assembly?"
            )
        unscored_true = int(_among(true, candidates).sum() - (is_true & is_candidate).sum())
        unscored_false = len(candidates) - int(is_candidate.sum()) - unscored_true
        ap = top_k = None
        if unscored_true or is_true[is_candidate].any():
            ap, top_k = ranking(is_true[is_candidate], scores[is_candidate], unscored_true, unscored_false)
        report[KIND_NAMES[kind]] = {
            "ap": ap,
            "top_k": top_k,
            "candidates": len(candidates),
            "predicted": len(keys),
            "summed_probability": float(scores.sum()),
            "annotated": len(true),
        }
        judged.append((scores, is_true))
    ranked = [part for part in report.values() if part["ap"] is not None]
    means = {measure: fmean(part[measure] for part in ranked) if ranked else None for measure in ("ap", "top_k")}
    return means | report, list(_calibration(*map(np.concatenate, zip(*judged, strict=True))))


def _among(keys: Positions, ordered: Positions) -> Flags:
    """`np.isin` would sort the millions of candidates again."""
    return np.asarray(np.append(ordered, -1)[np.searchsorted(ordered, keys)] == keys)


def _site_keys(introns: pd.DataFrame, kind: int) -> Positions:
    """Twice the start of the dinucleotide, plus one on the minus strand."""
    minus = introns["minus"].to_numpy()
    return np.asarray(2 * np.where(minus == (kind == DONOR), introns["end"] - 2, introns["start"]) + minus)


def _candidate_keys(line: _Line, motif: str) -> Iterator[Positions]:
    for minus, (first, second) in enumerate((encode(motif), reverse_complement(encode(motif)))):
        starts = np.flatnonzero((line.bases[:-1] == first) & (line.bases[1:] == second))
        yield 2 * starts[contain(line.regions, starts, starts + 2)] + minus


def _calibration(scores: Float64s, true: Flags) -> Iterator[dict[str, float]]:
    if scores.min() < 0 or scores.max() > 1:
        return  # another tool's scores rank sites, but are no probabilities
    bins = np.digitize(scores, CALIBRATION_EDGES[1:-1])
    for index, (low, high) in enumerate(pairwise(CALIBRATION_EDGES)):
        if (rows := bins == index).any():
            yield {
                "low": low,
                "high": high,
                "sites": int(rows.sum()),
                "mean_score": float(scores[rows].mean()),
                "share_annotated": float(true[rows].mean()),
            }


def _chains(introns: pd.DataFrame) -> set[_Chain]:
    return {
        (minus, ((start, end),)) for minus, start, end in introns[["minus", "start", "end"]].itertuples(index=False)
    }


def _coding(genome: AnnotatedGenome, line: _Line) -> dict[str, set[_Chain]]:
    genes = [
        (strand == "-", tuple((origin + start, origin + end) for start, end in exons))
        for name, origin in line.origins.items()
        for strand, exons in genome.coding_exons(name)
    ]
    levels: dict[str, list[_Chain]] = {
        "exons": [(minus, (exon,)) for minus, exons in genes for exon in exons],
        "genes": genes,
    }
    return {
        level: set(compress(chains, contain(line.regions, *as_intervals([(s[0][0], s[-1][1]) for _, s in chains]).T)))
        for level, chains in levels.items()
    }


def _matches(predicted: set[_Chain], annotated: set[_Chain]) -> dict[str, Any]:
    report: dict[str, Any] = agreement(len(predicted & annotated), len(predicted), len(annotated))
    for name, chains in (("predicted", predicted), ("annotated", annotated)):
        lengths = [sum(end - start for start, end in spans) for _, spans in chains]
        report |= {name: len(chains), f"{name}_mean_length": fmean(lengths) if lengths else None}
    return report | {"matched": len(predicted & annotated)}
