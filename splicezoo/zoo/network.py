"""Building and calling a design's Keras network. Call `start_keras` first."""

import random
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from splicezoo.errors import SpliceZooError
from splicezoo.zoo.engine import keras_has_gpu
from splicezoo.zoo.family import Arrays, KerasModel
from splicezoo.zoo.gpu import backend_name
from splicezoo.zoo.scoring import Design, Scorer


def build_network(design: Design, seed: int = 0) -> KerasModel:
    import keras
    from keras.src.random import seed_generator

    # Keras reseeds the global generators of Python and NumPy, so the caller's states are put back afterwards.
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        keras.utils.set_random_seed(seed)
        # Layers draw their seeds from Python's global generator, and so do a Dask worker's other threads.
        # Keras has no public way to give it a generator of its own.
        seed_generator.python_random = random.Random(seed)
        return design.family.call("builder", design.options)
    finally:
        seed_generator.python_random = random
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002


def network_outline(design: Design) -> KerasModel | None:
    """The network with no memory behind its weights, or None if its builder needs their values."""
    import keras

    with suppress(SpliceZooError), keras.StatelessScope(initialize_variables=False):
        return build_network(design)
    return None


def keras_scorer(design: Design, network: KerasModel) -> Scorer:
    on_jax, gpu = backend_name() == "JAX", keras_has_gpu()
    if gpu and not on_jax:
        network.jit_compile = False  # XLA would compile each shape for seconds, and rule out cuDNN's recurrent kernels
    predict = _jax_predictor(network) if on_jax else network.predict_on_batch

    def run(inputs: Arrays) -> Arrays:
        outputs = predict(unwrapped(inputs))
        return list(map(np.asarray, outputs if isinstance(outputs, list | tuple) else [outputs]))

    return Scorer(design, run, few_shapes=gpu or on_jax)


def _jax_predictor(network: KerasModel) -> Callable[[Any], Any]:
    """Keras's own hands the weights' memory over to each call, so no other thread could use them meanwhile."""
    import jax

    call = jax.jit(partial(network.stateless_call, training=False))
    groups = network.trainable_variables, network.non_trainable_variables
    return lambda inputs: call(*map(values_of, groups), inputs)[0]


def values_of(variables: list[Any]) -> Arrays:
    return [variable.value for variable in variables]


def unwrapped(arrays: Arrays) -> Any:
    """Keras takes a single input as an array, not as a list of one."""
    return arrays if len(arrays) > 1 else arrays[0]
