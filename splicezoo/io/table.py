"""CSV files that are safe to open in a spreadsheet."""

import pandas as pd

from splicezoo.files import PathLike, whole_file


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    with whole_file(path) as scratch:
        table.apply(lambda column: column if column.dtype.kind in "fiu" else column.map(_as_text)).to_csv(
            scratch, index=False, float_format="%.6g", errors="replace"
        )


def _as_text(cell: object) -> object:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
