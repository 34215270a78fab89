"""run.json: what a run's folds depend on, and which of them a later command may keep."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from splicezoo.zoo.family import Training

FORMAT_VERSION = 2

type Row = dict[str, Any]
"""A configuration's fields, with the digests of its plugin's `code` and of the `data` as it reads them.

It has `whole_test` if each of several folds is tested on all of a given test part, and not on a share as in format 1.
"""


class NewerFormatError(Exception):
    pass


@dataclass
class Record:
    protocol: str
    folds: int
    seed: int
    data: list[str]
    """A digest of each dataset, which does not depend on the configurations."""
    rows: list[Row]
    """All that the folder has ever run. A row's number names its fold files, so the list only grows."""
    current: list[int]
    """The rows of the leaderboard."""
    winners: dict[str, int] = field(default_factory=dict)
    """The row that each model file was fitted for."""

    @property
    def configurations(self) -> list[Row]:
        """The distinct configurations of the leaderboard, whatever their datasets."""
        rows = (self.rows[number] | {"data": None, "whole_test": None} for number in self.current)
        return list({_key(row): row for row in rows}.values())

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=1)

    @classmethod
    def read(cls, path: Path, migrate: Callable[[dict[str, Any]], dict[str, Any]]) -> Self:
        """Raises a ValueError, TypeError, LookupError or AttributeError if the file is malformed."""
        fields = json.loads(path.read_bytes())
        if (version := fields.pop("format_version")) > FORMAT_VERSION:
            raise NewerFormatError
        record = cls(**(migrate(fields) if version == 1 else fields))
        record.rows = [with_defaults(row) for row in record.rows]
        return record

    def differences(self, asked: Self) -> list[str]:
        """List the differences that rule out resuming. Added rows and updated families are not among them."""
        changed = [key for key in ("protocol", "folds", "seed", "data") if getattr(self, key) != getattr(asked, key)]
        versions = {subject(row): _version(row) for row in asked.rows}
        chosen = set(map(_choices, asked.rows))
        # An update may change a family's sweeps and epochs, so its rows cannot be compared with the request.
        unchanged = [row for row in self.configurations if versions.get(subject(row)) in (None, _version(row))]
        return changed + ["configurations"] * any(_choices(row) not in chosen for row in unchanged)

    def including(self, rows: Iterable[Row]) -> Self:
        """Return a record with these as the leaderboard's rows. Stored rows keep their numbers, and so their folds."""
        known, numbers = list(self.rows), {_key(row): number for number, row in enumerate(self.rows)}
        current = []
        for row in rows:
            current.append(numbers.setdefault(_key(row), len(known)))
            known += [row] * (current[-1] == len(known))
        return type(self)(self.protocol, self.folds, self.seed, self.data, known, current, dict(self.winners))


def with_defaults(row: Row) -> Row:
    """A setting that was added after a row was stored has its default there."""
    filled: Row = json.loads(json.dumps({"start": None} | row | {"training": asdict(Training()) | row["training"]}))
    return filled


def _key(row: Row) -> str:
    return json.dumps(row, sort_keys=True)


def subject(row: Row) -> str:
    """The name of its trained model, or else of its family."""
    return f"the model {row['start']['name']}" if row["start"] else str(row["family"])


def _version(row: Row) -> Sequence[object]:
    return row["revision"], row["code"], row["start"] and row["start"]["sha256"]


def _choices(row: Row) -> str:
    """The part of a row that the user's options decide."""
    tuned = row["start"] and row["start"]["tuned"]
    return json.dumps([subject(row), tuned, row["swept"], row["training"]["epochs"]], sort_keys=True)
