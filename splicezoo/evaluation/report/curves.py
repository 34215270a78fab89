"""Curves on shared axes, one for the best row of each family and of each use of a trained model."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_curve

from splicezoo.evaluation.leaderboard import Entry
from splicezoo.evaluation.measures import two_class_task
from splicezoo.evaluation.report.panels import add_legend, best_of_each, panels
from splicezoo.evaluation.report.styles import styles
from splicezoo.evaluation.scores import fold_scores
from splicezoo.genome.bases import Flags, Float64s, Floats
from splicezoo.genome.candidates import CLASS_NAMES, NONE
from splicezoo.metrics import RECALLS

type Curve = tuple[Float64s, Float64s]

_FALSE_POSITIVE_RATES = np.geomspace(1e-3, 1, 121)
_CALIBRATION_BINS = 10


def precision_recall(figure: Figure, entries: list[Entry], board: pd.DataFrame) -> str:
    def curve(entry: Entry, kind: str) -> Curve:
        return RECALLS, np.mean([result.curves[kind] for result in entry.results.values()], axis=0)

    _for_each_kind(figure, entries, best_of_each(entries), curve, xlabel="Recall", ylabel="Precision")
    where = "all candidates of the held-out sequence" if entries[0].dataset.genome else "the held-out windows"
    return f"Interpolated precision against recall on {where}, for the best of each family, as means over the folds."


def roc(figure: Figure, entries: list[Entry], board: pd.DataFrame) -> str | None:
    def curve(entry: Entry, kind: str) -> Curve:
        folds = [roc_curve(true, scores)[:2] for true, scores, _ in _tasks(entry, kind)]
        return _FALSE_POSITIVE_RATES, np.mean([np.interp(_FALSE_POSITIVE_RATES, *fold) for fold in folds], axis=0)

    if not (shown := _with_scores(entries)):
        return None
    labels = {"xlabel": "False positive rate", "ylabel": "True positive rate"}
    for axes in _for_each_kind(figure, entries, shown, curve, xscale="log", **labels):
        axes.plot(_FALSE_POSITIVE_RATES, _FALSE_POSITIVE_RATES, c="0.8", lw=0.8, zorder=0)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    return (
        "ROC curves of true against false sites of each kind, as means over the folds. "
        "The false positive rate is on a log axis, where the thin grey curve is chance."
    )


def calibration(figure: Figure, entries: list[Entry], board: pd.DataFrame) -> str | None:
    def curve(entry: Entry, kind: str) -> Curve:
        true, site, decoy = map(np.concatenate, zip(*_tasks(entry, kind), strict=True))
        chance = site / np.maximum(site + decoy, np.finfo(np.float32).tiny)  # the other kind is not in this task
        observed, predicted = calibration_curve(true, chance, n_bins=_CALIBRATION_BINS, strategy="quantile")
        return predicted, observed

    if not (shown := _with_scores(entries)):
        return None
    for axes in _for_each_kind(figure, entries, shown, curve, xlabel="Probability", ylabel="Share that are true"):
        axes.plot([0, 1], [0, 1], c="0.8", lw=0.8, zorder=0)
    return (
        f"Calibration of true against false sites of each kind, over all folds, in {_CALIBRATION_BINS} bins "
        "of equal count. It holds at the examples' balance of sites and decoys, not at a genome's."
    )


def loss(figure: Figure, entries: list[Entry], board: pd.DataFrame) -> str | None:
    """A dense network on a genome has a loss of its own, so it gets other axes."""
    groups: dict[str, list[Entry]] = {}
    for entry in (shown := best_of_each(trained(entries))):
        groups.setdefault("On windows" if "accuracy" in first_epoch(entry) else "On stretches", []).append(entry)
    if not groups:
        return None
    known = styles(entries)
    for (title, group), axes in zip(sorted(groups.items())[::-1], panels(figure, len(groups), 3.4), strict=True):
        for entry in group:
            mean, style = mean_by_epoch(entry, "loss"), known[entry.configuration.series]
            axes.plot(mean.index, mean, lw=1.2, c=style.colour, ls=style.line, marker="." * (len(mean) < 5))
        axes.set(title=title, xlabel="Epoch", ylabel="Held-out loss")
        axes.locator_params("x", integer=True)
    add_legend(figure, _names(shown), entries)
    return "Held-out loss after each epoch, as means over the folds. A fold that has stopped keeps its last value."


def trained(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.configuration.origin != "pretrained"]


def first_epoch(entry: Entry) -> dict[str, float]:
    return next(iter(entry.results.values())).history[0]


def mean_by_epoch(entry: Entry, measure: str) -> pd.Series[float]:
    folds = pd.DataFrame([[epoch[measure] for epoch in result.history] for result in entry.results.values()])
    return folds.ffill(axis=1).mean().iloc[1:]


def _for_each_kind(
    figure: Figure, entries: list[Entry], shown: list[Entry], curve: Callable[[Entry, str], Curve], **settings: str
) -> list[Any]:
    kinds, known = next(iter(entries[0].results.values())).curves, styles(entries)
    for kind, axes in zip(kinds, all_axes := panels(figure, len(kinds), 3.4, share_y=True), strict=True):
        for entry in shown[::-1]:  # the best lies on top
            style = known[entry.configuration.series]
            axes.plot(*curve(entry, kind), lw=1.2, c=style.colour, ls=style.line)
        axes.set(title=f"{kind.capitalize()}s", ylim=(-0.02, 1.02), **settings)
        axes.label_outer()
    add_legend(figure, _names(shown), entries)
    return all_axes


def _tasks(entry: Entry, name: str) -> list[tuple[Flags, Floats, Floats]]:
    """For each fold, the labels of this kind's two-class task, and the probabilities of that kind and of none."""
    windows, kind = entry.dataset.windows, CLASS_NAMES.index(name)
    task, true = two_class_task(windows, kind), windows.labels == kind
    folds = [(rows[task[rows]], scores[task[rows]]) for _, rows, scores in fold_scores(entry)]
    return [(true[rows], scores[:, kind], scores[:, NONE]) for rows, scores in folds]


def _with_scores(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in best_of_each(entries) if any(result.scores for result in entry.results.values())]


def _names(entries: list[Entry]) -> dict[str, str]:
    return {entry.configuration.series: entry.configuration.label for entry in entries}
