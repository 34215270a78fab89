"""Running any family's network quickly on a CPU. Importing this loads TensorFlow."""

from functools import cache
from typing import Any

import keras
import tensorflow as tf

from splicezoo.training.shortcuts.layers import NarrowConvolution, Recurrence
from splicezoo.zoo.engine import native_logs_hidden
from splicezoo.zoo.family import KerasModel

_MAX_XLA_PARAMETERS = 10_000
"""XLA saves the cost of dispatching small operations, but multiplies large matrices more slowly than oneDNN."""


def with_shortcuts(network: KerasModel, fixed_shapes: bool) -> KerasModel:
    """A twin on the same weights, or the network itself if no shortcut fits it."""
    twin = network
    if _can_be_rewired(network) and any(map(_shortcut, network.layers)):
        twin = keras.models.clone_model(network, clone_function=lambda layer: _shortcut(layer) or layer)
    stock = all(_is_stock(layer) or isinstance(layer, NarrowConvolution) for layer in twin.layers)
    loops = any(isinstance(layer, keras.layers.RNN | keras.layers.Bidirectional) for layer in twin.layers)
    twin.jit_compile = fixed_shapes and stock and (loops or network.count_params() <= _MAX_XLA_PARAMETERS)
    if twin.jit_compile:
        _start_xla()
    return twin


@cache
def _start_xla() -> None:
    """TensorFlow 2.20 announces its first compilation, whatever the log level."""
    with native_logs_hidden():
        tf.function(tf.square, jit_compile=True)(tf.ones(1))


def _shortcut(layer: Any) -> Any:
    plain = layer.activity_regularizer is None and layer.compute_dtype == "float32" and len(layer._inbound_nodes) == 1
    for shortcut in (Recurrence, NarrowConvolution):
        if plain and shortcut.fits(layer) and _takes_one_tensor(layer):
            return shortcut(layer)
    return None


def _takes_one_tensor(layer: Any) -> bool:
    """No initial state and no mask."""
    return isinstance(layer.input, keras.KerasTensor) and getattr(layer.input, "_keras_mask", None) is None


def _can_be_rewired(network: KerasModel) -> bool:
    return isinstance(network, keras.Sequential | keras.Function) and _is_stock(network) and network.built


def _is_stock(layer: Any) -> bool:
    """Someone's own code may use operations that XLA lacks."""
    return type(layer).__module__.startswith("keras.") and not isinstance(layer, keras.layers.Lambda)
