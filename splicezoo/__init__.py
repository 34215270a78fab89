"""Find splice sites, introns and genes, and compare the models that find them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from splicezoo.api.evaluating import compare, evaluate
    from splicezoo.api.scanning import find_genes, predict, score, score_junctions
    from splicezoo.api.training import adapt, train
    from splicezoo.api.variants import explain, score_variants
    from splicezoo.errors import SpliceZooError
    from splicezoo.genome.genes import Gene
    from splicezoo.zoo.model import Model, load_model

__all__ = [
    "Gene",
    "Model",
    "SpliceZooError",
    "adapt",
    "compare",
    "evaluate",
    "explain",
    "find_genes",
    "load_model",
    "predict",
    "score",
    "score_junctions",
    "score_variants",
    "train",
]
_HOMES = {
    "api.evaluating": ("compare", "evaluate"),
    "api.scanning": ("find_genes", "predict", "score", "score_junctions"),
    "api.training": ("adapt", "train"),
    "api.variants": ("explain", "score_variants"),
    "errors": ("SpliceZooError",),
    "genome.genes": ("Gene",),
    "zoo.model": ("Model", "load_model"),
}


def __getattr__(name: str) -> Any:
    """Names are imported on first use, so that `--help` and plugins do not pay for pandas and Numba."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"splicezoo.{module}"), name)
    raise AttributeError(f"module 'splicezoo' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
