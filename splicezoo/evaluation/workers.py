"""Worker processes that each train on one core, which suits small networks better than sharing each step."""

import os
import signal
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Self

from loky import ProcessPoolExecutor

from splicezoo.datasets.dataset import Dataset
from splicezoo.evaluation.folds import FoldResult, run_folds
from splicezoo.zoo.engine import Hardware, start_keras
from splicezoo.zoo.registry import discover
from splicezoo.zoo.scoring import Design

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_dataset: Dataset


class Workers:
    def __init__(self, count: int, dataset: Dataset, hardware: Hardware) -> None:
        single = Hardware(1, hardware.device)
        self._pool = ProcessPoolExecutor(count, initializer=_start, initargs=(dataset, single), env=_ONE_THREAD)

    def submit(self, design: Design, folds: Sequence[int], epochs: int, seed: int) -> Future[list[FoldResult]]:
        # A family travels by name, so that plugins need not be picklable.
        task = (design.family.name, dict(design.options), design.trained_window, folds, epochs, seed)
        future: Future[list[FoldResult]] = self._pool.submit(_run, *task)
        return future

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.shutdown(kill_workers=True)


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
