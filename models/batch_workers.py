"""Making batches in several processes, as one core cannot keep a GPU busy. It needs Linux, for `fork`."""

import gc
import mmap
import multiprocessing
import pickle
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import replace
from itertools import chain, count, islice, pairwise
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from splicezoo.training.fit import Schedule
from splicezoo.training.step import Batch
from splicezoo.zoo.engine import keras_has_gpu
from splicezoo.zoo.family import Arrays
from splicezoo.zoo.gpu import backend_name
from splicezoo.zoo.scoring import Scorer

_MESSAGE_BYTES = 256 << 20


class _Channel:
    """One end of a pipe whose arrays travel through shared memory, where they stay until they have been read."""

    def __init__(self, pipe: Connection, outbox: mmap.mmap, inbox: mmap.mmap, copy: Callable[[Any], Any]) -> None:
        self._pipe, self._outbox, self._inbox, self._copy = pipe, memoryview(outbox), memoryview(inbox), copy
        self._unread = False

    def send(self, message: object) -> None:
        self._wait_until_read()
        ends = [0]

        def place(buffer: pickle.PickleBuffer) -> None:
            ends.append(ends[-1] + buffer.raw().nbytes)
            self._outbox[ends[-2] : ends[-1]] = buffer.raw()

        self._pipe.send((pickle.dumps(message, buffer_callback=place, protocol=5), ends))
        self._unread = True

    def receive(self) -> Any:
        self._wait_until_read()
        pickled, ends = self._pipe.recv()
        message = self._copy(pickle.loads(pickled, buffers=[self._inbox[start:end] for start, end in pairwise(ends)]))
        self._pipe.send("read")
        return message

    def _wait_until_read(self) -> None:
        if self._unread:
            self._pipe.recv()
        self._unread = False


def in_workers(workers: int, steps: int, schedule: Schedule, scorer: Scorer) -> Schedule:
    """The same kinds of batch, in epochs of `steps`. The workers' scores come from `scorer`, in this process."""
    forking, channels = multiprocessing.get_context("fork"), []
    copy = _copy_to_gpu if backend_name() == "JAX" and keras_has_gpu() else deepcopy
    gc.freeze()  # or a worker might free an array on the GPU, which it cannot reach
    for _ in range(workers):
        (near, far), (out, back) = forking.Pipe(), (mmap.mmap(-1, _MESSAGE_BYTES) for _ in range(2))
        forking.Process(target=_serve, args=(_Channel(far, back, out, deepcopy), schedule, scorer), daemon=True).start()
        far.close()
        channels.append(_Channel(near, out, back, copy))

    def fetch(channel: _Channel) -> Batch:
        while not isinstance(message := channel.receive(), Batch):
            channel.send(scorer.run(message))
        return message

    def epoch(rng: np.random.Generator, structured: Scorer | None = None) -> Iterator[Batch]:
        for first, channel in enumerate(channels):
            channel.send((rng.integers(2**63), len(range(first, steps, workers)), bool(structured)))
        with ThreadPoolExecutor(workers) as pool:
            jobs = (pool.submit(fetch, channels[step % workers]) for step in range(steps))
            waiting = deque(islice(jobs, workers))
            while waiting:
                batch = waiting.popleft().result()
                waiting.extend(islice(jobs, 1))  # it is for the same worker, so it could not start sooner
                yield batch

    return Schedule(steps, epoch, schedule.check, epoch if schedule.structure_epoch else None)


def _serve(channel: _Channel, schedule: Schedule, scorer: Scorer) -> None:
    def run(inputs: Arrays) -> Any:
        channel.send(_contiguous(inputs))
        return channel.receive()

    def epoch(rng: np.random.Generator, structured: bool) -> Iterator[Batch]:
        if structured and schedule.structure_epoch:
            return schedule.structure_epoch(rng, replace(scorer, run=run))
        return schedule.epoch(rng)

    while True:
        seed, steps, structured = channel.receive()
        rng = np.random.default_rng(seed)
        for batch in islice(chain.from_iterable(epoch(rng, structured) for _ in count()), steps):
            channel.send(Batch(*map(_contiguous, batch)))


def _contiguous(arrays: Arrays) -> Arrays:
    """Others would be pickled into the pipe itself."""
    return list(map(np.ascontiguousarray, arrays))


def _copy_to_gpu(message: Any) -> Any:
    import jax

    return jax.block_until_ready(jax.device_put(message))
