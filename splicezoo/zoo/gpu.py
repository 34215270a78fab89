"""Finding out whether Keras can use a GPU, without loading its backend into this process."""

import ctypes.util
import json
import os
import re
import subprocess
import sys
import sysconfig
from contextlib import suppress
from datetime import date
from functools import cache
from glob import glob
from pathlib import Path
from typing import NamedTuple

from splicezoo.zoo.cache import read_cached, store_cached

_DRIVER_SECONDS, _BACKEND_SECONDS = 20, 300
_ANSWER_FILE = "gpu-answer"
_QUESTIONS = {
    "TensorFlow": """import tensorflow as tf
for gpu in tf.config.list_physical_devices("GPU"):
    print("GPU:", tf.config.experimental.get_device_details(gpu).get("device_name", "GPU"))""",
    "JAX": """import jax
for gpu in jax.devices("gpu"):
    print("GPU:", gpu.device_kind)""",
}
# TensorFlow names a missing library only at this log level.
_VERBOSE = {"TF_CPP_MIN_LOG_LEVEL": "0", "TF_CPP_VMODULE": "dso_loader=1"}
_COMPLAINT = re.compile(r"(?:Could not load|Cannot dlopen|failed call to|Ignoring visible|^[\w.]*Error:).*", re.M)
_ADVICE = "on Linux, splicezoo's `gpu` extra brings CUDA's libraries"


class Gpu(NamedTuple):
    """With neither field, there is no sign of one."""

    name: str | None = None
    """Set only if it can be used."""
    obstacle: str = ""


def backend_name() -> str:
    return "JAX" if os.environ.get("KERAS_BACKEND") == "jax" else "TensorFlow"


@cache
def find_gpu(insist: bool) -> Gpu:
    """Only the backend knows for sure, but it takes seconds to load. So quick signs come first, unless we `insist`."""
    cards = _cards()
    if not insist and not cards:
        return Gpu()
    if not insist and not _has_cudnn():
        return Gpu(obstacle=f"cuDNN is not installed; {_ADVICE}")
    setup = _setup(cards)
    stored_setup, *answer = json.loads(read_cached(_ANSWER_FILE) or "[null]")
    if stored_setup == setup and (Gpu(*answer).name or not insist):
        return Gpu(*answer)
    gpu = _ask_backend()
    store_cached(_ANSWER_FILE, json.dumps([setup, *gpu]).encode())
    return gpu


def _cards() -> list[str]:
    """The cards that NVIDIA's driver shows to this process."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return []
    try:
        listing = _run(["nvidia-smi", "-L"], _DRIVER_SECONDS).stdout
    except FileNotFoundError:  # some containers get the card without the program
        return glob("/dev/nvidia[0-9]*")
    except OSError, subprocess.TimeoutExpired:
        return []
    return re.findall(r"^GPU \d+: .*", listing, re.M)


def _has_cudnn() -> bool:
    """Both backends need it. It may come from pip, conda, an environment module or the system."""
    folders = [folder for entry in sys.path for folder in Path(entry).glob("nvidia/*/lib")]
    folders += [Path(sys.prefix, "lib"), *map(Path, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))]
    found = (glob("libcudnn.so*", root_dir=folder) for folder in folders)
    return any(found) or ctypes.util.find_library("cudnn") is not None


def _setup(cards: list[str]) -> list[object]:
    """What the backend's answer depends on. The date ends an answer that had some other, passing cause."""
    setup: list[object] = [cards, backend_name(), sys.prefix, str(date.today())]
    setup += map(os.environ.get, ("CUDA_VISIBLE_DEVICES", "LD_LIBRARY_PATH", "PYTHONPATH", "JAX_PLATFORMS"))
    for changed_by_installing in (sysconfig.get_path("platlib"), "/etc/ld.so.cache"):
        with suppress(OSError):
            setup.append(os.stat(changed_by_installing).st_mtime_ns)
    return setup


def _ask_backend() -> Gpu:
    """In a process of its own, where it may log freely, and which gives its memory back."""
    backend = backend_name()
    try:
        result = _run([sys.executable, "-P", "-c", _QUESTIONS[backend]], _BACKEND_SECONDS)
    except subprocess.TimeoutExpired:
        return Gpu(obstacle=f"{backend} did not list its devices within {_BACKEND_SECONDS} s")
    if named := re.search("^GPU: (.+)", result.stdout, re.M):
        return Gpu(named[1])
    complaints = dict.fromkeys(re.split(r"; dlerror|\. Please", line)[0] for line in _COMPLAINT.findall(result.stderr))
    reason = "; ".join(complaints) or f"it gives no reason, and exits with status {result.returncode}"
    return Gpu(obstacle=f"{backend} sees no GPU ({reason})" + f"; {_ADVICE}" * ("Cannot dlopen" in reason))


def _run(command: list[str], seconds: int) -> subprocess.CompletedProcess[str]:
    # Standard input may be the user's genome.
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        timeout=seconds,
        env=os.environ | _VERBOSE,
    )
