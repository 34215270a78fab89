"""GFF3: 1-based and inclusive, with the probability in the score column."""

from collections.abc import Iterable
from functools import lru_cache
from typing import IO
from urllib.parse import quote

from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.features import INTRON, Features

TYPES = {DONOR: "five_prime_cis_splice_site", ACCEPTOR: "three_prime_cis_splice_site", INTRON: "intron"}


def write(batches: Iterable[Features], out: IO[str]) -> None:
    out.write("##gff-version 3\n")
    for batch in batches:
        lines = []
        for contig, start, length, minus, kind, probability, gc_donor, alternative in batch.rows.tolist():
            attributes = "motif=AG" if kind == ACCEPTOR else "motif=GC" if gc_donor else "motif=GT"
            if kind == INTRON:
                attributes += f"-AG;length={length}{';alternative=true' * alternative}"
            lines.append(
                f"{_escaped(batch.contigs[contig])}\tsplicezoo\t{TYPES[kind]}\t{start + 1}\t{start + length}\t"
                f"{probability:.5g}\t{'+-'[minus]}\t.\t{attributes}\n"
            )
        out.write("".join(lines))


@lru_cache(maxsize=1)
def _escaped(seqid: str) -> str:
    return quote(seqid, safe=":^*$@!+?|").replace("~", "%7E")
