"""BED6: 0-based and half-open, named by kind, with the probability in thousandths."""

from splicezoo.files import PathLike, write_text
from splicezoo.genome.features import KIND_NAMES, FeatureStream


def write(features: FeatureStream, path: PathLike) -> None:
    with write_text(path) as out:
        for batch in features:
            lines = [
                f"{batch.contigs[contig]}\t{start}\t{start + length}\t{KIND_NAMES[kind]}\t"
                f"{round(1000 * probability)}\t{'+-'[minus]}\n"
                for contig, start, length, minus, kind, probability, _, _ in batch.rows.tolist()
            ]
            out.write("".join(lines))
