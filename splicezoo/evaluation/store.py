"""The run folder, which holds every finished fold so that a run can resume."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import partial
from itertools import count
from pathlib import Path

from splicezoo.errors import SpliceZooError
from splicezoo.evaluation.folds import FoldResult
from splicezoo.evaluation.identity import Identity, model_name
from splicezoo.evaluation.lock import locked
from splicezoo.evaluation.record import NewerFormatError, Record, subject
from splicezoo.files import Output, claim, is_write_protected, whole_file
from splicezoo.progress import Progress

SCORES, EXAMPLES, TRANSFER = "scores.csv.gz", "examples.csv.gz", "transfer.csv"
RECORD, LEADERBOARD, FOLDS, REPORT, FIGURES = "run.json", "leaderboard.csv", "folds.csv", "report.html", "figures"
_FOLD_FOLDER = "folds"
_SUMMARIES = re.compile(
    r"(leaderboard|folds|transfer)\.csv|(scores|examples)\.csv\.gz|report\.html|figures/\d+-[a-z-]+\.(svg|pdf)"
)
_FOLD_FILE = re.compile(r"folds/\d+-\d+\.json")


@contextmanager
def open_run(path: Path, identity: Identity, force: bool, progress: Progress) -> Iterator[RunFolder]:
    path.mkdir(parents=True, exist_ok=True)
    claim([Output(path / RECORD, force=True)])
    with locked(path):
        folder = RunFolder(path, identity, force, progress)
        try:
            yield folder
        finally:
            folder.restore_modes()


def refuse_own_model(folder: Path, model: Path) -> None:
    """A run moves or replaces the winners of earlier runs in its folder."""
    if model.resolve().parent == folder.resolve() and re.fullmatch(r"best(-\d+)?\.h5", model.resolve().name):
        raise SpliceZooError(f"{model}: this run would replace it; choose another --out, or give a copy of it")


def stored_digests(path: Path) -> tuple[str, ...]:
    """Return the digests of a stored run's datasets. A damaged record is left for `RunFolder` to report."""
    with suppress(OSError, ValueError, TypeError, LookupError):
        return tuple(json.loads((path / RECORD).read_bytes())["data"])
    return ()


class RunFolder:
    """The methods take an entry's index in this run, which need not be the number of its stored row.

    Another run's files are refused, unless `force` is set. Even then they stay until this run has finished its first
    fold. Without `force` no fold and no model is ever deleted.
    """

    def __init__(self, path: Path, identity: Identity, force: bool, progress: Progress) -> None:
        self.path, self.record = path, identity.record()
        self._force, self._progress, self._begun = force, progress, False
        self._modes: dict[Path, int] = {}
        self._stored = self._read(identity) if not force and (path / RECORD).exists() else None
        if self._stored:
            self.record = self._stored.including(self.record.rows)
            self._check_unprotected([path / RECORD, *self._files(_SUMMARIES)])
            if stale := sorted({subject(self.record.rows[row]) for row in self._superseded()}):
                progress.note(f"Running again, as their code, weights or settings have changed: {', '.join(stale)}")
        elif not force and (others := self._results()):
            raise SpliceZooError(f"{others[0]}: already exists; pass --force to replace it")

    def begin(self) -> None:
        """Make the folder this run's, before anything is written to it."""
        if self._begun:
            return
        if not self._stored:
            self._remove(self._results() if self._force else [])
        elif superseded := self._superseded():
            models = [self.path / name for name, row in self.record.winners.items() if row in superseded]
            self._set_aside([*self._files(_SUMMARIES), *filter(Path.exists, models)])
        (self.path / _FOLD_FOLDER).mkdir(exist_ok=True)
        _write(self.path / RECORD, self.record.to_json())
        self._begun = True

    def load(self, entry: int, fold: int) -> FoldResult | None:
        if self._stored and self.record.current[entry] < len(self._stored.rows):
            with suppress(FileNotFoundError, ValueError, TypeError):  # a damaged one is run again
                return FoldResult.from_fields(json.loads(self._fold_file(entry, fold).read_text()))
        return None

    def save(self, entry: int, fold: int, result: FoldResult) -> None:
        self.begin()
        self._remove(self._files(_SUMMARIES))  # they no longer sum up the folds
        _write(self._fold_file(entry, fold), json.dumps(asdict(result)))

    def model(self, number: int, winner: int) -> Output:
        """Return the path for the nth exported winner, after moving away any model of another row that is there."""
        path, row = self.path / model_name(number), self.record.current[winner]
        if self.record.winners.get(path.name) != row:
            self._set_aside([path] * path.exists())
            self.record.winners[path.name] = row
            _write(self.path / RECORD, self.record.to_json())
        return Output(path, must_be_new=True)

    def restore_modes(self) -> None:
        """Give the files that were removed and written again the modes that they had."""
        for path, mode in self._modes.items():
            with suppress(OSError):
                path.chmod(mode)

    def _read(self, identity: Identity) -> Record:
        try:
            stored = Record.read(self.path / RECORD, partial(identity.migrated, folder=self.path))
            changed = stored.differences(self.record)
        except NewerFormatError:
            raise SpliceZooError(f"{self.path}: this run needs a newer splicezoo; choose another --out") from None
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise SpliceZooError(f"{self.path / RECORD}: not a run's record; pass --force to replace it") from error
        if changed:
            raise SpliceZooError(
                f"{self.path}: holds a run that differs in its {' and '.join(changed)}; "
                "choose another --out, or pass --force to replace it"
            )
        return stored

    def _superseded(self) -> set[int]:
        return set(self._stored.current if self._stored else ()) - set(self.record.current)

    def _fold_file(self, entry: int, fold: int) -> Path:
        return self.path / _FOLD_FOLDER / f"{self.record.current[entry]}-{fold}.json"

    def _results(self) -> list[Path]:
        """Only the names that this run would write, since users keep their own files there too."""
        models = [self.path / model_name(number) for number in range(len(self.record.data))]
        return [*filter(Path.exists, models), *self._files(_SUMMARIES), *self._files(_FOLD_FILE, _FOLD_FOLDER)]

    def _files(self, names: re.Pattern[str], subfolder: str = FIGURES) -> list[Path]:
        paths = sorted([*self.path.glob("*"), *(self.path / subfolder).glob("*")])
        return [path for path in paths if names.fullmatch(path.relative_to(self.path).as_posix())]

    def _remove(self, paths: list[Path]) -> None:
        self._check_unprotected(paths)
        for path in paths:
            self._modes[path] = path.stat().st_mode
            path.unlink()

    def _set_aside(self, paths: list[Path]) -> None:
        if not paths:
            return
        self._check_unprotected(paths)
        folder = next(place for number in count(1) if not (place := self.path / f"earlier-{number}").exists())
        for path in paths:
            (moved := folder / path.relative_to(self.path)).parent.mkdir(parents=True, exist_ok=True)
            self._modes[path] = path.stat().st_mode
            path.rename(moved)
        self._progress.note(f"Moved results that are out of date to {folder}")

    def _check_unprotected(self, paths: list[Path]) -> None:
        if not self._force and (protected := next(filter(is_write_protected, paths), None)):
            raise SpliceZooError(
                f"{protected}: is write-protected; make it writable to resume, or pass --force to start again"
            )


def _write(path: Path, text: str) -> None:
    with whole_file(path) as scratch:
        scratch.write_text(text)
