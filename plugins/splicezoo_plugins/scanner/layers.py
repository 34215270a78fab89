"""The scanner's layers. Import this module before opening its files with `keras.models.load_model`."""

from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable("splicezoo")
class Convolution(keras.Layer):
    """A zero-padded convolution whose kernel is a matrix, because Keras's Muon updates only matrices.

    `fold` joins that many positions into one beforehand, and `unfold` splits each into that many afterwards.
    """

    def __init__(
        self,
        channels: int,
        width: int = 1,
        fold: int = 1,
        unfold: int = 1,
        relu: bool = False,
        gain: float = 1.0,
        dilation: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.channels, self.width, self.fold, self.unfold = channels, width, fold, unfold
        self.relu, self.gain, self.dilation = relu, gain, dilation

    def build(self, shape: tuple[int, ...]) -> None:
        outputs = self.unfold * self.channels
        initializer = keras.initializers.VarianceScaling(self.gain)
        self.kernel = self.add_weight((self.width * self.fold * shape[-1], outputs), initializer, name="kernel")
        self.bias = self.add_weight((outputs,), "zeros", name="bias")

    def call(self, x: Any) -> Any:
        rows = ops.shape(x)[0]
        inputs = self.fold * x.shape[-1]
        if self.width == 1:
            y = ops.matmul(ops.reshape(x, (-1, inputs)), self.kernel)
        elif self.dilation > 1:
            # TensorFlow's own dilated convolution reshuffles the batch, which is slow on a CPU.
            reach = self.width // 2 * self.dilation
            padded = ops.pad(x, ((0, 0), (reach, reach), (0, 0)))
            taps = [padded[:, at : at - 2 * reach or None] for at in range(0, 2 * reach + 1, self.dilation)]
            y = ops.matmul(ops.reshape(ops.concatenate(taps, axis=-1), (-1, self.width * inputs)), self.kernel)
        else:
            kernel = ops.reshape(self.kernel, (1, self.width, inputs, -1))
            y = ops.conv(ops.reshape(x, (rows, 1, -1, inputs)), kernel, padding="same")
        y = y + self.bias
        return ops.reshape(ops.relu(y) if self.relu else y, (rows, -1, self.channels))

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int | None, ...]:
        return shape[0], None, self.channels


@keras.saving.register_keras_serializable("splicezoo")
class TakeCells(keras.Layer):
    """Pick positions from a batch, by their number counted through all its rows."""

    def call(self, x: Any, cells: Any) -> Any:
        return ops.take(ops.reshape(x, (-1, x.shape[-1])), cells, axis=0)

    def compute_output_shape(self, x_shape: tuple[int, ...], cells_shape: tuple[int]) -> tuple[int, int]:
        return cells_shape[0], x_shape[-1]
