"""Starting Keras. Nothing else in the core imports it first, so that threads and device are set in time."""

import ctypes
import os
import platform
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from splicezoo.errors import SpliceZooError

Device: TypeAlias = Literal["auto", "cpu", "gpu"]

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3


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

    @property
    def may_use_gpu(self) -> bool:
        """A look for NVIDIA's driver, which spares other machines the seconds that asking TensorFlow takes."""
        return self.device == "gpu" or (self.device == "auto" and shutil.which("nvidia-smi") is not None)


def start_keras(hardware: Hardware, concurrent_calls: bool = False) -> str | None:
    """Import Keras, and return the name of the GPU that it will use, if any.

    With `concurrent_calls` the threads serve separate calls of a network; otherwise they share each call.
    """
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    os.environ.setdefault("KERAS_BACKEND", "tensorflow")
    _keep_freed_memory()
    with native_logs_hidden():
        import keras

        # A keras.json that is meant for other projects must not change what a family builds.
        keras.config.set_image_data_format("channels_last")
        keras.config.set_floatx("float32")
        keras.config.set_epsilon(1e-7)
        if keras.backend.backend() == "jax":
            gpu = _start_jax(hardware)
        else:
            gpu = _start_tensorflow(hardware, concurrent_calls)
    if hardware.device == "gpu" and gpu is None:
        raise SpliceZooError(f"--device gpu: {keras.backend.backend()} sees no GPU")
    return gpu


def _keep_freed_memory() -> None:
    """glibc hands each step's arrays back to the system, and faulting them in again can double a step's time."""
    if platform.libc_ver()[0] == "glibc":
        for setting, size in {_M_TRIM_THRESHOLD: 256 << 20, _M_TOP_PAD: 64 << 20, _M_MMAP_THRESHOLD: 32 << 20}.items():
            ctypes.CDLL(None).mallopt(setting, size)


def _start_tensorflow(hardware: Hardware, concurrent_calls: bool) -> str | None:
    import tensorflow as tf

    tf.get_logger().setLevel("ERROR")
    tf.config.experimental.enable_tensor_float_32_execution(False)  # its rounding would fail the probe
    try:
        tf.config.threading.set_intra_op_parallelism_threads(1 if concurrent_calls else hardware.threads)
        tf.config.threading.set_inter_op_parallelism_threads(hardware.threads)
        if hardware.device == "cpu":
            tf.config.set_visible_devices([], "GPU")
    except RuntimeError:
        pass  # TensorFlow has already run in this process, and keeps the settings that it started with
    gpus = tf.config.get_visible_devices("GPU")
    return str(tf.config.experimental.get_device_details(gpus[0]).get("device_name", "GPU")) if gpus else None


def _start_jax(hardware: Hardware) -> str | None:
    import jax

    jax.config.update("jax_default_matmul_precision", "highest")
    if hardware.device == "cpu":
        jax.config.update("jax_platforms", "cpu")
    device = jax.devices()[0]
    return str(device.device_kind) if device.platform == "gpu" else None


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
