"""Introns for STAR's --sjdbFileChrStartEnd: the first and the last base of each, counted from 1."""

from splicezoo.files import PathLike, write_text
from splicezoo.genome.candidates import INTRON
from splicezoo.genome.features import FeatureStream


def write(features: FeatureStream, path: PathLike) -> None:
    with write_text(path) as out:
        for batch in features:
            introns = batch.rows[batch.rows["kind"] == INTRON][["contig", "start", "length", "minus"]].tolist()
            out.writelines(
                f"{batch.contigs[contig]}\t{start + 1}\t{start + length}\t{'+-'[minus]}\n"
                for contig, start, length, minus in introns
            )
