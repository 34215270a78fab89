"""A loss for each of a network's outputs. Importing this loads Keras."""

from typing import Any

from keras import ops

from splicezoo.zoo.family import Arrays, Family

SITE_WEIGHT = 30.0
"""Nearly all candidates are easy, so their mean loss is tiny beside that of the tracks."""
_BASES_PER_CANDIDATE = 8


def losses_of(family: Family) -> list[Any]:
    if (dense := family.dense) is None:
        return [class_loss]
    sites = [per_base_loss] if dense.per_base else [site_loss] * len(dense.heads)
    return [*sites, *([class_loss] if dense.track_step else [])]


def total_loss(family: Family, targets: Arrays, outputs: Arrays) -> float:
    return float(summed_loss(family, targets, outputs))


def summed_loss(family: Family, targets: Arrays, outputs: Arrays) -> Any:
    """As a tensor, which has a gradient."""
    return sum(ops.mean(loss(*pair)) for loss, *pair in zip(losses_of(family), targets, outputs, strict=True))


def site_loss(targets: Any, logits: Any) -> Any:
    """`targets` has a column of labels and a column of weights."""
    return SITE_WEIGHT * targets[:, 1] * (ops.softplus(logits[:, 0]) - targets[:, 0] * logits[:, 0])


def per_base_loss(allowed: Any, probabilities: Any) -> Any:
    return SITE_WEIGHT * _BASES_PER_CANDIDATE * class_loss(allowed, probabilities)


def class_loss(allowed: Any, probabilities: Any) -> Any:
    """Cross-entropy over classes or tracks, of which the truth may allow more than one."""
    return -ops.log(ops.sum(allowed * probabilities, axis=-1) + 1e-7)
