"""The models that come with splicezoo."""

from pathlib import Path

import splicezoo_models

from splicezoo.zoo.offers import PretrainedModel

BUNDLED = Path(splicezoo_models.__file__).parent
VARIANT_NETWORKS = BUNDLED / "variants"
"""The second networks with which some of them score variants, each under its model's file name."""
DEFAULT_MODEL = "general"


def bundled_models() -> dict[str, PretrainedModel]:
    paths = sorted(BUNDLED.glob("*.h5"), key=lambda path: (path.stem != DEFAULT_MODEL, path.stem))
    seconds = {path.stem: path for path in VARIANT_NETWORKS.glob("*.h5")}
    return {path.stem: PretrainedModel(path.stem, path, seconds.get(path.stem)) for path in paths}
