"""Running independent tasks in other processes: on this machine, or on a Dask cluster."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Protocol

from splicezoo.errors import SpliceZooError
from splicezoo.progress import Progress
from splicezoo.workers.local import LocalWorkers


class Workers(Protocol):
    description: str

    def submit[Result](self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """Call `function(shared, *arguments)` on a worker."""

    def close(self) -> None:
        """Drop the tasks that are left."""


def start_workers(shared: object, count: int, scheduler: str | None, progress: Progress) -> Workers:
    """`shared` is sent to each worker once. `count` is the number of local ones."""
    if scheduler is None:
        return LocalWorkers(shared, count)
    try:
        from splicezoo.workers.cluster import ClusterWorkers
    except ImportError as error:
        raise SpliceZooError("--scheduler needs Dask: install splicezoo with its `dask` extra") from error
    return ClusterWorkers(shared, scheduler, progress)
