"""BED6: 0-based and half-open, named by kind, with the probability in thousandths."""

from collections.abc import Iterable
from typing import IO

from splicezoo.genome.features import KIND_NAMES, Features


def write(batches: Iterable[Features], out: IO[str]) -> None:
    for batch in batches:
        lines = [
            f"{batch.contigs[contig]}\t{start}\t{start + length}\t{KIND_NAMES[kind]}\t"
            f"{round(1000 * probability)}\t{'+-'[minus]}\n"
            for contig, start, length, minus, kind, probability, _, _ in batch.rows.tolist()
        ]
        out.write("".join(lines))
