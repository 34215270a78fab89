"""A table of sites, each placed by the number of forward-strand bases before its junction."""

from collections.abc import Iterable
from typing import IO

from splicezoo.genome.features import INTRON, KIND_NAMES, Features, site_offsets

HEADER = ("seqid", "offset", "strand", "kind", "probability")


def write(batches: Iterable[Features], out: IO[str]) -> None:
    out.write("\t".join(HEADER) + "\n")
    for batch in batches:
        rows = batch.rows[batch.rows["kind"] != INTRON]
        columns = (rows["contig"], site_offsets(rows), rows["minus"], rows["kind"], rows["probability"])
        lines = [
            f"{batch.contigs[contig]}\t{offset}\t{'+-'[minus]}\t{KIND_NAMES[kind]}\t{probability:.5g}\n"
            for contig, offset, minus, kind, probability in zip(*(c.tolist() for c in columns), strict=True)
        ]
        out.write("".join(lines))
