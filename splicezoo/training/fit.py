"""The training loop."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from splicezoo.errors import SpliceZooError
from splicezoo.progress import SILENT, Progress
from splicezoo.zoo.family import Arrays, KerasModel
from splicezoo.zoo.network import build_network, keras_scorer, unwrapped, wants_xla
from splicezoo.zoo.scoring import Design

_WARM_UP_STEPS = 100
_DECAY_SHARE = 0.6
_COOLING_EPOCHS = 3


class Batch(NamedTuple):
    inputs: Arrays
    targets: Arrays


class Course(NamedTuple):
    steps: int
    """In each epoch."""
    epoch: Callable[[np.random.Generator], Iterator[Batch]]
    validation: Callable[[], Iterator[Batch]]


class Fit(NamedTuple):
    epochs: int
    best_epoch: int
    validation_loss: float


class Trainer:
    """A compiled network that can be trained afresh many times, since compiling costs more than a small fold."""

    def __init__(self, design: Design, seed: int, network: KerasModel | None = None) -> None:
        from splicezoo.training.losses import losses_of

        self.design = design
        self.network = build_network(design, seed) if network is None else network
        self.scorer = keras_scorer(design, self.network)
        self._losses = losses_of(design.family)
        self.network.compile(_optimizer(design), unwrapped(self._losses), jit_compile=wants_xla(design))
        self.network.optimizer.build(self.network.trainable_variables)
        self._optimizer_start = [variable.numpy() for variable in self.network.optimizer.variables]

    def reset(self, seed: int) -> None:
        """Become what a new trainer with this seed would be, dropout's random state included."""
        fresh = build_network(self.design, seed)
        for layer, source in zip(self.network.layers, fresh.layers, strict=True):
            for variable, start in zip(layer.variables, source.variables, strict=True):
                variable.assign(start)
        self.network.optimizer.set_weights(self._optimizer_start)

    def fit(
        self,
        course: Course,
        epochs: int,
        seed: int,
        learning_rate: float | None = None,
        progress: Progress = SILENT,
        on_epoch: Callable[[KerasModel, int, float], None] | None = None,
    ) -> Fit:
        """Train, and keep the weights with the lowest validation loss, even if those are the starting ones.

        The learning rate falls to zero over the last epochs. When the loss stalls before that, the fall is
        brought forward, because weights taken at a high rate are noisy.
        """
        training = self.design.family.training
        rng = np.random.default_rng(seed)
        step, end = 0, epochs * course.steps
        warm_up, decay = min(_WARM_UP_STEPS, end / 20), _DECAY_SHARE * end
        best, best_weights = Fit(0, 0, self._loss(course)), self.network.get_weights()
        progress.start("Training", end)
        while step < end:
            for inputs, targets in course.epoch(rng):
                level = min(1, (step + 1) / warm_up, (end - step) / decay)
                self.network.optimizer.learning_rate = (learning_rate or training.learning_rate) * level
                self.network.train_on_batch(unwrapped(inputs), unwrapped(targets))
                step += 1
                progress.advance()
            epoch, loss = step // course.steps, self._loss(course)
            if loss < best.validation_loss:
                best, best_weights = Fit(epoch, epoch, loss), self.network.get_weights()
            if on_epoch:
                on_epoch(self.network, epoch, loss)
            cooled = step + _COOLING_EPOCHS * course.steps
            if epoch - best.best_epoch >= training.patience and cooled < end:
                end, decay = cooled, (cooled - step) / level
        self.network.set_weights(best_weights)
        return best._replace(epochs=step // course.steps)

    def _loss(self, course: Course) -> float:
        losses = [
            sum(
                float(np.mean(loss(target, output)))
                for loss, target, output in zip(self._losses, targets, self.scorer.run(inputs), strict=True)
            )
            for inputs, targets in course.validation()
        ]
        if not math.isfinite(mean := float(np.mean(losses))):
            raise SpliceZooError(f"training {self.design.family.name} diverged: its loss is not a number")
        return mean


def _optimizer(design: Design) -> Any:
    import keras

    training = design.family.training
    if training.optimizer == "muon":
        return keras.optimizers.Muon(training.learning_rate, weight_decay=training.weight_decay, adam_weight_decay=0.0)
    return keras.optimizers.Adam(training.learning_rate, weight_decay=training.weight_decay or None)
