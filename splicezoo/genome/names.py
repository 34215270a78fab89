"""Matching the sequence names in another file to those of the genome."""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import islice

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.progress import Progress

_ORGANELLE = re.compile(
    r"^(chr_?)?(mt|pt|cp|pltd)$|mitochondri|chloroplast|plastid|plastome|apicoplast|kinetoplast"
    r"|(?<![a-z])(chr)?(mito|mitogenome|mtdna|cpdna)(?![a-z])|_(mit|api)_v\d"
)


class NameMatcher:
    """Takes `chr1` for `1`, where only one contig fits."""

    def __init__(self, genome: Collection[str], claimed: Collection[str] = ()) -> None:
        self._genome, self._said = genome, False
        self._fits = defaultdict(list)
        for contig in genome:
            if contig not in claimed:
                self._fits[plain_name(contig)].append(contig)

    def contig(self, name: str, path: PathLike, progress: Progress) -> str | None:
        if name in self._genome:
            return name
        if len(fits := self._fits.get(plain_name(name), [])) != 1:
            return None
        if not self._said:
            progress.note(f"{path}: matched sequence names to the genome, as {name!r} to {fits[0]!r}")
            self._said = True
        return fits[0]


def match_names(names: Collection[str], genome: Collection[str], path: PathLike, progress: Progress) -> dict[str, str]:
    """Map each name that has a contig to it."""
    matcher = NameMatcher(genome, set(names))
    if not (matched := {name: contig for name in names if (contig := matcher.contig(name, path, progress))}):
        raise no_name_in_common(path, names, genome)
    return matched


def no_name_in_common(path: PathLike, names: Collection[str], genome: Collection[str]) -> SpliceZooError:
    return SpliceZooError(
        f"{path}: no sequence name in common with the genome: it has {some_of(names)}; the genome has {some_of(genome)}"
    )


def some_of(names: Collection[str], most: int = 3) -> str:
    return ", ".join(map(repr, islice(names, most))) + (", ..." if len(names) > most else "")


def plain_name(name: str) -> str:
    plain = name.lower().removeprefix("chr")
    return "m" if plain == "mt" else plain


def organelles_among(names: Collection[str]) -> set[str]:
    """The sequences whose names say that they are an organelle's."""
    plain = set(map(plain_name, names))
    # Some yeasts letter their nuclear chromosomes, so ChrC may just be the one after ChrB.
    letters = {name for name, before in (("chrc", "b"), ("chrm", "l"), ("m", "l")) if before not in plain}
    return {name for name in names if name.lower() in letters or _ORGANELLE.search(name.lower())}
