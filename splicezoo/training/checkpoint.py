"""The state of a training run after an epoch, kept on disk so that the same command resumes after a kill."""

import hashlib
import json
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from splicezoo.errors import SpliceZooError
from splicezoo.files import PathLike, whole_file
from splicezoo.zoo.family import Arrays


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    key: str
    """A digest of all that the run depends on. Another run's checkpoint is ignored."""

    @classmethod
    def beside(cls, output: PathLike, *facts: object) -> Self:
        key = hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()
        return cls(Path(f"{output}.checkpoint"), key)

    def save(self, state: dict[str, Any], arrays: Arrays) -> None:
        """A disk too full for this must not end the run: it may still have room for the model."""
        with suppress(OSError, SpliceZooError), whole_file(self.path) as scratch, scratch.open("wb") as file:
            np.savez(file, *arrays, state=json.dumps({"key": self.key, **state}))

    def load(self) -> tuple[dict[str, Any], Arrays] | None:
        with suppress(OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile), np.load(self.path) as file:
            state = json.loads(str(file["state"]))
            if state.pop("key") == self.key:
                return state, [file[f"arr_{number}"] for number in range(len(file.files) - 1)]
        return None

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)
