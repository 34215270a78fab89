"""The keywords that every long function takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypedDict

from splicezoo.progress import SILENT, Progress, Reporter
from splicezoo.zoo.engine import Device, Hardware, usable_cores


class Running(TypedDict, total=False):
    threads: int | None
    """None takes every core that the process may use."""
    device: Device
    scheduler: str | None
    progress: bool | Progress
    """True shows notes and progress on standard error."""


@contextmanager
def running(keywords: Running) -> Iterator[tuple[Hardware, Progress]]:
    threads = keywords.get("threads") or usable_cores()
    hardware = Hardware(threads, keywords.get("device", "auto"), keywords.get("scheduler"))
    progress = keywords.get("progress")
    if progress is True:
        with Reporter() as reporter:
            yield hardware, reporter
    else:
        yield hardware, progress or SILENT
