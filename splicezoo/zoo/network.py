"""Building and calling a design's Keras network. `start_keras` comes first."""

from typing import Any

from splicezoo.zoo.family import Arrays, KerasModel
from splicezoo.zoo.scoring import Design, Scorer


def build_network(design: Design, seed: int = 0) -> KerasModel:
    import keras

    keras.utils.set_random_seed(seed)
    network = design.family.call("builder", design.options)
    network.jit_compile = wants_xla(design)
    return network


def wants_xla(design: Design) -> bool:
    """JAX always compiles. On a GPU TensorFlow does not, as XLA would rule out cuDNN's recurrent kernels."""
    import keras

    if keras.backend.backend() == "jax":
        return True
    import tensorflow as tf

    return design.family.training.xla and not tf.config.get_visible_devices("GPU")


def keras_scorer(design: Design, network: KerasModel) -> Scorer:
    def run(inputs: Arrays) -> Arrays:
        outputs = network.predict_on_batch(unwrapped(inputs))
        return list(outputs) if design.family.dense else [outputs]

    return Scorer(design, run)


def unwrapped(arrays: Arrays) -> Any:
    """Keras wants a lone array bare."""
    return arrays if len(arrays) > 1 else arrays[0]
