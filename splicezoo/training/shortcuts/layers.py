"""Quicker ways to compute some of Keras's own layers, from those layers' weights.

Each works with the batch as the last axis. Between two of them the transposes cancel, and are optimised away.
"""

from typing import Any

import keras
import tensorflow as tf

_MAX_NARROW = 8
_STOCK_RECURRENCE = {
    "activation": "tanh",
    "recurrent_activation": "sigmoid",
    "use_bias": True,
    "reset_after": True,
    "return_state": False,
    "stateful": False,
    "dropout": 0.0,
    "recurrent_dropout": 0.0,
}


class Shortcut(keras.Layer):
    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.layer, self.built = layer, True

    def compute_output_shape(self, shape: tuple[int, ...]) -> Any:
        return self.layer.compute_output_shape(shape)


class Recurrence(Shortcut):
    """An LSTM or GRU, in one direction or both."""

    @staticmethod
    def fits(layer: Any) -> bool:
        return getattr(layer, "merge_mode", "concat") == "concat" and all(
            type(one) in (keras.layers.LSTM, keras.layers.GRU)
            and (type(one), one.units, one.go_backwards) == (type(first), first.units, bool(direction))
            and all(one.get_config().get(key, value) == value for key, value in _STOCK_RECURRENCE.items())
            for first in _directions(layer)[:1]
            for direction, one in enumerate(_directions(layer))
        )

    def call(self, x: Any) -> Any:
        from splicezoo.training.shortcuts.recurrence import backward, forward

        directions = _directions(self.layer)
        units, lstm = directions[0].units, isinstance(directions[0], keras.layers.LSTM)

        @tf.custom_gradient
        def run(x: Any, weights: Any) -> Any:
            y, *saved = tf.numpy_function(forward, [x, weights, lstm], [tf.float32] * 4, stateful=False)

            def gradient(dy: Any) -> Any:
                dx, dweights = tf.numpy_function(backward, [dy, weights, lstm, *saved], [tf.float32] * 2, False)
                return tf.ensure_shape(dx, x.shape), tf.ensure_shape(dweights, weights.shape)

            return tf.ensure_shape(y, (x.shape[0], len(directions) * units, x.shape[2])), gradient

        y = run(tf.transpose(x, (1, 2, 0)), tf.stack([tf.transpose(_one_matrix(one.cell)) for one in directions]))
        if self.layer.return_sequences:
            return tf.transpose(y, (2, 0, 1))
        return tf.transpose(tf.concat([y[-1, :units], y[0, units:]], 0))


class NarrowConvolution(Shortcut):
    """With so few filters, only the batch is long enough to fill the processor's vectors."""

    @staticmethod
    def fits(layer: Any) -> bool:
        return (
            type(layer) is keras.layers.Conv1D
            and layer.input.shape[1] is not None
            and max(layer.kernel.shape[1:]) <= _MAX_NARROW
            and (layer.strides, layer.dilation_rate, layer.groups) == ((1,), (1,), 1)
            and (layer.padding, layer.data_format, layer.use_bias) == ("same", "channels_last", True)
            and layer.activation in (keras.activations.relu, keras.activations.linear, keras.activations.tanh)
        )

    def call(self, x: Any) -> Any:
        (width, _, filters), steps = self.layer.kernel.shape, x.shape[1]
        padded = tf.pad(tf.transpose(x), ((0, 0), ((width - 1) // 2, width // 2), (0, 0)))
        taps = tf.concat([padded[:, tap : tap + steps] for tap in range(width)], 0)
        kernel = tf.reshape(self.layer.kernel, (-1, filters))
        y = tf.matmul(kernel, tf.reshape(taps, (taps.shape[0], -1)), transpose_a=True) + self.layer.bias[:, None]
        return tf.transpose(tf.reshape(self.layer.activation(y), (filters, steps, -1)))


def _directions(layer: Any) -> list[Any]:
    return [layer.forward_layer, layer.backward_layer] if type(layer) is keras.layers.Bidirectional else [layer]


def _one_matrix(cell: Any) -> Any:
    """A row for each input and each hidden unit, and one for the bias."""
    if isinstance(cell, keras.layers.LSTMCell):
        return tf.concat([cell.kernel, cell.recurrent_kernel, cell.bias[None]], 0)
    # A GRU resets only the hidden state's part of its candidate, so the two parts get a block each.
    gated = 2 * cell.units
    inputs = tf.pad(tf.concat([cell.kernel, cell.bias[:1]], 0), ((0, 0), (0, cell.units)))
    hidden = tf.concat([cell.recurrent_kernel, cell.bias[1:]], 0)
    hidden = tf.concat([hidden[:, :gated], tf.zeros_like(hidden[:, gated:]), hidden[:, gated:]], 1)
    return tf.concat([inputs[:-1], hidden[:-1], inputs[-1:] + hidden[-1:]], 0)
