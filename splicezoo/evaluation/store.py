"""The run folder, which holds every finished fold so that a run can resume."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from splicezoo.errors import SpliceZooError
from splicezoo.evaluation.folds import FoldResult
from splicezoo.files import whole_file

FORMAT_VERSION = 1
RECORD, LEADERBOARD, FOLDS, REPORT, FIGURES = "run.json", "leaderboard.csv", "folds.csv", "report.html", "figures"
_FOLD_FOLDER = "folds"
_RESULTS = re.compile(r"leaderboard\.csv|folds\.csv|report\.html|best(-\d+)?\.h5|figures/\d+-[a-z-]+\.(svg|pdf)")
_FOLD_FILE = re.compile(r"folds/\d+-\d+\.json")


class RunFolder:
    def __init__(self, path: Path, record: dict[str, Any], force: bool) -> None:
        """`record` has all that the figures depend on. Another run's files are refused, or with `force` removed."""
        self.path, self.record = path, json.loads(json.dumps({"format_version": FORMAT_VERSION, **record}))
        path.mkdir(parents=True, exist_ok=True)
        if force:
            self._remove(_RESULTS, _FOLD_FILE)
        elif (path / RECORD).exists():
            self._check_same_run()
        elif others := self._files(_RESULTS, _FOLD_FILE):
            raise SpliceZooError(f"{others[0]}: already exists; pass --force to replace it")
        (path / _FOLD_FOLDER).mkdir(exist_ok=True)
        self._write(path / RECORD, self.record, indent=1)

    def model(self, number: int) -> Path:
        """Of the nth dataset that has a winner to export."""
        return self.path / (f"best-{number + 1}.h5" if number else "best.h5")

    def load(self, row: int, fold: int) -> FoldResult | None:
        try:
            return FoldResult(**json.loads(self._fold_file(row, fold).read_text()))
        except (FileNotFoundError, ValueError, TypeError):  # a damaged one is run again
            return None

    def save(self, row: int, fold: int, result: FoldResult) -> None:
        self._remove(_RESULTS)  # they no longer sum up the folds
        self._write(self._fold_file(row, fold), asdict(result))

    def _check_same_run(self) -> None:
        try:
            stored = dict(json.loads((self.path / RECORD).read_text()))
        except (ValueError, TypeError) as error:
            raise SpliceZooError(f"{self.path / RECORD}: not a run's record; pass --force to replace it") from error
        if stored.get("format_version") != FORMAT_VERSION:
            raise SpliceZooError(f"{self.path}: this run needs a newer splicezoo; choose another --out")
        if changed := [key for key, value in self.record.items() if stored.get(key) != value]:
            raise SpliceZooError(
                f"{self.path}: holds a run that differs in its {' and '.join(changed)}; "
                "choose another --out, or pass --force to replace it"
            )

    def _fold_file(self, row: int, fold: int) -> Path:
        return self.path / _FOLD_FOLDER / f"{row}-{fold}.json"

    def _files(self, *patterns: re.Pattern[str]) -> list[Path]:
        folders = [".", FIGURES, *[_FOLD_FOLDER] * (_FOLD_FILE in patterns)]
        paths = sorted(path for folder in folders for path in (self.path / folder).glob("*"))
        return [p for p in paths if any(one.fullmatch(p.relative_to(self.path).as_posix()) for one in patterns)]

    def _remove(self, *patterns: re.Pattern[str]) -> None:
        for path in self._files(*patterns):
            path.unlink()

    @staticmethod
    def _write(path: Path, content: object, indent: int | None = None) -> None:
        with whole_file(path) as scratch:
            scratch.write_text(json.dumps(content, indent=indent))
