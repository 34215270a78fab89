"""Output formats, one module each."""

from collections.abc import Callable
from typing import NamedTuple

from splicezoo.files import PathLike, is_stdout
from splicezoo.genome.features import FeatureStream
from splicezoo.io import bed, gff3, hints, sites, spsc, star, tracks


class Format(NamedTuple):
    write: Callable[[FeatureStream, PathLike], None]
    files: Callable[[PathLike], list[PathLike]] = lambda path: [] if is_stdout(path) else [path]
    """All that it writes for that output."""
    min_score: float | None = None
    """A default of its own."""


FORMATS = {
    "gff3": Format(gff3.write),
    "bed": Format(bed.write),
    "sites": Format(sites.write),
    "spsc": Format(spsc.write, min_score=spsc.MIN_PROBABILITY),
    "hints": Format(hints.write, hints.files),
    "star": Format(star.write),
    "bedgraph": Format(tracks.write_bedgraph),
    "bigwig": Format(tracks.write_bigwig, tracks.bigwig_files),
}
