"""The run folder, which holds every finished fold so that a run can resume."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from splicezoo.errors import SpliceZooError
from splicezoo.evaluation.folds import FoldResult
from splicezoo.files import check_output, whole_file

FORMAT_VERSION = 1
RECORD, LEADERBOARD, FOLDS, REPORT, FIGURES = "run.json", "leaderboard.csv", "folds.csv", "report.html", "figures"
_FOLD_FOLDER = "folds"
_SUMMARIES = re.compile(r"leaderboard\.csv|folds\.csv|report\.html|figures/\d+-[a-z-]+\.(svg|pdf)")
_FOLD_FILE = re.compile(r"folds/\d+-\d+\.json")


class RunFolder:
    def __init__(self, path: Path, record: dict[str, Any], force: bool) -> None:
        """`record` has all that the figures depend on. Another run's files are refused, unless `force` is set.

        Even then they stay until this run has a fold to show for itself.
        """
        self.path, self.record = path, json.loads(json.dumps({"format_version": FORMAT_VERSION, **record}))
        path.mkdir(parents=True, exist_ok=True)
        check_output(path / RECORD)
        self._begun = not force and (path / RECORD).exists()
        if self._begun:
            self._check_same_run()
        elif not force and (others := self._results(_FOLD_FILE)):
            raise SpliceZooError(f"{others[0]}: already exists; pass --force to replace it")

    def begin(self) -> None:
        if not self._begun:
            for path in self._results(_FOLD_FILE):
                path.unlink()
            (self.path / _FOLD_FOLDER).mkdir(exist_ok=True)
            self._write(self.path / RECORD, self.record, indent=1)
            self._begun = True

    def model(self, number: int) -> Path:
        """Of the nth dataset that has a winner to export."""
        return self.path / (f"best-{number + 1}.h5" if number else "best.h5")

    def load(self, row: int, fold: int) -> FoldResult | None:
        try:
            return FoldResult(**json.loads(self._fold_file(row, fold).read_text())) if self._begun else None
        except (FileNotFoundError, ValueError, TypeError):  # a damaged one is run again
            return None

    def save(self, row: int, fold: int, result: FoldResult) -> None:
        self.begin()
        for path in self._results():  # they no longer sum up the folds
            path.unlink()
        self._write(self._fold_file(row, fold), asdict(result))

    def _check_same_run(self) -> None:
        try:
            stored = json.loads((self.path / RECORD).read_text())
            newer = stored["format_version"] > FORMAT_VERSION
        except (ValueError, TypeError, KeyError) as error:
            raise SpliceZooError(f"{self.path / RECORD}: not a run's record; pass --force to replace it") from error
        if newer:
            raise SpliceZooError(f"{self.path}: this run needs a newer splicezoo; choose another --out")
        if changed := [key for key, value in self.record.items() if stored.get(key) != value]:
            raise SpliceZooError(
                f"{self.path}: holds a run that differs in its {' and '.join(changed)}; "
                "choose another --out, or pass --force to replace it"
            )

    def _fold_file(self, row: int, fold: int) -> Path:
        return self.path / _FOLD_FOLDER / f"{row}-{fold}.json"

    def _results(self, also: re.Pattern[str] = _SUMMARIES) -> list[Path]:
        """Only the names that this run would write, since users keep their own files there too."""
        folders = [".", FIGURES, *[_FOLD_FOLDER] * (also is _FOLD_FILE)]
        names = {
            path.relative_to(self.path).as_posix() for folder in folders for path in (self.path / folder).glob("*")
        }
        models = [path for path in map(self.model, range(len(self.record["data"]))) if path.exists()]
        return models + [
            self.path / name for name in sorted(names) if _SUMMARIES.fullmatch(name) or also.fullmatch(name)
        ]

    @staticmethod
    def _write(path: Path, content: object, indent: int | None = None) -> None:
        with whole_file(path) as scratch:
            scratch.write_text(json.dumps(content, indent=indent))
