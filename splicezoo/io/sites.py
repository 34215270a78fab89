"""A table of sites, each placed by the number of forward-strand bases before its junction."""

from splicezoo.files import PathLike, write_text
from splicezoo.genome.candidates import INTRON
from splicezoo.genome.features import KIND_NAMES, FeatureStream, site_offsets

HEADER = ("seqid", "offset", "strand", "kind", "probability")


def write(features: FeatureStream, path: PathLike) -> None:
    with write_text(path) as out:
        out.write("\t".join(HEADER) + "\n")
        for batch in features:
            rows = batch.rows[batch.rows["kind"] != INTRON]
            columns = (rows["contig"], site_offsets(rows), rows["minus"], rows["kind"], rows["probability"])
            lines = [
                f"{batch.contigs[contig]}\t{offset}\t{'+-'[minus]}\t{KIND_NAMES[kind]}\t{probability:.5g}\n"
                for contig, offset, minus, kind, probability in zip(*(c.tolist() for c in columns), strict=True)
            ]
            out.write("".join(lines))
