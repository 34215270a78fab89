"""The training loop."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from splicezoo.errors import SpliceZooError
from splicezoo.progress import SILENT, Progress
from splicezoo.training.checkpoint import Checkpoint
from splicezoo.training.step import Batch, compile_steps, runnable
from splicezoo.zoo.family import Arrays, KerasModel
from splicezoo.zoo.network import build_network, keras_scorer
from splicezoo.zoo.scoring import Design, Scorer

type Measures = dict[str, float]

_WARM_UP_STEPS = 100
_DECAY_SHARE = 0.6
_COOLING_EPOCHS = 3


class Schedule(NamedTuple):
    steps: int
    """In each epoch."""
    epoch: Callable[[np.random.Generator], Iterator[Batch]]
    check: Callable[[Scorer], Measures]
    """On held-out data. One of the measures is the `loss`."""
    structure_epoch: Callable[[np.random.Generator, Scorer], Iterator[Batch]] | None = None
    """An epoch that also learns from what the decoder makes of the network's present scores."""


class Fit(NamedTuple):
    history: list[Measures]
    """Before the first epoch, and after each."""
    best_epoch: int

    @property
    def epochs(self) -> int:
        return len(self.history) - 1


@dataclass
class _Run:
    """How far a run has come. The learning rate falls over the last `decay` steps before `end`."""

    step: int
    end: int
    decay: float
    history: list[Measures]
    best_epoch: int
    random: dict[str, Any]


class Trainer:
    """A compiled network that can be trained afresh many times, since compiling costs more than a small fold."""

    def __init__(self, design: Design, seed: int, network: KerasModel | None = None) -> None:
        self.design = design
        self.network = build_network(design, seed) if network is None else network
        self._learn, self._optimizer = compile_steps(design, self.network)
        self._variables = [*self.network.variables, *self._optimizer.variables]
        self._optimizer_start = [variable.numpy() for variable in self._optimizer.variables]
        self.scorer = keras_scorer(design, runnable(design, self.network))

    def reset(self, seed: int) -> None:
        """Become what a new trainer with this seed would be, dropout's random state included."""
        fresh = build_network(self.design, seed)
        for layer, source in zip(self.network.layers, fresh.layers, strict=True):
            for variable, start in zip(layer.variables, source.variables, strict=True):
                variable.assign(start)
        self._optimizer.set_weights(self._optimizer_start)

    def state(self) -> Arrays:
        return [variable.numpy() for variable in self._variables]

    def restore(self, arrays: Arrays) -> Arrays:
        """Take a `state` from the start of the list, and return the rest."""
        for variable, values in zip(self._variables, arrays, strict=False):
            variable.assign(values)
        return arrays[len(self._variables) :]

    def fit(
        self,
        schedule: Schedule,
        seed: int,
        progress: Progress = SILENT,
        checkpoint: Checkpoint | None = None,
        keep_last: bool = False,
    ) -> Fit:
        """Train, and keep the weights with the lowest held-out loss, even if those are the starting ones.

        The learning rate falls to zero over the last epochs. When the loss stalls before that, the fall is
        brought forward, because weights taken at a high rate are noisy. Plain training does none of this.
        """
        training = self.design.family.training
        rng, plain = np.random.default_rng(seed), training.patience is None
        steps, best_weights = training.epochs * schedule.steps, self.network.get_weights()
        warm_up = min(_WARM_UP_STEPS, steps / 20)
        if stored := checkpoint and checkpoint.load():
            run, best_weights = _Run(**stored[0]), self.restore(stored[1])
            rng.bit_generator.state = run.random
            progress.note(f"Resuming after epoch {len(run.history) - 1}")
        else:
            run = _Run(0, steps, _DECAY_SHARE * steps, [self._check(schedule)], 0, {})

        def level(step: int) -> float:
            return 1 if plain else min(1, (step + 1) / warm_up, (run.end - step) / run.decay)

        def with_rates(batches: Iterator[Batch]) -> Iterator[tuple[Batch, float]]:
            for batch in batches:
                yield batch, training.learning_rate * level(run.step)
                run.step += 1
                progress.advance()

        progress.start("Training", run.end - run.step)
        while run.step < run.end:
            if schedule.structure_epoch and run.end - run.step <= training.structure_epochs * schedule.steps:
                # The held-out loss knows nothing of whole genes, so it cannot judge these epochs.
                batches, keep_last = schedule.structure_epoch(rng, self.scorer), True
            else:
                batches = schedule.epoch(rng)
            self._learn(with_rates(batches))
            epoch = len(run.history)
            run.history.append(self._check(schedule))
            if plain or keep_last or run.history[epoch]["loss"] < run.history[run.best_epoch]["loss"]:
                run.best_epoch, best_weights = epoch, self.network.get_weights()
            cooled = run.step + _COOLING_EPOCHS * schedule.steps
            if training.patience and epoch - run.best_epoch >= training.patience and cooled < run.end:
                run.end, run.decay = cooled, (cooled - run.step) / level(run.step - 1)
            if checkpoint:
                run.random = dict(rng.bit_generator.state)
                checkpoint.save(vars(run), self.state() + best_weights)
        self.network.set_weights(best_weights)
        return Fit(run.history, run.best_epoch)

    def _check(self, schedule: Schedule) -> Measures:
        finite = all(np.isfinite(weights).all() for weights in self.network.get_weights())
        if not finite or not math.isfinite((measures := schedule.check(self.scorer))["loss"]):
            raise SpliceZooError(f"training {self.design.family.name} diverged; try a lower learning rate")
        return measures
