"""What the commands that take a model over a genome have in common."""

import time
from typing import TYPE_CHECKING

import click

from splicezoo.zoo.bundled import DEFAULT_MODEL

if TYPE_CHECKING:
    from splicezoo.api.streams import Stream


def report_scan(stream: "Stream", started: float) -> None:
    """`started` is a reading of `time.monotonic`."""
    click.echo(
        f"Scanned {stream.bases:,} bases on both strands in {time.monotonic() - started:.1f} s "
        f"with {stream.model.name} ({stream.model.card.family}, {stream.runtime}).",
        err=True,
    )
    if stream.model.name == DEFAULT_MODEL:
        click.echo(
            "For a better fit, pick a species with --model (see `splicezoo list`), or make a model with "
            "`splicezoo adapt` (no annotation needed) or `splicezoo train`.",
            err=True,
        )
