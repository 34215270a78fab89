"""NCBI's genetic codes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from splicezoo.errors import SpliceZooError
from splicezoo.genome.bases import Bases, encode


@dataclass(frozen=True)
class GeneticCode:
    stops: tuple[str, ...]
    residues: bytes
    """Indexed by 25, 5 and 1 times the base codes of a codon."""

    @classmethod
    def numbered(cls, number: int) -> Self:
        from Bio.Data.CodonTable import unambiguous_dna_by_id

        # In the codes that are left out, a stop codon may also stand for an amino acid.
        tables = {n: t for n, t in unambiguous_dna_by_id.items() if not t.forward_table.keys() & t.stop_codons}
        if number not in tables:
            raise SpliceZooError(f"genetic code {number} is not supported; there are {', '.join(map(str, tables))}")
        residues, table = bytearray(b"X" * 256), tables[number]
        for codon, residue in (table.forward_table | dict.fromkeys(table.stop_codons, "*")).items():
            residues[encode(codon) @ np.array([25, 5, 1])] = ord(residue)
        return cls(tuple(table.stop_codons), bytes(residues))

    def translate(self, bases: Bases) -> str:
        """The whole codons. A stop is `*`, and one with an N is `X`."""
        codons = bases[: len(bases) // 3 * 3]
        return (codons[::3] * 25 + codons[1::3] * 5 + codons[2::3]).tobytes().translate(self.residues).decode()
