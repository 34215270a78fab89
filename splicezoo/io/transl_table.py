"""The genetic code that a file's own genes name."""

from collections import Counter
from collections.abc import Iterable

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike
from splicezoo.genome.genetic_code import STANDARD_CODE, GeneticCode
from splicezoo.progress import Progress


def named_code(tables: Iterable[int | None], path: PathLike, progress: Progress) -> int | None:
    """The `transl_table` of most nuclear genes, unless that is the standard one, for which NCBI writes none."""
    [(number, _)] = Counter(table or STANDARD_CODE for table in tables).most_common(1) or [(STANDARD_CODE, 0)]
    if number == STANDARD_CODE:
        return None
    try:
        GeneticCode.numbered(number)
    except SpliceZooError:
        progress.note(f"{path}: its transl_table {number} is not supported, and is ignored")
        return None
    progress.note(f"{path}: using genetic code {number}, its transl_table")
    return number
