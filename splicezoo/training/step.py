"""Steps of gradient descent. `start_keras` comes first."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from splicezoo.zoo.family import Arrays, Family, KerasModel, Training
from splicezoo.zoo.network import unwrapped, values_of
from splicezoo.zoo.scoring import Design


class Batch(NamedTuple):
    inputs: Arrays
    targets: Arrays


type Learn = Callable[[Iterable[tuple[Batch, float]]], None]
"""Takes a step on each batch, at the learning rate beside it."""


def compile_steps(design: Design, network: KerasModel) -> tuple[Learn, Any]:
    """A function that trains the network, and the optimiser that holds its state."""
    import keras

    from splicezoo.training.losses import losses_of

    model, optimizer = runnable(design, network), _optimizer(design.family.training)
    optimizer.build(model.trainable_variables)
    # Keras's `train_on_batch` would wrap each step in Python that takes longer than a small network's whole step.
    if keras.backend.backend() == "jax":
        return _jax_steps(design.family, model, optimizer), optimizer
    model.compile(optimizer, unwrapped(losses_of(design.family)), jit_compile=model.jit_compile)
    return _tensorflow_steps(model, bool(design.dense)), optimizer


def _tensorflow_steps(model: KerasModel, sizes_vary: bool) -> Learn:
    import tensorflow as tf

    def step(inputs: Any, targets: Any, rate: Any) -> None:
        model.optimizer.learning_rate = rate
        model.train_step((unwrapped(inputs), unwrapped(targets)))

    graph = tf.function(step, jit_compile=model.jit_compile, reduce_retracing=True)

    def learn(batches: Iterable[tuple[Batch, float]]) -> None:
        for batch, rate in batches:
            if sizes_vary and not graph.experimental_get_tracing_count():
                # Left to find out that a head's number of candidates varies, TensorFlow traces again for each head.
                shapes = [[tf.TensorSpec((None, *array.shape[1:]), array.dtype) for array in some] for some in batch]
                graph.get_concrete_function(*shapes, tf.TensorSpec((), np.float32))
            graph(*batch, np.array(rate, np.float32))

    return learn


def _jax_steps(family: Family, model: KerasModel, optimizer: Any) -> Learn:
    import jax

    from splicezoo.training.losses import summed_loss

    groups = model.trainable_variables, model.non_trainable_variables, optimizer.variables

    def loss(weights: Arrays, others: Arrays, batch: Batch) -> tuple[Any, Arrays]:
        inputs = unwrapped(batch.inputs)
        outputs, others, penalties = model.stateless_call(weights, others, inputs, training=True, return_losses=True)
        return summed_loss(family, batch.targets, jax.tree.leaves(outputs)) + sum(penalties), others

    @jax.jit
    def step(weights: Arrays, others: Arrays, moments: Arrays, batch: Batch, rate: Any) -> list[Arrays]:
        moments = [rate if v is optimizer.learning_rate else old for v, old in zip(groups[2], moments, strict=True)]
        # This is precise enough for gradients, though not for scores.
        with jax.default_matmul_precision("tensorfloat32"):
            gradients, others = jax.grad(loss, has_aux=True)(weights, others, batch)
            weights, moments = optimizer.stateless_apply(moments, gradients, weights)
        return [weights, others, moments]

    def learn(batches: Iterable[tuple[Batch, float]]) -> None:
        state = list(map(values_of, groups))
        for batch, rate in batches:
            state = step(*state, batch, np.float32(rate))
            _assign(groups[0], state[0])  # the next batch may depend on the network's scores
        for variables, values in zip(groups, state, strict=True):
            _assign(variables, values)

    return learn


def _assign(variables: list[Any], values: Arrays) -> None:
    for variable, value in zip(variables, values, strict=True):
        variable.assign(value)


def runnable(design: Design, network: KerasModel) -> KerasModel:
    """What to call and to train in the network's place: it shares the weights, and says whether to use XLA."""
    import keras

    if keras.backend.backend() == "jax":
        return network
    import tensorflow as tf

    if tf.config.get_visible_devices("GPU"):
        network.jit_compile = False  # XLA would rule out cuDNN's recurrent kernels
        return network
    from splicezoo.training.shortcuts import with_shortcuts

    return with_shortcuts(network, fixed_shapes=design.family.dense is None)


def _optimizer(training: Training) -> Any:
    from keras import optimizers

    if training.optimizer == "muon":
        return optimizers.Muon(training.learning_rate, weight_decay=training.weight_decay, adam_weight_decay=0.0)
    kind = {"adam": optimizers.Adam, "rmsprop": optimizers.RMSprop, "sgd": optimizers.SGD}[training.optimizer]
    return kind(training.learning_rate, weight_decay=training.weight_decay or None)
