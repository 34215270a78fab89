"""Taking a model over both strands of a genome, batch by batch: on this machine's threads, or on a cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import lru_cache
from typing import Any, Protocol

from threadpoolctl import threadpool_limits

from splicezoo.errors import SpliceZooError, one_line
from splicezoo.genome.bases import Bases
from splicezoo.genome.genome import Genome
from splicezoo.genome.regions import Regions
from splicezoo.progress import SILENT, Progress
from splicezoo.scan.batches import batches
from splicezoo.scan.layout import Layout, Stretch
from splicezoo.scan.scanner import Scan, Scanner
from splicezoo.zoo.engine import Device, Hardware
from splicezoo.zoo.model import Model
from splicezoo.zoo.received import received_model
from splicezoo.zoo.scoring import Scorer

_BATCHES_ON_CLUSTER = 128


class Task[Result](Protocol):
    """What to make of one strand of a batch. It is pickled for a cluster."""

    def scan(self, layout: Layout, model: Model, scanner: Scanner) -> Scan: ...

    def decode(self, scan: Scan, model: Model) -> Result:
        """This runs on one thread, while the others scan the next layout."""


class Sweep:
    def __init__(
        self,
        genome: Genome,
        model: Model,
        hardware: Hardware,
        regions: Regions | None = None,
        progress: Progress = SILENT,
    ) -> None:
        self.genome, self.model, self.regions, self.names = genome, model, regions, list(genome)
        self._hardware, self.progress = hardware, progress
        self.batches = list(batches(genome.lengths, regions))
        self._runtime = None if hardware.scheduler else model.runtime(hardware, progress=progress)
        self.description = self._runtime.description if self._runtime else f"Dask at {hardware.scheduler}"
        self.bases = sum(genome.lengths.values()) if regions is None else _size(*regions.values())

    def run[Result](self, task: Task[Result], again: list[Stretch] | None = None) -> Iterator[tuple[Result, Result]]:
        """For each batch in the genome's order, the results of its two strands. `again` is one batch in their place."""
        progress, chosen = (SILENT, [again]) if again else (self.progress, self.batches)
        progress.start("Scanning", 2 * _size(stretch.decoded for batch in chosen for stretch in batch))
        if self._runtime is None:
            yield from self._on_cluster(task, chosen, progress)
            return
        with scanning(self._runtime.scorer, self.model, self._hardware.threads, progress) as scanner:

            def start(batch: list[Stretch], forward: list[Bases], minus: bool) -> Future[Result]:
                scan = task.scan(Layout.of(batch, forward, minus), self.model, scanner)
                return scanner.executor.submit(task.decode, scan, self.model)

            for _, (plus, minus) in self._in_flight(chosen, start, 1):
                yield plus.result(), minus.result()

    def _on_cluster[Result](
        self, task: Task[Result], chosen: list[list[Stretch]], progress: Progress
    ) -> Iterator[tuple[Result, Result]]:
        from splicezoo.workers import start_workers  # slow to import

        shared = (self.model.path.read_bytes(), self.model.design.genetic_code, self._hardware.device)
        with closing(start_workers(shared, 1, self._hardware.scheduler, progress)) as workers:
            started = self._in_flight(chosen, lambda *work: workers.submit(_remotely, task, *work), _BATCHES_ON_CLUSTER)
            for batch, (plus, minus) in started:
                try:
                    results = plus.result(), minus.result()
                except Exception as error:
                    raise SpliceZooError(f"the cluster failed: {one_line(error)}") from error
                progress.advance(2 * _size(stretch.decoded for stretch in batch))
                yield results

    def _in_flight[Result](
        self,
        chosen: list[list[Stretch]],
        start: Callable[[list[Stretch], list[Bases], bool], Future[Result]],
        ahead: int,
    ) -> Iterator[tuple[list[Stretch], list[Future[Result]]]]:
        """Hand each batch over once `ahead` more have been started."""
        waiting: deque[tuple[list[Stretch], list[Future[Result]]]] = deque()
        for batch in chosen:
            forward = [self.genome.fetch(self.names[stretch.contig], *stretch.read) for stretch in batch]
            waiting.append((batch, [start(batch, forward, minus) for minus in (False, True)]))
            if len(waiting) > ahead:
                yield waiting.popleft()
        yield from waiting


@contextmanager
def scanning(scorer: Scorer, model: Model, threads: int, progress: Progress = SILENT) -> Iterator[Scanner]:
    pool = ThreadPoolExecutor(threads)
    try:
        with threadpool_limits(1):
            yield Scanner(scorer, model.card.motifs, pool, progress)
    finally:
        pool.shutdown(cancel_futures=True)


def _size(*intervals: Iterable[Any]) -> int:
    return sum(int(end - start) for some in intervals for start, end in some)


def _remotely(
    shared: tuple[bytes, int, Device], task: Task[Any], batch: list[Stretch], forward: list[Bases], minus: bool
) -> Any:
    model, scorer = _received(*shared)
    with scanning(scorer, model, 1) as scanner:
        return task.decode(task.scan(Layout.of(batch, forward, minus), model, scanner), model)


@lru_cache(maxsize=1)
def _received(content: bytes, genetic_code: int, device: Device) -> tuple[Model, Scorer]:
    with received_model(content) as received:
        model = received.with_genetic_code(genetic_code)
        return model, model.runtime(Hardware(1, device)).scorer
