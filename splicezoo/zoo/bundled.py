"""The models that come with splicezoo."""

from pathlib import Path

import splicezoo_models

BUNDLED = Path(splicezoo_models.__file__).parent
DEFAULT_MODEL = "general"


def bundled_models() -> dict[str, Path]:
    paths = sorted(BUNDLED.glob("*.h5"), key=lambda path: (path.stem != DEFAULT_MODEL, path.stem))
    return {path.stem: path for path in paths}
