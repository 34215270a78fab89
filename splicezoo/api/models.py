"""Opening a model."""

from splicezoo.api.arguments import checked
from splicezoo.files import PathLike
from splicezoo.zoo import model as zoo
from splicezoo.zoo.bundled import DEFAULT_MODEL


@checked
def load_model(model: zoo.Model | PathLike = DEFAULT_MODEL) -> zoo.Model:
    """By the name of a bundled or a plugin's model, or from a file. This does not load TensorFlow."""
    return zoo.load_model(model)
