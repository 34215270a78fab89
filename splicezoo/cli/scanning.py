"""The summary lines that `predict` and `genes` share."""

import time
from typing import TYPE_CHECKING

import click

from splicezoo.errors import printable

if TYPE_CHECKING:
    from splicezoo.api.streams import Stream


def report_scan(stream: Stream, started: float) -> None:
    """`started` is a reading of `time.monotonic`."""
    click.echo(
        f"Scanned {stream.bases:,} bases on both strands in {time.monotonic() - started:.1f} s "
        f"with {stream.model.name} ({stream.model.card.family}, {stream.runtime}).",
        err=True,
    )


def report_poor_fit(stream: Stream, sign: str) -> None:
    click.echo(
        f"{printable(stream.model.name)} suits this genome poorly: {sign}. Check --genetic-code, and run "
        "`splicezoo annotate`, which picks and adapts a model, ideally with RNA-seq junctions.",
        err=True,
    )
