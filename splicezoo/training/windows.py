"""Training batches from labelled windows, for either kind of family."""

from collections.abc import Iterator

import numpy as np

from splicezoo.datasets.windows import Windows
from splicezoo.genome.bases import Positions
from splicezoo.genome.candidates import ACCEPTOR, DONOR, NONE, centred_on_candidate
from splicezoo.training.fit import Batch, Course
from splicezoo.zoo.family import TRACKS
from splicezoo.zoo.scoring import WINDOW_BATCH, Design

_MIN_STEPS = 8


def window_course(design: Design, training: Windows, validation: Windows) -> Course:
    """An epoch has every site, and a fresh draw of at most as many decoys."""
    size = design.family.training.batch_size
    sites, decoys = np.flatnonzero(training.labels != NONE), np.flatnonzero(training.labels == NONE)
    steps = max(-(-(len(sites) + min(len(decoys), len(sites))) // size), _MIN_STEPS)

    def epoch(rng: np.random.Generator) -> Iterator[Batch]:
        rows = rng.permutation(np.append(sites, rng.permutation(decoys)[: len(sites)]))
        return _batches(design, training, rows, steps, size)

    def held_out() -> Iterator[Batch]:
        rows = np.random.default_rng(0).permutation(len(validation))
        return _batches(design, validation, rows, -(-len(rows) // WINDOW_BATCH), WINDOW_BATCH)

    return Course(steps, epoch, held_out)


def _batches(design: Design, windows: Windows, rows: Positions, count: int, size: int) -> Iterator[Batch]:
    """The last batch is filled from the first, so that there is one shape to compile."""
    for some in np.resize(rows, (count, size)):
        bases, labels = windows.bases[some], windows.labels[some]
        inputs = design.encode_windows(bases)
        if not (dense := design.family.dense):
            yield Batch(inputs, [np.eye(3, dtype=np.float32)[labels]])
            continue
        targets = [
            np.column_stack([labels == kind, centred_on_candidate(bases, kind)]).astype(np.float32)
            for kind in (DONOR, ACCEPTOR)
        ]
        if dense.track_step:  # windows say nothing of tracks, so every state is allowed
            targets.append(np.ones((size, design.padded_window // dense.track_step, len(TRACKS)), np.float32))
        yield Batch(inputs, targets)
