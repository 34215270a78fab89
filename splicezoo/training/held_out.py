"""A scan of sequence that was not trained on, beside the truth, and how a calibrated model does on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from splicezoo.datasets.labels import Coding, Labelled
from splicezoo.genome.bases import Flags, Positions
from splicezoo.genome.genetic_code import GeneticCode
from splicezoo.genome.intervals import are_among
from splicezoo.metrics import agreement, ranking
from splicezoo.scan.evidence import site_evidence
from splicezoo.scan.layout import Layout
from splicezoo.scan.scanner import Scan, Scanner
from splicezoo.tasks.consistent import best_consistent_set
from splicezoo.tasks.probabilities import rate
from splicezoo.tasks.settings import DEFAULT_MIN_SCORE
from splicezoo.zoo.calibration import Calibration


@dataclass(frozen=True)
class HeldOut:
    """The truth is placed in the scan's layout."""

    scan: Scan
    code: GeneticCode
    sites: dict[int, Positions]
    introns: Positions
    genes: list[Coding]
    weight: float

    @classmethod
    def scanned(cls, scanner: Scanner, stretches: Sequence[Labelled], weight: float = 1.0) -> HeldOut:
        layout = Layout.of_sequences([stretch.bases for stretch in stretches])
        placed, code = list(zip(stretches, layout.starts, strict=True)), stretches[0].code
        sites = {kind: np.concatenate([one.sites[kind] + at for one, at in placed]) for kind in stretches[0].sites}
        introns = np.concatenate([one.introns + at for one, at in placed])
        genes = [gene._replace(exons=gene.exons + at) for one, at in placed for gene in one.genes]
        return cls(scanner.with_code(code).scan(layout), code, sites, introns, genes, weight)

    def are_sites(self, kind: int, positions: Positions | None = None) -> Flags:
        positions = self.scan.candidates[kind].positions if positions is None else positions
        return np.isin(positions, self.sites[kind], kind="table")

    def are_introns(self, donors: Positions, acceptors: Positions) -> Flags:
        return are_among(donors, acceptors, self.introns)

    def accuracy(self, calibration: Calibration) -> dict[str, float]:
        rated = rate(site_evidence(self.scan, calibration, self.code), calibration)
        ranked = [ranking(self.are_sites(kind, at), scores) for kind, (at, scores) in rated.sites.items()]
        donors, acceptors, probabilities = rated.introns
        called = best_consistent_set(rated.introns) & (probabilities >= DEFAULT_MIN_SCORE)
        matched = int(self.are_introns(donors[called], acceptors[called]).sum())
        introns = agreement(matched, int(called.sum()), len(self.introns))
        measures = dict(zip(("site_ap", "top_k"), np.mean(ranked, axis=0).tolist(), strict=True))
        measures |= {f"intron_{name}": value for name, value in introns.items()}
        return {name: round(value, 4) for name, value in measures.items()} | {"introns": len(self.introns)}
