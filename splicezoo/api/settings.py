"""The keywords that every long function takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypedDict

from splicezoo.errors import SpliceZooError
from splicezoo.progress import SILENT, Progress, Reporter
from splicezoo.zoo.engine import Device, Hardware, usable_cores


class Running(TypedDict, total=False):
    threads: int
    device: Device
    scheduler: str | None
    progress: bool | Progress
    """True shows notes and progress on standard error."""


@contextmanager
def running(keywords: Running) -> Iterator[tuple[Hardware, Progress]]:
    if unknown := keywords.keys() - Running.__annotations__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    hardware = Hardware(
        keywords.get("threads", usable_cores()), keywords.get("device", "auto"), keywords.get("scheduler")
    )
    if hardware.threads < 1 or hardware.device not in ("auto", "cpu", "gpu"):
        raise SpliceZooError("threads must be 1 or more, and device one of auto, cpu and gpu")
    progress = keywords.get("progress")
    if progress is True:
        with Reporter() as reporter:
            yield hardware, reporter
    else:
        yield hardware, progress or SILENT
