import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = [
    {"errors"},
    {"allocator", "compiled", "files", "progress"},
    {"genome"},
    {"decoder"},
    {"io", "zoo", "metrics", "workers"},
    {"scan", "datasets", "plugin"},
    {"tasks"},
    {"training"},
    {"evaluation", "testing"},
    {"api"},
    {"__init__"},
    {"cli"},
    {"__main__"},
]
RANKS = {name: rank for rank, names in enumerate(LAYERS) for name in names}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_one_way_and_the_core_names_no_family():
    for path in (ROOT / "splicezoo").rglob("*.py"):
        own = path.relative_to(ROOT / "splicezoo").parts[0].removesuffix(".py")
        for parts in imports(path):
            assert parts[0] != "splicezoo_plugins", path
            if parts[0] == "splicezoo" and (used := [*parts, "__init__"][1]) != own:
                assert RANKS[used] < RANKS[own], (path, parts)


def test_plugins_use_only_the_plugin_module():
    used = {parts[1] for path in (ROOT / "plugins").rglob("*.py") for parts in imports(path) if parts[0] == "splicezoo"}
    assert used == {"plugin"}
