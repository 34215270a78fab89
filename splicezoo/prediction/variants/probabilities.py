"""The probabilities of the sites around changes, at least what `predict` says of the reference.

Decoding a changed sequence would blame a frameshift on splicing. So only the reference is decoded, and the odds
that a site gains from its gene there stay with it.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from splicezoo.genome.bases import Float64s, Positions, reverse_complement
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.genome import Genome
from splicezoo.prediction.decode import decode
from splicezoo.prediction.lattice import logit_floors
from splicezoo.prediction.pack import Pack
from splicezoo.prediction.scan import Scanner
from splicezoo.prediction.variants.haplotypes import NO_SITE, Question, log_odds_around
from splicezoo.zoo.calibration import Calibration, sigmoid

_TILE, _MARGIN = 4_800, 6_000
_TILES_AT_ONCE = 128
_PLAUSIBLE = -7.0
"""Sites below these log odds gain nothing from their gene, which spares most variants the decoding."""


class _Tile(NamedTuple):
    """Fixed on the contig, so that a variant's scores do not depend on the other variants."""

    seqid: str
    minus: bool
    number: int


class SiteProbabilities:
    def __init__(self, genome: Genome, scanner: Scanner, calibration: Calibration) -> None:
        self._genome, self._scanner, self._calibration = genome, scanner, calibration
        self._decoded: dict[_Tile, list[tuple[Positions, Float64s]]] = {}

    def around(self, questions: Sequence[Question]) -> list[Float64s]:
        """Arranged as by `log_odds_around`."""
        answers = log_odds_around(self._genome, questions, self._scanner, self._calibration)
        needs = [
            [_Tile(q.change.seqid, q.minus, number) for number in range(max(q.first, 0) // _TILE, q.last // _TILE + 1)]
            if answer[0].max() > _PLAUSIBLE
            else []
            for q, answer in zip(questions, answers, strict=True)
        ]
        wanted = dict.fromkeys(tile for tiles in needs for tile in tiles)
        self._decoded = {tile: sites for tile, sites in self._decoded.items() if tile in wanted}
        missing = [tile for tile in wanted if tile not in self._decoded]
        for at in range(0, len(missing), _TILES_AT_ONCE):
            self._decode(missing[at : at + _TILES_AT_ONCE])
        for question, answer, tiles in zip(questions, answers, needs, strict=True):
            for tile in tiles:
                for kind, (offsets, log_odds) in enumerate(self._decoded[tile]):
                    near = (question.first <= offsets) & (offsets <= question.last)
                    columns = offsets[near] - question.first
                    lift = (log_odds[near] - answer[0, kind, columns]).clip(0)
                    lift *= answer[0, kind, columns] > _PLAUSIBLE
                    answer[:, kind, columns] += lift * (answer[:, kind, columns] > NO_SITE / 2)
        return [sigmoid(answer) for answer in answers]

    def _decode(self, tiles: list[_Tile]) -> None:
        grid, spans, strands = self._scanner.scorer.design.geometry.grid, [], []
        for seqid, minus, number in tiles:
            length = self._genome.lengths[seqid]
            start = min(max(number * _TILE - _MARGIN, 0), length) // grid * grid
            end = length - max(length - (number + 1) * _TILE - _MARGIN, 0) // grid * grid
            spans.append((start, end))
            bases = self._genome.fetch(seqid, start, end)
            strands.append(reverse_complement(bases) if minus else bases)
        pack = Pack.of(strands, grid)
        scan = replace(self._scanner, floors=logit_floors(self._calibration)).scan(pack)
        sites = decode(scan, self._calibration, self._scanner.executor).sites
        for tile, (start, end), origin in zip(tiles, spans, pack.starts.tolist(), strict=True):
            self._decoded[tile] = []
            for positions, probabilities in (sites[DONOR], sites[ACCEPTOR]):
                own = slice(*np.searchsorted(positions, [origin, origin + end - start + 1]))
                offsets = end - (positions[own] - origin) if tile.minus else start + positions[own] - origin
                inside, shares = offsets // _TILE == tile.number, probabilities[own].clip(1e-9, 1 - 1e-9)
                self._decoded[tile].append((offsets[inside], np.log(shares / (1 - shares))[inside]))
