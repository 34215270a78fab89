"""A digest of the source that defines a family, which tells when its stored folds are stale."""

import ast
import hashlib
import inspect
import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from pathlib import Path

from splicezoo.zoo.registry import discover

_distributions = cache(packages_distributions)


def code_digest(family: str) -> str:
    """It covers the plugin's module and those of its own that it imports, less comments and docstrings."""
    registry = discover()
    module = sys.modules.get(registry.modules.get(family, "")) or inspect.getmodule(registry.family(family).builder)
    if not (module and (file := getattr(module, "__file__", None))):
        return ""
    root = Path(file).parents[module.__name__.count(".") + (Path(file).stem == "__init__")]
    return source_digest(module.__name__, root, registry.packages.get(family, ""))


def source_digest(module: str, root: Path, distribution: str) -> str:
    """`root` is the folder from which the module is imported."""
    sources: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in sources and (path := _source_file(name, root)) and _is_own(name, module, distribution):
            tree = ast.parse(path.read_bytes())
            sources[name] = _without_docstrings(tree)
            waiting += _imports(tree, name if path.stem == "__init__" else name.rpartition(".")[0])
    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()


def _source_file(name: str, root: Path) -> Path | None:
    place = root.joinpath(*name.split("."))
    return next((path for path in (place / "__init__.py", place.with_suffix(".py")) if path.is_file()), None)


def _is_own(name: str, plugin: str, distribution: str) -> bool:
    """An installed plugin shares its folder with every other library."""
    top = name.partition(".")[0]
    if top == plugin.partition(".")[0]:
        return True
    return top != "splicezoo" and distribution in _distributions().get(top, [distribution])


def _imports(tree: ast.Module, package: str) -> Iterator[str]:
    """Those inside functions count too, since builders import their layers late."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package.split(".")) * bool(package):
            yield (base := resolve_name("." * node.level + (node.module or ""), package))
            yield from (f"{base}.{alias.name}" for alias in node.names)


def _without_docstrings(tree: ast.Module) -> str:
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [
                line for line in node.body if not (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
            ]
    return ast.unparse(tree)
