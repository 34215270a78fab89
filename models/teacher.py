"""Training a scanner beside a wider one, whose probabilities it learns as well as the labels (distillation).

Importing this loads Keras.
"""

from functools import partial
from typing import Any

import keras
from keras import ops

from splicezoo.training.losses import losses_of, site_loss
from splicezoo.training.step import Learner
from splicezoo.zoo.family import KerasModel
from splicezoo.zoo.network import build_network
from splicezoo.zoo.scoring import Design

_WIDER = 2
_TEACHER_SHARE = 0.6


def with_teacher(design: Design, network: KerasModel, seed: int) -> Learner:
    teacher = build_network(Design(design.family, {key: _WIDER * size for key, size in design.options.items()}), seed)
    pairs = zip(network.outputs, teacher(network.inputs), strict=True)
    both = keras.Model(network.inputs, [ops.stack(pair) for pair in pairs])
    return Learner(both, [partial(_joint_loss, loss) for loss in losses_of(design.family)])


def _joint_loss(loss: Any, targets: Any, outputs: Any) -> Any:
    student, teacher = outputs[0], outputs[1]
    lesson = ops.stop_gradient(teacher)
    if loss is site_loss:
        imitation = loss(ops.concatenate([ops.sigmoid(lesson), targets[:, 1:]], axis=1), student)
    else:
        imitation = -ops.sum(lesson * ops.log(student + 1e-7), axis=-1)
    return loss(targets, teacher) + (1 - _TEACHER_SHARE) * loss(targets, student) + _TEACHER_SHARE * imitation
