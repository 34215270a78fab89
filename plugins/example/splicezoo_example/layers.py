"""In a module of its own, which only the builder imports, because it loads Keras."""

from typing import Any

import keras


@keras.saving.register_keras_serializable("splicezoo_example")
class AddPositions(keras.Layer):
    """Add a learned vector to each position."""

    def build(self, shape: tuple[int, ...]) -> None:
        self.positions = self.add_weight(shape[1:], "random_normal", name="positions")

    def call(self, x: Any) -> Any:
        return keras.ops.add(x, self.positions)
