"""Worker processes that each train on one core, which suits small networks better than sharing each step."""

import os
import signal
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, Self

from loky import BrokenProcessPool, ProcessPoolExecutor

from splicezoo.datasets.dataset import Dataset
from splicezoo.errors import SpliceZooError
from splicezoo.evaluation.folds import FoldResult, run_folds
from splicezoo.zoo.engine import Hardware, start_keras
from splicezoo.zoo.registry import discover
from splicezoo.zoo.scoring import Design

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_dataset: Dataset


class Workers:
    """Each worker is a pool of its own, so that a family that kills its process fails alone."""

    def __init__(self, count: int, dataset: Dataset, hardware: Hardware) -> None:
        arguments = (dataset, Hardware(1, hardware.device))
        self._new_process = partial(ProcessPoolExecutor, 1, initializer=_start, initargs=arguments, env=_ONE_THREAD)
        self._drivers = ThreadPoolExecutor(count)
        self._processes: dict[int, Any] = {}

    def submit(self, design: Design, folds: Sequence[int], epochs: int, seed: int) -> Future[list[FoldResult]]:
        # A family travels by name, so that plugins need not be picklable.
        task = (design.family.name, dict(design.options), design.trained_window, folds, epochs, seed)
        return self._drivers.submit(self._drive, task)

    def _drive(self, task: tuple[Any, ...]) -> list[FoldResult]:
        driver = threading.get_ident()
        if driver not in self._processes:
            self._processes[driver] = self._new_process()
        try:
            return list(self._processes[driver].submit(_run, *task).result())
        except BrokenProcessPool as error:
            del self._processes[driver]
            raise SpliceZooError("its worker process died; it may have run out of memory") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._drivers.shutdown(wait=False, cancel_futures=True)
        for process in list(self._processes.values()):
            process.shutdown(kill_workers=True)


def _start(dataset: Dataset, hardware: Hardware) -> None:
    global _dataset
    _dataset = dataset
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    os.dup2(2, 1)  # whatever a plugin prints stays out of the results
    start_keras(hardware)


def _run(
    family: str, options: dict[str, float], window: int | None, folds: Sequence[int], epochs: int, seed: int
) -> list[FoldResult]:
    return run_folds(Design(discover().family(family), options, window), _dataset, folds, epochs, seed)
