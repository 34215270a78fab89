"""Starting Keras. Nothing else in the core imports it first, so that threads and device are set in time."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from splicezoo.allocator import keep_freed_memory
from splicezoo.errors import SpliceZooError
from splicezoo.progress import SILENT, Progress
from splicezoo.zoo.gpu import backend_name, find_gpu

type Device = Literal["auto", "cpu", "gpu"]


def usable_cores() -> int:
    """The least that the machine, the CPU affinity and a container's quota allow."""
    from loky import cpu_count

    return int(cpu_count())


@dataclass(frozen=True)
class Hardware:
    threads: int = field(default_factory=usable_cores)
    device: Device = "auto"
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then do the work."""

    def gpu(self, progress: Progress = SILENT) -> str | None:
        """The name of the GPU to use on this machine. Everything that depends on the device asks here."""
        if self.device == "cpu":
            return None
        name, obstacle = find_gpu(self.device == "gpu")
        if obstacle and self.device == "gpu":
            raise SpliceZooError(f"--device gpu: {obstacle}")
        if obstacle:
            _note_once(progress, f"Using the CPU, as {obstacle}")
        return name


@lru_cache(maxsize=1)
def _note_once(progress: Progress, message: str) -> None:
    progress.note(message)


def start_keras(hardware: Hardware, concurrent_calls: bool = False, progress: Progress = SILENT) -> str | None:
    """Import Keras, and return the name of the GPU that it will use, if any.

    With `concurrent_calls` the threads serve separate calls of a network; otherwise they share each call.
    """
    gpu = hardware.gpu(progress)
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # Otherwise TensorFlow takes nearly all of a card's memory at once, and JAX three quarters.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    os.environ.setdefault("KERAS_BACKEND", "tensorflow")
    keep_freed_memory()
    with native_logs_hidden():
        import keras

        # A keras.json that is meant for other projects must not change what a family builds.
        keras.config.set_image_data_format("channels_last")
        keras.config.set_floatx("float32")
        keras.config.set_epsilon(1e-7)
        if keras.backend.backend() == "jax":
            _start_jax(bool(gpu))
        else:
            _start_tensorflow(bool(gpu), hardware.threads, concurrent_calls)
        if keras_has_gpu():
            return gpu
    if hardware.device == "gpu":
        raise SpliceZooError(
            f"--device gpu: {backend_name()} sees no GPU in this process, which may have started it on the CPU"
        )
    return None


def keras_has_gpu() -> bool:
    """Whether networks run on a GPU in this process. `start_keras` comes first."""
    import keras

    if keras.backend.backend() == "jax":
        import jax

        return bool(jax.default_backend() == "gpu")
    import tensorflow as tf

    return bool(tf.config.get_visible_devices("GPU"))


def _start_tensorflow(use_gpu: bool, threads: int, concurrent_calls: bool) -> None:
    import tensorflow as tf

    tf.get_logger().setLevel("ERROR")
    tf.config.experimental.enable_tensor_float_32_execution(False)  # its rounding would fail the probe
    try:
        tf.config.threading.set_intra_op_parallelism_threads(1 if concurrent_calls else threads)
        tf.config.threading.set_inter_op_parallelism_threads(threads)
        if not use_gpu:
            tf.config.set_visible_devices([], "GPU")
    except RuntimeError:
        pass  # TensorFlow has already run in this process, and keeps the settings that it started with


def _start_jax(use_gpu: bool) -> None:
    import jax

    jax.config.update("jax_default_matmul_precision", "highest")
    if not use_gpu:
        jax.config.update("jax_platforms", "cpu")


@contextmanager
def native_logs_hidden() -> Iterator[None]:
    """TensorFlow and LiteRT print some notices straight to descriptor 2, whatever the log level."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "w") as sink, warnings.catch_warnings(action="ignore"):
            os.dup2(sink.fileno(), 2)
            yield
    finally:
        sys.stderr.flush()
        os.dup2(saved, 2)
        os.close(saved)
