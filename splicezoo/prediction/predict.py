"""Scanning a genome with a model, from FASTA records to sorted features."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from splicezoo.genome.bases import Flags
from splicezoo.genome.candidates import ACCEPTOR, DONOR
from splicezoo.genome.fasta import Genome
from splicezoo.genome.features import FeatureRows, Features
from splicezoo.genome.orfs import find_orfs
from splicezoo.genome.regions import Regions
from splicezoo.prediction.decode import Decoded, decode
from splicezoo.prediction.lattice import ceiling_outside_events, logit_floor
from splicezoo.prediction.pack import Pack
from splicezoo.prediction.pieces import Piece, Strand, batches
from splicezoo.prediction.scan import CHUNK, Scanner
from splicezoo.prediction.selection import select
from splicezoo.prediction.settings import Settings
from splicezoo.progress import SILENT, Progress
from splicezoo.zoo.engine import Hardware
from splicezoo.zoo.model import Model

_ROWS_AT_ONCE = 200_000


class Prediction:
    """Iterate over it for the features, in the genome's order. `counts` grows as they come."""

    def __init__(
        self,
        genome: Genome,
        model: Model,
        settings: Settings,
        hardware: Hardware,
        regions: Regions | None = None,
        progress: Progress = SILENT,
        chunk: int = CHUNK,
    ) -> None:
        self.runtime = model.runtime(hardware)
        self.counts: Counter[str] = Counter()
        self._genome, self._model, self._settings = genome, model, settings
        self._threads, self._progress, self._chunk = hardware.threads, progress, chunk
        self._names = list(genome)
        self._grid = model.design.geometry.grid
        self._batches = list(batches(genome, regions, self._grid))

    def __iter__(self) -> Iterator[Features]:
        card = self._model.card
        floors = {kind: logit_floor(card.calibration, kind) for kind in (DONOR, ACCEPTOR)}
        keep_all = self._settings.min_score <= ceiling_outside_events(card.calibration)
        total = sum(piece.end - piece.start for batch in self._batches for piece in batch)
        self._progress.start("Scanning", 2 * total)
        pool = ThreadPoolExecutor(self._threads)
        scanner = Scanner(self.runtime.scorer, card.motifs, pool, None if keep_all else floors, self._chunk)
        try:
            with threadpool_limits(1):
                for batch in self._batches:
                    yield from self._in_order(self._predict(batch, scanner))
        finally:
            pool.shutdown(cancel_futures=True)

    def _predict(self, pieces: list[Piece], scanner: Scanner) -> FeatureRows:
        parts = []
        for strand in self._strands(pieces, scanner):
            selected = select(self._decode(strand.pack, scanner), strand.wanted, self._settings)
            parts += strand.place(selected)
            self.counts.update(selected.counts)
        self.counts.update(bases=sum(end - start for piece in pieces for start, end in piece.wanted))
        return np.concatenate(parts)

    def _strands(self, pieces: list[Piece], scanner: Scanner) -> list[Strand]:
        forward = [self._genome.fetch(self._names[contig], start, end) for contig, start, end, _ in pieces]
        return list(scanner.executor.map(partial(Strand.of, pieces, forward, self._grid), (False, True)))

    def _decode(self, pack: Pack, scanner: Scanner) -> Decoded:
        scan = scanner.scan(pack, self._allowed(pack), self._progress)
        return decode(scan, self._model.card.calibration, scanner.executor)

    def _allowed(self, pack: Pack) -> Flags | None:
        if not self._settings.orf_candidates:
            return None
        orfs = self._model.design.family.orfs or find_orfs
        allowed = np.zeros(len(pack.bases), np.bool_)
        for at, length in zip(pack.starts, pack.lengths, strict=True):
            for start, end in orfs(pack.bases[at : at + length]) + at:
                allowed[start : end - 1] = True
        return allowed

    def _in_order(self, rows: FeatureRows) -> Iterator[Features]:
        order = np.argsort(rows["contig"].astype(np.int64) << 36 | rows["start"], kind="stable")
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            yield Features(self._names, rows[order[first : first + _ROWS_AT_ONCE]])
