"""NCBI's genetic codes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from splicezoo.errors import SpliceZooError
from splicezoo.genome.bases import Bases, N, encode, reverse_complement

STANDARD_CODE, CILIATE_CODE = 1, 6
RESIDUES = "ACDEFGHIKLMNPQRSTVWY*X"
"""A residue's number is its place here. `*` is a stop, and `X` a codon with an unknown base."""
STOP_RESIDUE, UNKNOWN_RESIDUE = RESIDUES.index("*"), RESIDUES.index("X")
_LETTERS = RESIDUES.encode().ljust(256, b"X")
_ALL_UNKNOWN = bytes([UNKNOWN_RESIDUE] * 256)


def codon_numbers(bases: Bases) -> Bases:
    """For each base along the last axis, the number of the codon that starts there: 25, 5 and 1 times its bases."""
    numbers = np.full(bases.shape, 31 * N, np.uint8)
    numbers[..., :-2] = bases[..., :-2] * 25 + bases[..., 1:-1] * 5 + bases[..., 2:]
    return numbers


@dataclass(frozen=True)
class GeneticCode:
    number: int
    stops: tuple[str, ...]
    sense: bytes = field(repr=False)
    antisense: bytes = field(repr=False)
    """By codon number, the residue of that codon and of its reverse complement."""

    @staticmethod
    @cache
    def numbered(number: int) -> GeneticCode:
        from Bio.Data.CodonTable import unambiguous_dna_by_id

        # In the codes that are left out, a stop codon may also stand for an amino acid.
        tables = {n: t for n, t in unambiguous_dna_by_id.items() if not t.forward_table.keys() & t.stop_codons}
        if number not in tables:
            raise SpliceZooError(f"genetic code {number} is not supported; there are {', '.join(map(str, tables))}")
        table, (sense, antisense) = tables[number], np.full((2, 256), UNKNOWN_RESIDUE, np.uint8)
        for codon, letter in (table.forward_table | dict.fromkeys(table.stop_codons, "*")).items():
            sense[codon_numbers(encode(codon))[0]] = RESIDUES.index(letter)
            antisense[codon_numbers(reverse_complement(encode(codon)))[0]] = RESIDUES.index(letter)
        return GeneticCode(int(number), tuple(table.stop_codons), sense.tobytes(), antisense.tobytes())

    def hidden(self) -> GeneticCode:
        """A code under which every codon is unknown, so that a network is shown no reading frames."""
        return replace(self, sense=_ALL_UNKNOWN, antisense=_ALL_UNKNOWN)

    @property
    def is_hidden(self) -> bool:
        return self.sense == _ALL_UNKNOWN

    def translate(self, bases: Bases) -> str:
        """Translate the whole codons."""
        return codon_numbers(bases)[:-2:3].tobytes().translate(self.sense).translate(_LETTERS).decode()


class Translation(NamedTuple):
    """For each base of each row, the number in `RESIDUES` of the codon that starts there, read on either strand."""

    sense: Bases
    antisense: Bases


def translate_frames(rows: Bases, codes: GeneticCode | Sequence[GeneticCode]) -> Translation:
    """Translate all six frames, under one code or under one for each row."""
    if not isinstance(codes, GeneticCode):
        return Translation(*map(np.stack, zip(*map(translate_frames, rows, codes, strict=True), strict=True)))
    codons = codon_numbers(rows).tobytes()
    strands = (np.frombuffer(codons.translate(table), np.uint8) for table in (codes.sense, codes.antisense))
    return Translation(*(strand.reshape(rows.shape) for strand in strands))
