"""Finding a genome's sites and introns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from splicezoo.genome.bases import Flags
from splicezoo.genome.candidates import CANDIDATES_PER_SITE
from splicezoo.genome.features import FEATURE, FeatureRows, Features
from splicezoo.genome.orfs import find_orfs
from splicezoo.prediction.decode import decode
from splicezoo.prediction.lattice import ceiling_outside_events, logit_floors
from splicezoo.prediction.pack import Pack
from splicezoo.prediction.pieces import Strand
from splicezoo.prediction.scan import Scanner
from splicezoo.prediction.selection import select
from splicezoo.prediction.settings import Settings
from splicezoo.prediction.sweep import Sweep
from splicezoo.zoo.model import Model

_ROWS_AT_ONCE = 200_000


class Prediction:
    """Iterate over it for the features, in the genome's order. `counts` grows as they come."""

    def __init__(self, sweep: Sweep, settings: Settings) -> None:
        self.counts: Counter[str] = Counter()
        self._kept: list[Features] | None = None
        self.lengths = sweep.genome.lengths
        self._sweep, self._settings = sweep, settings

    @property
    def site_rate(self) -> float:
        """With one more site at the usual rate, so that a short sequence without genes does not give zero."""
        return (self.counts["millisites"] / 1000 + 1) / (self.counts["candidates"] + CANDIDATES_PER_SITE)

    def rows(self) -> FeatureRows:
        """All at once. They are kept, so iterating afterwards scans nothing."""
        self._kept = list(self)
        return np.concatenate([np.empty(0, FEATURE), *(batch.rows for batch in self._kept)])

    def __iter__(self) -> Iterator[Features]:
        return self._scan() if self._kept is None else iter(self._kept)

    def _scan(self) -> Iterator[Features]:
        for strands in self._sweep.run(partial(_predict, self._settings)):
            rows = np.concatenate([part for parts, _ in strands for part in parts])
            for _, counts in strands:
                self.counts.update(counts)
            strands.clear()
            order = np.argsort(rows["contig"].astype(np.int64) << 36 | rows["start"], kind="stable")
            for first in range(0, len(rows), _ROWS_AT_ONCE):
                yield Features(self._sweep.names, rows[order[first : first + _ROWS_AT_ONCE]])


def _predict(
    settings: Settings, strand: Strand, model: Model, scanner: Scanner
) -> tuple[list[FeatureRows], Counter[str]]:
    calibration = model.card.calibration
    if settings.min_score > ceiling_outside_events(calibration):
        scanner = replace(scanner, floors=logit_floors(calibration))
    scan = scanner.scan(strand.pack, _in_orfs(strand.pack, model) if settings.orf_candidates else None)
    decoded = decode(scan, calibration, scanner.executor)
    selected, expected = (
        select(decoded, strand.wanted, settings),
        sum(s.probabilities.sum() for s in decoded.sites.values()),
    )
    selected.counts.update(candidates=scan.scored, millisites=round(1000 * expected))
    return strand.place(selected), selected.counts


def _in_orfs(pack: Pack, model: Model) -> Flags:
    orfs = model.design.family.orfs or find_orfs
    allowed = np.zeros(len(pack.bases), np.bool_)
    for at, length in zip(pack.starts, pack.lengths, strict=True):
        for start, end in orfs(pack.bases[at : at + length]) + at:
            allowed[start : end - 1] = True
    return allowed
