"""Matching the sequence names in another file to those of the genome."""

from collections import defaultdict
from collections.abc import Collection
from itertools import islice

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.progress import Progress


def match_names(names: Collection[str], genome: Collection[str], path: PathLike, progress: Progress) -> dict[str, str]:
    """Map each name to its contig, taking `chr1` for `1` where only one contig fits."""
    matched = {name: name for name in names if name in genome}
    unclaimed = defaultdict(list)
    for contig in genome:
        if contig not in matched:
            unclaimed[plain_name(contig)].append(contig)
    guessed = {name: fits[0] for name in names if name not in matched and len(fits := unclaimed[plain_name(name)]) == 1}
    if not matched and not guessed:
        raise SpliceZooError(
            f"{path}: no sequence name in common with the genome: "
            f"it has {some_of(names)}; the genome has {some_of(genome)}"
        )
    if guessed:
        name, contig = next(iter(guessed.items()))
        progress.note(f"{path}: matched {len(guessed)} sequence names to the genome, as {name!r} to {contig!r}")
    return matched | guessed


def some_of(names: Collection[str]) -> str:
    return ", ".join(map(repr, islice(names, 3))) + (", ..." if len(names) > 3 else "")


def plain_name(name: str) -> str:
    return name.lower().removeprefix("chr")
