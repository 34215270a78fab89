"""Matching the sequence names in another file to those of the genome."""

from collections import defaultdict
from collections.abc import Collection
from itertools import islice

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.progress import Progress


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


def some_of(names: Collection[str]) -> str:
    return ", ".join(map(repr, islice(names, 3))) + (", ..." if len(names) > 3 else "")


def plain_name(name: str) -> str:
    plain = name.lower().removeprefix("chr")
    return "m" if plain == "mt" else plain
