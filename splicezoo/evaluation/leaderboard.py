"""From the results of folds to ranked tables."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from splicezoo.datasets.dataset import Dataset
from splicezoo.evaluation.configurations import Configuration
from splicezoo.evaluation.folds import FoldResult
from splicezoo.evaluation.statistics import margin, p_value
from splicezoo.metrics import HEADLINES

PAPER_MEASURES = ("accuracy", "f1_none", "auc_pr_pooled")
_FIRST_COLUMNS = ["family", "depth", "parameters", *HEADLINES, "seconds"]
_COUNTS = ["depth", "parameters", "rank", "folds", "capped_folds"]


@dataclass
class Entry:
    """A configuration on a dataset."""

    dataset: Dataset
    configuration: Configuration
    results: dict[int, FoldResult] = field(default_factory=dict)
    error: str | None = None

    @property
    def ranked_by(self) -> str:
        return "genome_ap" if self.dataset.genome else "accuracy" if self.dataset.plain else "auc_pr"

    def values(self, measure: str) -> np.ndarray:
        return np.array([self.results[number].figures.get(measure, np.nan) for number in sorted(self.results)])

    @property
    def score(self) -> float:
        return -1.0 if self.error else float(self.values(self.ranked_by).mean())


def ranked(entries: Sequence[Entry]) -> list[list[Entry]]:
    """For each dataset, its entries from the best to those that failed."""
    groups: dict[int, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(id(entry.dataset), []).append(entry)
    return [sorted(group, key=lambda entry: -entry.score) for group in groups.values()]


def leaderboard(entries: Sequence[Entry]) -> pd.DataFrame:
    return _table([_summary(entry, rank, group[0]) for group in ranked(entries) for rank, entry in enumerate(group, 1)])


def fold_table(entries: Sequence[Entry]) -> pd.DataFrame:
    return _table(
        [
            _names(entry) | {"fold": number, **_fold_figures(entry, result), "device": result.device}
            for entry in entries
            for number, result in sorted(entry.results.items())
        ]
    )


def _names(entry: Entry) -> dict[str, Any]:
    configuration = entry.configuration
    named = {"family": configuration.family, "depth": configuration.options.get("depth"), "name": configuration.label}
    return named | {"dataset": entry.dataset.name} | configuration.swept


def _fold_figures(entry: Entry, result: FoldResult) -> dict[str, float]:
    training, epochs = entry.configuration.training, len(result.history) - 1
    figures = {"parameters": result.parameters, "seconds": result.seconds, "epochs": epochs, **result.figures}
    if training.patience:
        return figures | {"capped_folds": int(epochs == training.epochs)}
    return figures | {f"best_{name}": max(epoch[name] for epoch in result.history[1:]) for name in PAPER_MEASURES}


def _summary(entry: Entry, rank: int, winner: Entry) -> dict[str, Any]:
    if entry.error:
        return _names(entry) | {"error": entry.error}
    folds = pd.DataFrame([_fold_figures(entry, result) for _, result in sorted(entry.results.items())])
    ways = {"seconds": "sum", "capped_folds": "sum"} | {f"best_{name}": "max" for name in PAPER_MEASURES}
    summary: dict[str, Any] = {name: folds[name].agg(ways.get(name, "mean")) for name in folds.columns}
    for name in dict.fromkeys([entry.ranked_by, *HEADLINES]):
        half = margin(entry.values(name), entry.dataset.folds)
        summary[f"{name}_low"], summary[f"{name}_high"] = np.clip(summary[name] + np.array([-half, half]), 0, 1)
    differences = entry.values(entry.ranked_by) - winner.values(entry.ranked_by)
    versus = np.nan if entry is winner else p_value(differences, entry.dataset.folds)
    return _names(entry) | {
        "rank": rank,
        "ranked_by": entry.ranked_by,
        "p_vs_winner": versus,
        "folds": len(folds),
        **summary,
        "error": None,
    }


def _table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    table = table.reindex(columns=[*_FIRST_COLUMNS, *(name for name in table.columns if name not in _FIRST_COLUMNS)])
    return table.astype({name: "Int64" for name in _COUNTS if name in table.columns})
