"""The report's figures, for one dataset."""

import io
from collections.abc import Iterator
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from splicezoo.evaluation.leaderboard import Entry
from splicezoo.genome.candidates import CLASS_NAMES
from splicezoo.io.pictures import new_figure
from splicezoo.metrics import RECALLS

TITLES = {"accuracy": "Accuracy", "f1": "F1", "auc_pr": "AUC-PR", "genome_ap": "AP at true prevalence"}
_WIDTH = 9.5
_MAX_ROWS, _MAX_CURVES, _COLUMNS = 60, 8, 4


def draw_figures(entries: list[Entry], board: pd.DataFrame) -> Iterator[tuple[str, str, dict[str, bytes]]]:
    """Name, caption and files of each. `entries` are the finished ones, best first, as in `board`."""
    for name, draw in _FIGURES.items() if entries else ():
        with new_figure() as figure:
            if not (caption := draw(figure, entries, board[: len(entries)])):
                continue
            figure.draw_without_rendering()
            figure.set_layout_engine("none")  # laid out once for both files
            files = {suffix: io.BytesIO() for suffix in ("svg", "pdf")}
            for suffix, file in files.items():
                figure.savefig(file, format=suffix, metadata={"Date" if suffix == "svg" else "CreationDate": None})
        yield name, caption, {suffix: file.getvalue() for suffix, file in files.items()}


def _ranking(figure: Figure, entries: list[Entry], board: pd.DataFrame) -> str:
    measure, board = entries[0].ranked_by, board[:_MAX_ROWS]
    figure.set_size_inches(_WIDTH, 0.9 + 0.19 * len(board))
    scores, times = figure.subplots(1, 2, sharey=True)
    rows, colours = np.arange(len(board)), board["family"].map(_colours(entries)).tolist()
    scores.hlines(rows, board[f"{measure}_low"], board[f"{measure}_high"], colours)
    scores.scatter(board[measure], rows, 18, colours)
    scores.set(xlabel=TITLES[measure], yticks=rows, yticklabels=board["name"], ylim=(len(board) - 0.4, -0.6))
    times.scatter(board["seconds"] / board["folds"], rows, 18, colours)
    _log_axis(times, "Seconds of training a fold")
    for axes in (scores, times):
        axes.grid(alpha=0.25)
    return "The ranking, with 95 % intervals, and training time on a log axis."


def _epochs(figure: Figure, entries: list[Entry], board: pd.DataFrame) -> str:
    families = list(_best_of_each(entries))
    for family, axes in zip(families, _panels(figure, len(families), 2.1), strict=True):
        own = [entry for entry in entries if entry.configuration.family == family][:_MAX_CURVES]
        measure = "accuracy" if "accuracy" in next(iter(own[0].results.values())).history[0] else "loss"
        for entry in sorted(own, key=lambda entry: entry.configuration.label):
            curves = pd.DataFrame([[epoch[measure] for epoch in r.history[1:]] for r in entry.results.values()])
            mean = curves.ffill(axis=1).mean()
            axes.plot(mean.index + 1, mean, lw=1, marker="." * (len(mean) < 5), label=entry.configuration.label)
        axes.set(title=family, xlabel="Epoch", ylabel=f"Held-out {measure}")
        if len(own) > 1:
            axes.legend(fontsize=6).set_in_layout(False)
    return "Held-out figures after each epoch, as means over the folds. A fold that has stopped keeps its last value."


def _depth(figure: Figure, entries: list[Entry], board: pd.DataFrame) -> str | None:
    deep = board.dropna(subset="depth").drop_duplicates(["family", "depth"]).sort_values("depth")
    if deep["depth"].nunique() < 2:
        return None
    measures, colours = [measure for measure in TITLES if measure in board.columns], _colours(entries)
    for measure, axes in zip(measures, _panels(figure, len(measures), 2.8), strict=True):
        for family, rows in deep.groupby("family"):
            axes.plot(rows["depth"].astype(int), rows[measure], marker="o", ms=3, c=colours[str(family)], label=family)
        axes.set(xlabel="Depth", ylabel=TITLES[measure], xticks=deep["depth"].unique().astype(int))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=6)
    return "Fold means against depth, for the best setting at each."


def _precision_recall(figure: Figure, entries: list[Entry], board: pd.DataFrame) -> str:
    kinds, colours = next(iter(entries[0].results.values())).curves, _colours(entries)
    for kind, axes in zip(kinds, _panels(figure, len(kinds), 3.4), strict=True):
        for family, entry in _best_of_each(entries).items():
            precision = np.mean([result.curves[kind] for result in entry.results.values()], axis=0)
            axes.plot(RECALLS, precision, lw=1.2, c=colours[family], label=entry.configuration.label)
        axes.set(title=f"{kind.capitalize()}s", xlabel="Recall", ylabel="Precision")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    where = "all candidates of the held-out sequence" if entries[0].dataset.genome else "the held-out windows"
    return f"Interpolated precision against recall on {where}, for the best of each family, as means over the folds."


def _confusion(figure: Figure, entries: list[Entry], board: pd.DataFrame) -> str:
    best = list(_best_of_each(entries).values())
    for entry, axes in zip(best, _panels(figure, len(best), 2.1), strict=True):
        counts = np.sum([result.confusion for result in entry.results.values()], axis=0)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.pcolormesh(*[np.arange(3)] * 2, shares, cmap="Blues", vmin=0, vmax=1)
        for (row, column), count in np.ndenumerate(counts):
            axes.text(column, row, f"{count:,}", ha="center", va="center", c="w" if shares[row, column] > 0.5 else "k")
        axes.set(title=entry.configuration.label, xlabel="Called", ylabel="True", ylim=(2.5, -0.5))
        axes.set(xticks=range(3), xticklabels=CLASS_NAMES, yticks=range(3), yticklabels=CLASS_NAMES)
        axes.tick_params(labelsize=7)
    return "Confusion matrices of the best of each family, summed over the folds."


def _speed(figure: Figure, entries: list[Entry], board: pd.DataFrame) -> str:
    measures = list(dict.fromkeys(["accuracy", entries[0].ranked_by]))
    for measure, axes in zip(measures, _panels(figure, len(measures), 3.4), strict=True):
        for family, colour in _colours(entries).items():
            rows = board[board["family"] == family]
            axes.scatter(rows["junctions_per_second"], rows[measure], 22, color=colour, label=family)
        axes.set(ylabel=TITLES[measure])
        _log_axis(axes, "Junctions scored a second by one worker")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    return "Accuracy against speed of inference. Each point is a configuration."


def _panels(figure: Figure, count: int, height: float) -> list[Any]:
    rows, columns = -(-count // _COLUMNS), min(count, _COLUMNS)
    figure.set_size_inches(min(_WIDTH, 2 + 4 * columns), rows * height + 0.4 * (rows == 1))
    return [figure.add_subplot(rows, columns, number + 1) for number in range(count)]


def _log_axis(axes: Any, label: str) -> None:
    axes.set(xscale="log", xlabel=label)
    low, high = np.log10(axes.get_xlim())
    axes.set_xlim(10 ** np.floor(low), 10 ** np.ceil(high))
    axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.xaxis.set_minor_formatter("")


def _best_of_each(entries: list[Entry]) -> dict[str, Entry]:
    best: dict[str, Entry] = {}
    for entry in entries:
        best.setdefault(entry.configuration.family, entry)
    return best


def _colours(entries: list[Entry]) -> dict[str, Any]:
    palette = matplotlib.colormaps["tab20"]
    families = sorted({entry.configuration.family for entry in entries})
    return {family: palette(2 * number % 20 + number // 10 % 2) for number, family in enumerate(families)}


_FIGURES = {
    "ranking": _ranking,
    "epochs": _epochs,
    "depth": _depth,
    "precision-recall": _precision_recall,
    "confusion": _confusion,
    "speed": _speed,
}
