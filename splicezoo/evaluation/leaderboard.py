"""Cross-validating configurations on the same folds, and ranking them."""

from collections.abc import Sequence
from concurrent.futures import as_completed
from dataclasses import asdict, dataclass

import pandas as pd

from splicezoo.datasets.dataset import Dataset
from splicezoo.errors import one_line
from splicezoo.evaluation.configurations import label
from splicezoo.evaluation.folds import FoldResult
from splicezoo.evaluation.workers import Workers
from splicezoo.progress import Progress
from splicezoo.zoo.engine import Hardware
from splicezoo.zoo.scoring import Design

MEASURES = ("accuracy", "f1", "auc_pr")
RANKED_BY = "auc_pr"


@dataclass(frozen=True)
class Standings:
    leaderboard: pd.DataFrame
    """Best first, indexed by the configuration's number. A failed one has no figures, and an `error`."""
    folds: pd.DataFrame


def cross_validate(
    designs: Sequence[Design],
    dataset: Dataset,
    epochs: int | None,
    seed: int,
    hardware: Hardware,
    progress: Progress,
) -> Standings:
    """`hardware.threads` is the number of workers."""
    folds = int(dataset.unit_folds.max()) + 1
    # Each task compiles once, so a configuration's folds are divided only to keep every worker busy.
    shares = min(-(-2 * hardware.threads // len(designs)), folds, hardware.threads)
    slowest_first = sorted(range(len(designs)), key=lambda row: _expected_cost(designs[row]), reverse=True)
    results: dict[int, list[FoldResult]] = {row: [] for row in range(len(designs))}
    errors: dict[int, str] = {}
    progress.start("Cross-validating", len(designs) * shares)
    with Workers(min(hardware.threads, len(designs) * shares), dataset, hardware) as workers:
        tasks = {
            workers.submit(
                designs[row], range(share, folds, shares), epochs or designs[row].family.training.epochs, seed
            ): row
            for row in slowest_first
            for share in range(shares)
        }
        for task in as_completed(tasks):
            row = tasks[task]
            if error := task.exception():
                errors[row] = one_line(error)
                progress.note(f"{label(designs[row])} failed: {errors[row]}")
            else:
                results[row] += task.result()
                if len(results[row]) == folds:
                    score = sum(result.auc_pr for result in results[row]) / folds
                    progress.note(f"{label(designs[row])}: AUC-PR {score:.3f}")
            progress.advance()
    return _standings(designs, results, errors)


def _expected_cost(design: Design) -> tuple[bool, bool, float]:
    return (
        design.family.dense is not None,
        design.family.training.xla,
        design.options.get("depth", float("inf")),
    )


def _standings(designs: Sequence[Design], results: dict[int, list[FoldResult]], errors: dict[int, str]) -> Standings:
    names = pd.DataFrame(
        {
            "family": [design.family.name for design in designs],
            "depth": pd.array([design.options.get("depth") for design in designs], dtype="Int64"),
        }
    )
    records = [{"row": row, **asdict(result)} for row in results if row not in errors for result in results[row]]
    folds = pd.DataFrame(records, columns=["row", *FoldResult.__annotations__]).sort_values(["row", "fold"])
    summary = folds.groupby("row").agg(
        parameters=("parameters", "first"),
        **{measure: (measure, "mean") for measure in MEASURES},
        seconds=("seconds", "sum"),
        **{f"{measure}_sd": (measure, "std") for measure in MEASURES},
        epochs=("epochs", "mean"),
        folds=("fold", "count"),
    )
    leaderboard = names.join(summary).astype({"parameters": "Int64", "folds": "Int64"})
    leaderboard["error"] = pd.Series(errors, dtype="string")
    return Standings(
        leaderboard.sort_values(RANKED_BY, ascending=False, kind="stable"),
        names.join(folds.set_index("row"), how="inner"),
    )
