"""Bringing a model's network to life on the best runtime."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from splicezoo.errors import SpliceZooError, one_line
from splicezoo.progress import Progress
from splicezoo.zoo.bundled import BUNDLED
from splicezoo.zoo.cache import read_cached, store_cached
from splicezoo.zoo.engine import Hardware, native_logs_hidden, start_keras
from splicezoo.zoo.family import KerasModel
from splicezoo.zoo.gpu import backend_name
from splicezoo.zoo.litert import LiteRun, convert
from splicezoo.zoo.network import keras_scorer
from splicezoo.zoo.probe import passes_probe
from splicezoo.zoo.scoring import WINDOW_BATCH, Scorer

if TYPE_CHECKING:
    from splicezoo.zoo.model import Model

_MAX_SLOWDOWN = 1.5
"""LiteRT may be this much slower than Keras, since it spares the seconds and the gigabyte that TensorFlow takes."""
_TIMINGS = 3
_REFUSALS = (ValueError, RuntimeError, SpliceZooError)


class Runtime(NamedTuple):
    scorer: Scorer
    description: str


def new_runtime(model: Model, hardware: Hardware, precise: bool, progress: Progress) -> Runtime:
    """Keras on a GPU. On a CPU, LiteRT if it can serve the network, and Keras if not."""
    if hardware.gpu(progress) and (gpu := start_keras(hardware, concurrent_calls=True)):
        return _on_gpu(model, gpu, progress)
    if not precise:
        return _bundled_lite(model, progress, int8=True) or model.runtime(hardware, True, progress)
    if lite := _stored_lite(model, progress):
        return lite
    start_keras(hardware, concurrent_calls=True)
    network = model.network()
    return _new_lite(model, network, progress) or Runtime(keras_scorer(model.design, network), "Keras on the CPU")


def _on_gpu(model: Model, gpu: str, progress: Progress) -> Runtime:
    network = model.network()
    scorer = keras_scorer(model.design, network)
    if model.design.dense and (lite := _stored_lite(model, progress) or _new_lite(model, network, progress)):
        return Runtime(replace(scorer, cpu_run=lite.scorer.run), f"Keras on {gpu}, and LiteRT for short sequences")
    return Runtime(scorer, f"Keras on {gpu}")


def _stored_lite(model: Model, progress: Progress) -> Runtime | None:
    return _bundled_lite(model, progress) or _cached_lite(model)


def _bundled_lite(model: Model, progress: Progress, int8: bool = False) -> Runtime | None:
    if (path := BUNDLED / model.lite_name(int8)).exists():
        try:
            return _checked(model, path.read_bytes(), int8)
        except (OSError, *_REFUSALS) as error:
            progress.note(f"{model.name} may run more slowly, as {path.name} cannot be used: {one_line(error)}")
    return None


def _cached_lite(model: Model) -> Runtime | None:
    with suppress(*_REFUSALS):  # it is converted again
        if content := read_cached(model.lite_name()):
            return _checked(model, content)
    return None


def _new_lite(model: Model, network: KerasModel, progress: Progress) -> Runtime | None:
    design, instead = model.design, f"{model.name} runs on Keras, which is slow to start"
    if backend_name() != "TensorFlow":
        progress.note(f"{instead}, as only the TensorFlow backend can convert it for LiteRT")
        return None
    try:
        # LiteRT takes recurrent layers only with fixed shapes.
        content = convert(network, batch=None if design.family.dense else WINDOW_BATCH)
        lite = _checked(model, content)
    except Exception as error:  # a plugin's layers may be beyond LiteRT
        progress.note(f"{instead}, as LiteRT cannot run its network: {one_line(error)}")
        return None
    if not design.family.dense:
        slowdown = _batch_seconds(lite.scorer) / _batch_seconds(keras_scorer(design, network))
        if slowdown > _MAX_SLOWDOWN:
            progress.note(f"{instead}, as LiteRT takes {slowdown:.1f} times as long over its network")
            return None
    if not store_cached(model.lite_name(), content):
        progress.note(f"{model.name} will be slow to start each time, as the cache folder cannot keep its LiteRT form")
    return lite


def _checked(model: Model, content: bytes, int8: bool = False) -> Runtime:
    scorer = Scorer(model.design, LiteRun(content))
    with native_logs_hidden():
        if not passes_probe(scorer, model.card, int8):
            raise SpliceZooError("it does not give the model's stored scores")
    return Runtime(scorer, f"LiteRT in {'int8' if int8 else 'float32'} on the CPU")


def _batch_seconds(scorer: Scorer) -> float:
    """CPU time, which other programs on the machine hardly change. The best of a few leaves out the warm-up."""
    windows = np.random.default_rng(0).integers(4, size=(WINDOW_BATCH, scorer.design.window), dtype=np.uint8)
    readings = [time.process_time()]
    for _ in range(_TIMINGS):
        scorer.score_windows(windows)
        readings.append(time.process_time())
    return max(float(np.diff(readings).min()), 1e-6)
