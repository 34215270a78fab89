"""One way to score junctions, whichever kind of family the network belongs to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from splicezoo.errors import SpliceZooError
from splicezoo.genome.bases import Bases, Floats, N, Positions, recentre, windows_at
from splicezoo.genome.candidates import DONOR, NONE, SPLICE_KINDS, STOP, centred_on_candidate
from splicezoo.genome.genetic_code import STANDARD_CODE, GeneticCode, translate_frames
from splicezoo.zoo.dense import Dense, Junctions
from splicezoo.zoo.family import Arrays, Family, Options

type Run = Callable[[Arrays], Arrays]
"""A network's forward pass."""

WINDOW_BATCH = 256
_JUNCTION_BATCH = 128
_BASES_PER_JUNCTION = 6
"""Few sequences have candidates of one kind more often than this."""
_TINY = 1e-12
_NO_JUNCTIONS = Junctions(*np.zeros((2, 0), np.int64))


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
    genetic_code: int = STANDARD_CODE
    frames_hidden: bool = False
    trained_flanks: tuple[int, int] | None = None
    """The bases that those windows had before and after the junction, if Ns filled the rest of their width."""

    @property
    def code(self) -> GeneticCode:
        code = GeneticCode.numbered(self.genetic_code)
        return code.hidden() if self.frames_hidden else code

    @property
    def dense(self) -> Dense | None:
        """Its geometry, if it scans whole stretches."""
        if self.trained_window or not (dense := self.family.dense):
            return None
        return replace(dense, context=self.family.context(self.options)) if self.family.context else dense

    @property
    def window(self) -> int:
        return self.trained_window or int(self.options["window"])

    @property
    def flanks(self) -> tuple[int, int]:
        """The bases of a window that the network sees, before the junction and after it."""
        width = self.window if self.family.dense else min(self.window, int(self.options["window"]))
        before, after = self.trained_flanks or (width, width)
        return min(before, width // 2), min(after, width - width // 2)

    @property
    def padded_window(self) -> int:
        """A dense family reads a window between Ns that fill its grid."""
        return self.family.dense.round_up(self.window) if self.family.dense else self.window

    @property
    def geometry(self) -> Dense:
        return self.dense or Dense(1, self.window // 2 + 2)

    def with_training(self, **changes: Any) -> Self:
        return replace(self, family=replace(self.family, training=replace(self.family.training, **changes)))

    def centres(self, count: int) -> dict[int, Junctions]:
        """The junctions of padded windows, for each head of a dense family."""
        assert self.family.dense
        middles = Junctions(np.arange(count), np.full(count, self.padded_window // 2))
        return dict.fromkeys(self.family.dense.kinds, middles)

    def encode_windows(self, windows: Bases, frames_from: Bases | None = None) -> Arrays:
        """`frames_from` has other bases of the same shape, whose reading frames the network is shown instead."""
        seen, other = self._as_seen(windows), None if frames_from is None else self._as_seen(frames_from)
        if self.family.dense:
            return self.encode_stretches(seen, self.centres(len(windows)), frames_from=other)
        return self._encode(seen, (), self.code, other)

    def encode_stretches(
        self,
        rows: Bases,
        junctions: Mapping[int, Junctions],
        codes: Sequence[GeneticCode] | None = None,
        frames_from: Bases | None = None,
    ) -> Arrays:
        """`codes` gives each row a genetic code of its own."""
        dense = self.family.dense
        assert dense
        heads = [] if dense.per_base else [junctions[kind] for kind in dense.kinds]
        return self._encode(rows, heads, codes or self.code, frames_from)

    def _as_seen(self, windows: Bases) -> Bases:
        windows = recentre(windows, self.window)
        if self.trained_flanks:  # the weights that met only Ns have learned nothing
            before, after = self.trained_flanks
            offsets = np.arange(self.window) - self.window // 2
            windows = np.where((-before <= offsets) & (offsets < after), windows, np.uint8(N))
        return recentre(windows, self.padded_window if self.family.dense else self.options["window"])

    def _encode(
        self,
        rows: Bases,
        junctions: Sequence[Junctions],
        codes: GeneticCode | Sequence[GeneticCode],
        frames_from: Bases | None,
    ) -> Arrays:
        translated = rows if frames_from is None else frames_from
        keywords = {"translation": translate_frames(translated, codes)} if self.family.translates else {}
        encoded = self.family.call("encoder", rows, *junctions, **keywords)
        return list(encoded) if isinstance(encoded, list | tuple) else [encoded]


@dataclass(frozen=True)
class Scorer:
    design: Design
    run: Run
    few_shapes: bool = False
    """Whether each new shape of input costs a compilation, as on a GPU."""
    cpu_run: Run | None = None
    """Beside a GPU, the same network for rows whose shapes cannot be made few."""

    def on_cpu(self) -> Scorer:
        return Scorer(self.design, self.cpu_run) if self.cpu_run else self

    def with_design(self, **changes: Any) -> Self:
        """The same network, fed in another way."""
        return replace(self, design=replace(self.design, **changes))

    def score_windows(self, windows: Bases, frames_from: Bases | None = None) -> Floats:
        """The probabilities of none, donor and acceptor at the centre of each window."""
        classes = np.empty((len(windows), 3), np.float32)
        for start in range(0, len(windows), WINDOW_BATCH):
            part = slice(start, start + WINDOW_BATCH)
            # Full batches only: one shape means one compilation, and results that do not depend on the batch.
            batch = _with_rows(windows[part], WINDOW_BATCH)
            other = None if frames_from is None else _with_rows(frames_from[part], WINDOW_BATCH)
            outputs = self._run(self.design.encode_windows(batch, other))
            if self.design.family.dense:
                logits = self._named(outputs, self.design.centres(WINDOW_BATCH)).logits
                outputs = [class_probabilities(batch, logits)]
            classes[part] = outputs[0][: len(windows) - start]
        return classes

    def score_stretches(
        self, rows: Bases, junctions: Mapping[int, Junctions], frames_from: Bases | None = None
    ) -> Scores:
        dense = self.design.dense
        if dense is None:
            return Scores({kind: self._by_windows(rows, at, kind, frames_from) for kind, at in junctions.items()}, None)
        wanted, count = {kind: junctions.get(kind, _NO_JUNCTIONS) for kind in dense.kinds}, len(rows)
        # Rounded counts of junctions give the runtime few shapes, and never an empty one.
        sizes = {kind: (len(at.rows) // _JUNCTION_BATCH + 1) * _JUNCTION_BATCH for kind, at in wanted.items()}
        if self.few_shapes:
            rows = _with_rows(rows, _power_of_two(count))
            frames_from = None if frames_from is None else _with_rows(frames_from, len(rows))
            sizes = dict.fromkeys(sizes, _power_of_two(max(rows.size // _BASES_PER_JUNCTION, *sizes.values())))
        filled = {kind: Junctions(*(_filled(values, sizes[kind]) for values in at)) for kind, at in wanted.items()}
        inputs = self.design.encode_stretches(rows, filled, frames_from=frames_from)
        logits, tracks = self._named(self._run(inputs), junctions)
        return Scores(logits, None if tracks is None else tracks[:count])

    def _named(self, outputs: Arrays, junctions: Mapping[int, Junctions]) -> Scores:
        dense = self.design.family.dense
        assert dense
        logits = {}
        for kind, (rows, offsets) in junctions.items():
            head = dense.kinds.index(kind)
            if dense.per_base:
                logits[kind] = _log_odds(outputs[0][rows, exon_bases(kind, offsets, outputs[0].shape[1])], head + 1)
            else:
                logits[kind] = outputs[head][: len(rows), 0]
        return Scores(logits, outputs[-1] if dense.track_step else None)

    def _by_windows(self, rows: Bases, junctions: Junctions, kind: int, frames_from: Bases | None) -> Floats:
        width = self.design.window

        def windows(bases: Bases) -> Bases:
            spaced = np.pad(bases, ((0, 0), (0, width)), constant_values=N)
            return windows_at(spaced.ravel(), junctions.rows * spaced.shape[1] + junctions.offsets, width)

        return _log_odds(self.score_windows(windows(rows), None if frames_from is None else windows(frames_from)), kind)

    def _run(self, inputs: Arrays) -> Arrays:
        outputs = self.run(inputs)
        if not all(np.isfinite(output).all() for output in outputs):
            raise SpliceZooError(f"the {self.design.family.name} network gave a score that is not a number")
        return outputs


def exon_bases(kind: int, offsets: Positions, length: int) -> Positions:
    """The bases at which a per-base network reports these junctions."""
    return np.asarray((offsets - (kind in (DONOR, STOP))).clip(0, length - 1))


def class_probabilities(windows: Bases, logits: Mapping[int, Floats]) -> Floats:
    """Turn donor and acceptor logits into three classes. A kind counts only where its motif is present."""
    odds = np.zeros((len(windows), 3), np.float32)
    odds[:, NONE] = 1
    for kind in SPLICE_KINDS:
        odds[:, kind] = np.exp(logits[kind].clip(-60, 60)) * centred_on_candidate(windows, kind)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _log_odds(classes: Floats, column: int) -> Floats:
    others = np.delete(classes, column, axis=1).sum(axis=1)
    return np.asarray(np.log(classes[:, column] + _TINY) - np.log(others + _TINY))


def _with_rows(rows: Bases, count: int) -> Bases:
    return np.pad(rows, ((0, count - len(rows)), (0, 0)), constant_values=N)


def _filled(values: Positions, size: int) -> Positions:
    filled = np.zeros(size, np.int64)
    filled[: len(values)] = values
    return filled


def _power_of_two(least: int) -> int:
    return 1 << max(least - 1, 0).bit_length()
