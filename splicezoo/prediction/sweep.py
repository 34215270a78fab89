"""Taking a model over both strands of a genome, batch by batch: on this machine's threads, or on a cluster."""

import tempfile
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from threadpoolctl import threadpool_limits

from splicezoo.errors import SpliceZooError, one_line
from splicezoo.genome.bases import Bases
from splicezoo.genome.genome import Genome
from splicezoo.genome.regions import Regions
from splicezoo.prediction.pieces import Piece, Strand, batches
from splicezoo.prediction.scan import CHUNK, Scanner
from splicezoo.progress import SILENT, Progress
from splicezoo.workers import start_workers
from splicezoo.zoo.engine import Device, Hardware
from splicezoo.zoo.model import Model, load_model
from splicezoo.zoo.scoring import Scorer

Result = TypeVar("Result", covariant=True)
_BASES_IN_FLIGHT = 1_000_000_000


class Job(Protocol[Result]):
    """What to make of one strand of a batch. It is pickled for a cluster."""

    def __call__(self, strand: Strand, model: Model, scanner: Scanner, /) -> Result: ...


class Sweep:
    def __init__(
        self,
        genome: Genome,
        model: Model,
        hardware: Hardware,
        regions: Regions | None = None,
        progress: Progress = SILENT,
        chunk: int = CHUNK,
    ) -> None:
        self.genome, self.model, self.regions, self.names = genome, model, regions, list(genome)
        self._hardware, self.progress, self._chunk = hardware, progress, chunk
        self._batches = list(batches(genome, regions, model.design.geometry.grid))
        self._runtime = None if hardware.scheduler else model.runtime(hardware)
        self.description = self._runtime.description if self._runtime else f"Dask at {hardware.scheduler}"
        self.bases = sum(end - start for batch in self._batches for piece in batch for start, end in piece.wanted)

    def run(self, job: Job[Result]) -> Iterator[list[Result]]:
        """For each batch in the genome's order, the results of its two strands."""
        self.progress.start("Scanning", 2 * sum(map(_size, self._batches)))
        if self._runtime is None:
            yield from self._on_cluster(job)
            return
        with scanning(self._runtime.scorer, self.model, self._hardware.threads, self._chunk, self.progress) as scanner:
            for pieces in self._batches:
                make = partial(Strand.of, pieces, self._fetch(pieces), self.model.design.geometry.grid)
                yield [job(strand, self.model, scanner) for strand in list(scanner.executor.map(make, (False, True)))]

    def _on_cluster(self, job: Job[Result]) -> Iterator[list[Result]]:
        shared = (self.model.path.read_bytes(), self._hardware.device)
        waiting: deque[tuple[int, list[Future[Result]]]] = deque()
        with closing(start_workers(shared, 1, self._hardware.scheduler, self.progress)) as workers:
            for pieces in self._batches:
                task = partial(workers.submit, _remotely, job, pieces, self._fetch(pieces))
                waiting.append((_size(pieces), [task(False), task(True)]))
                while waiting and (pieces is self._batches[-1] or sum(size for size, _ in waiting) > _BASES_IN_FLIGHT):
                    size, futures = waiting.popleft()
                    try:
                        results = [future.result() for future in futures]
                    except Exception as error:
                        raise SpliceZooError(f"the cluster failed: {one_line(error)}") from error
                    self.progress.advance(2 * size)
                    yield results

    def _fetch(self, pieces: list[Piece]) -> list[Bases]:
        return [self.genome.fetch(self.names[contig], start, end) for contig, start, end, _ in pieces]


@contextmanager
def scanning(
    scorer: Scorer, model: Model, threads: int, chunk: int = CHUNK, progress: Progress = SILENT
) -> Iterator[Scanner]:
    pool = ThreadPoolExecutor(threads)
    try:
        with threadpool_limits(1):
            yield Scanner(scorer, model.card.motifs, pool, chunk=chunk, progress=progress)
    finally:
        pool.shutdown(cancel_futures=True)


def _size(pieces: list[Piece]) -> int:
    return sum(piece.end - piece.start for piece in pieces)


def _remotely(
    shared: tuple[bytes, Device], job: Job[Any], pieces: list[Piece], forward: list[Bases], minus: bool
) -> Any:
    model, scorer = _received(*shared)
    with scanning(scorer, model, 1) as scanner:
        return job(Strand.of(pieces, forward, model.design.geometry.grid, minus), model, scanner)


@lru_cache(maxsize=1)
def _received(content: bytes, device: Device) -> tuple[Model, Scorer]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.h5")).write_bytes(content)
        model = load_model(path)
        return model, model.runtime(Hardware(1, device)).scorer
