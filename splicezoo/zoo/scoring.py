"""One way to score junctions, whichever kind of family the network belongs to."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from splicezoo.errors import SpliceZooError
from splicezoo.genome.bases import Bases, Floats, N, recentre, windows_at
from splicezoo.genome.candidates import ACCEPTOR, DONOR, NONE, centred_on_candidate
from splicezoo.zoo.family import Arrays, Dense, Family, Junctions, Options

Run: TypeAlias = Callable[[Arrays], Arrays]
"""A network's forward pass."""

WINDOW_BATCH = 256
_WINDOW_GRID = 24
_TINY = 1e-12


class Scores(NamedTuple):
    logits: dict[int, Floats]
    """For each kind, not yet calibrated."""
    tracks: Floats | None


@dataclass(frozen=True)
class Design:
    """A family with its options: all that it takes to build a network and to feed it."""

    family: Family
    options: Options
    trained_window: int | None = None
    """The width of the window files it was trained on. It is shown nothing beyond that, wherever it is used."""

    @property
    def dense(self) -> Dense | None:
        """Its geometry, if it scans whole stretches."""
        return None if self.trained_window else self.family.dense

    @property
    def window(self) -> int:
        return self.trained_window or int(self.options["window"])

    @property
    def padded_window(self) -> int:
        """A dense family reads a window between Ns that fill its grid."""
        return _round_up(self.window, self.family.dense.grid) if self.family.dense else self.window

    @property
    def geometry(self) -> Dense:
        return self.dense or Dense(_WINDOW_GRID, _round_up(self.window // 2 + 2, _WINDOW_GRID))

    def with_training(self, **changes: Any) -> Self:
        return replace(self, family=replace(self.family, training=replace(self.family.training, **changes)))

    def encode_windows(self, windows: Bases) -> Arrays:
        windows = recentre(windows, self.window)
        if self.family.dense:
            rows = recentre(windows, self.padded_window)
            centres = Junctions(np.arange(len(rows)), np.full(len(rows), rows.shape[1] // 2))
            return self.encode_stretches(rows, centres, centres)
        return [self.family.call("encoder", recentre(windows, self.options["window"]))]

    def encode_stretches(self, rows: Bases, donors: Junctions, acceptors: Junctions) -> Arrays:
        return list(self.family.call("encoder", rows, donors, acceptors))


@dataclass(frozen=True)
class Scorer:
    design: Design
    run: Run

    def score_windows(self, windows: Bases) -> Floats:
        """The probabilities of none, donor and acceptor at the centre of each window."""
        classes = np.empty((len(windows), 3), np.float32)
        for start in range(0, len(windows), WINDOW_BATCH):
            part = windows[start : start + WINDOW_BATCH]
            # Full batches only: one shape means one compilation, and results that do not depend on the batch.
            batch = np.pad(part, ((0, WINDOW_BATCH - len(part)), (0, 0)), constant_values=N)
            outputs = self._run(self.design.encode_windows(batch))
            if self.design.family.dense:
                outputs = [class_probabilities(batch, {DONOR: outputs[0][:, 0], ACCEPTOR: outputs[1][:, 0]})]
            classes[start : start + len(part)] = outputs[0][: len(part)]
        return classes

    def score_stretches(self, rows: Bases, junctions: dict[int, Junctions]) -> Scores:
        dense = self.design.dense
        if dense is None:
            return Scores({kind: self._by_windows(rows, at, kind) for kind, at in junctions.items()}, None)
        padded = [Junctions(*map(_fill_up, junctions[kind])) for kind in (DONOR, ACCEPTOR)]
        outputs = self._run(self.design.encode_stretches(rows, *padded))
        logits = {kind: outputs[kind - DONOR][: len(at.rows), 0] for kind, at in junctions.items()}
        return Scores(logits, outputs[2] if dense.track_step else None)

    def _by_windows(self, rows: Bases, junctions: Junctions, kind: int) -> Floats:
        width = self.design.window
        spaced = np.pad(rows, ((0, 0), (0, width)), constant_values=N)
        windows = windows_at(spaced.ravel(), junctions.rows * spaced.shape[1] + junctions.offsets, width)
        classes = self.score_windows(windows)
        others = np.delete(classes, kind, axis=1).sum(axis=1)
        return np.asarray(np.log(classes[:, kind] + _TINY) - np.log(others + _TINY))

    def _run(self, inputs: Arrays) -> Arrays:
        outputs = self.run(inputs)
        if not all(np.isfinite(output).all() for output in outputs):
            raise SpliceZooError(f"the {self.design.family.name} network gave a score that is not a number")
        return outputs


def class_probabilities(windows: Bases, logits: dict[int, Floats]) -> Floats:
    """Turn donor and acceptor logits into three classes. A kind counts only where its motif is present."""
    odds = np.zeros((len(windows), 3), np.float32)
    odds[:, NONE] = 1
    for kind, values in logits.items():
        odds[:, kind] = np.exp(values.clip(-60, 60)) * centred_on_candidate(windows, kind)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _round_up(number: int, step: int) -> int:
    return -(-number // step) * step


def _fill_up(values: np.ndarray) -> np.ndarray:
    """Round the count of junctions up, so that the runtime sees few shapes and never an empty one."""
    filled = np.zeros(_round_up(len(values) + 1, 128), np.int64)
    filled[: len(values)] = values
    return filled
