"""From a genome to its genes, in order and with their sequences."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Bases, Positions, decode
from splicezoo.genome.genes import Gene
from splicezoo.genome.genetic_code import GeneticCode
from splicezoo.genome.intervals import contain
from splicezoo.genome.orfs import MIN_ORF
from splicezoo.prediction.genes.structures import Structure, find_structures
from splicezoo.prediction.lattice import logit_floors
from splicezoo.prediction.pieces import Strand
from splicezoo.prediction.scan import Scanner
from splicezoo.prediction.settings import check_bounds
from splicezoo.prediction.sweep import Sweep
from splicezoo.zoo.model import Model

MIN_CDS = 30
"""For a model with tracks. Without them, the least is `MIN_ORF`."""
_MAX_SHARED = 0.3
_MOSTLY = 0.5


@dataclass(frozen=True)
class GeneSettings:
    code: GeneticCode
    intron_len: tuple[int, int] | None = None
    skip_masked: bool = False

    def __post_init__(self) -> None:
        check_bounds(self.intron_len)


class _Placed(NamedTuple):
    contig: int
    minus: bool
    exons: Positions
    """On the contig, from 5' to 3'."""
    structure: Structure
    cds: Bases
    protein: str
    wanted: bool
    touches: bool
    """Whether it lies wholly, and whether partly, in the regions to report."""


class GeneFinding:
    """Iterate over it for the genes, in the genome's order. `counts` grows as they come."""

    def __init__(self, sweep: Sweep, settings: GeneSettings) -> None:
        self.counts: Counter[str] = Counter()
        self._sweep, self._settings = sweep, settings

    def __iter__(self) -> Iterator[Gene]:
        shortest, longest = self._settings.intron_len or (0, np.inf)
        number = 0
        for plus, minus in self._sweep.run(partial(_find, self._settings.code)):
            for placed in sorted(
                _without_shadows(plus + minus), key=lambda one: (one.contig, one.exons.min(), one.minus)
            ):
                if not placed.wanted:
                    self.counts.update(crossing=int(placed.touches))
                    continue
                number += 1  # a gene keeps its name whatever the filters
                gene, exons = self._gene(placed, f"g{number}"), placed.structure.exons
                introns = (exons[1:, 0] - exons[:-1, 1]).tolist()
                if not all(shortest <= length <= longest for length in introns):
                    self.counts.update(hidden_by_length=1)
                elif self._settings.skip_masked and gene.masked > _MOSTLY:
                    self.counts.update(hidden_by_mask=1)
                else:
                    self.counts.update(genes=1, exons=len(exons), partial=int(gene.partial), single=int(not introns))
                    yield gene

    def _gene(self, placed: _Placed, name: str) -> Gene:
        seqid, exons = self._sweep.names[placed.contig], list(map(tuple, placed.exons.tolist()))
        _, phase, has_start, has_stop, score = placed.structure
        masked, strand = self._sweep.genome.masked_share(seqid, exons), "+-"[placed.minus]
        return Gene(
            name, seqid, strand, exons, phase, has_start, has_stop, score, masked, decode(placed.cds), placed.protein
        )


def _find(code: GeneticCode, strand: Strand, model: Model, scanner: Scanner) -> list[_Placed]:
    calibration = model.card.calibration
    scan = replace(scanner, floors=logit_floors(calibration)).scan(strand.pack)
    shortest, found = MIN_ORF if scan.evidence is None else MIN_CDS, []
    for structure in find_structures(scan, calibration, code.stops, scanner.executor):
        exons = structure.exons
        cds = np.concatenate([strand.pack.bases[start:end] for start, end in exons.tolist()])[structure.phase :]
        protein = code.translate(cds)
        # The decoder does not follow a codon through an exon of one or two bases.
        sound = protein.find("*") == (len(protein) - 1 if structure.has_stop else -1)
        if len(cds) >= shortest and sound and (protein[0] == "M" or not structure.has_start):
            contigs, places = strand.on_contigs(exons.ravel(), exons[0, 0])
            wanted = bool(contain(strand.wanted, exons[0, 0], exons[-1, 1]))
            touches = np.searchsorted(strand.wanted[:, 1], exons[0, 0], "right") < np.searchsorted(
                strand.wanted[:, 0], exons[-1, 1]
            )
            placed = np.sort(places.reshape(-1, 2), axis=1)
            found.append(
                _Placed(int(contigs), strand.minus, placed, structure, cds, protein.rstrip("*"), wanted, bool(touches))
            )
    return found


def _without_shadows(genes: list[_Placed]) -> list[_Placed]:
    """The strands are decoded apart, and the other strand of a gene often has a long open frame too."""
    reach: Counter[int] = Counter()
    for gene in genes:
        reach[gene.contig] = max(reach[gene.contig], int(gene.exons.max()))
    coding = {contig: np.zeros(end, np.bool_) for contig, end in reach.items()}
    kept = []
    for gene in sorted(genes, key=lambda one: (-len(one.cds) * one.structure.score, one.minus)):
        exons = [coding[gene.contig][start:end] for start, end in gene.exons.tolist()]
        if sum(map(np.count_nonzero, exons)) <= _MAX_SHARED * len(gene.cds):
            kept.append(gene)
            for exon in exons:
                exon.fill(True)
    return kept
