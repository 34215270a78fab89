"""Tables on standard output, and progress on standard error."""

import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import click

from splicezoo.progress import Progress

_LOG_SECONDS = 30


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*header, box=box.SIMPLE_HEAD, show_header=any(header), show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(_cell, row))
    # Users' names stay text, and a pipe gets whole lines.
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 400).print(table)


def print_accuracy(metrics: Mapping[str, Mapping[str, float]]) -> None:
    measures = list(next(iter(metrics.values())))
    print_table(["validation data", *measures], ([name, *row.values()] for name, row in metrics.items()))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


class Reporter(Progress):
    """A bar on a terminal; in a log, a plain line now and then."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._stage, self._total, self._done, self._logged = "", 1, 0, 0.0

    def note(self, message: str) -> None:
        if self._bar:
            self._bar.console.print(message, markup=False, emoji=False, highlight=False, soft_wrap=True)
        else:
            click.echo(message, err=True)

    def start(self, stage: str, total: int) -> None:
        self.finish()
        self._stage, self._total, self._done, self._logged = stage, max(total, 1), 0, time.monotonic()
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress as Bar

            self._bar = Bar(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(stage, total=self._total)
            self._bar.start()

    def advance(self, amount: int = 1) -> None:
        self._done = min(self._done + amount, self._total)
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=self._done)
        elif time.monotonic() - self._logged > _LOG_SECONDS:
            self._logged = time.monotonic()
            self.note(f"{self._stage}: {self._done / self._total:.0%}")

    def finish(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.finish()
