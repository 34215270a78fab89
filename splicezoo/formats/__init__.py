"""Output formats, one module each."""

from collections.abc import Callable, Iterable
from typing import IO

from splicezoo.formats import bed, gff3, sites
from splicezoo.genome.features import Features

WRITERS: dict[str, Callable[[Iterable[Features], IO[str]], None]] = {
    "gff3": gff3.write,
    "bed": bed.write,
    "sites": sites.write,
}
