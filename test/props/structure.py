"""Holds the code to ARCHITECTURE.md. Usage: structure.py CHECK."""

import ast
import graphlib
import importlib.util
import re
import sys
import sysconfig
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "lib/memkit"
FILES = {".".join(path.relative_to(ROOT / "lib").with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}
FILES = {name.removesuffix(".__init__"): path for name, path in FILES.items()}
TREES = {name: ast.parse(path.read_text()) for name, path in FILES.items()}


def imports(module):
    """The modules that one names in its imports: at its top, lazily or only for types."""
    package = ".".join(FILES[module].relative_to(ROOT / "lib").parts[:-1])
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (name if (name := f"{base}.{alias.name}") in FILES else base for alias in node.names)


def is_standard(name):
    spec = importlib.util.find_spec(name)
    origin = spec and (spec.origin or "")
    in_library = origin and origin.startswith(sysconfig.get_path("stdlib")) and "-packages" not in origin
    return name in sys.builtin_module_names or origin == "frozen" or bool(in_library)


def part_of(module):
    return module.split(".")[1] if "." in module else ""


def layers():
    table = (ROOT / "ARCHITECTURE.md").read_text().split("## Layers")[1].split("\n## ")[0]
    rows = [re.findall(r"`(\w+)/?`", line.split("|")[1]) for line in table.split("\n") if line.startswith("| `")]
    depths = {name: depth for depth, names in enumerate(rows) for name in names}
    assert not (differ := set(map(part_of, FILES)) ^ {"", *depths}), f"the table and lib/ differ in {differ}"
    for module in FILES:
        for name in imports(module):
            if name not in FILES:
                assert is_standard(name.partition(".")[0]), f"{module} imports {name}, which is not standard"
            elif part_of(name):
                assert depths[part_of(name)] >= depths[part_of(module)], f"{module} imports {name}, which is above it"


def cycles():
    graph = {module: set(imports(module)) & FILES.keys() for module in FILES}
    parts = {}
    for module, names in graph.items():
        parts.setdefault(part_of(module), set()).update(set(map(part_of, names)) - {part_of(module)})
    for each in graph, parts:
        graphlib.TopologicalSorter(each).prepare()


def owners():
    """Each pattern stands only in the modules that own its job."""
    clients = "|".join(path.stem for path in (PACKAGE / "clients").glob("[a-z]*") if path.stem != "common")
    for pattern, own in {
        r"\b(SELECT|INSERT|UPDATE) |\.db\.|\.(rows|select)\(": r"index|state\.(usage|ledger)|clients\.\w+\.database",
        r"state_home\(|\bflock\b": r"state|settings",
        r"vault\.(create|rewrite|delete)\(": r"store\.(push|transaction)",
        r"MEM_PENDING": r"store\.status|settings",
        r"\bsubprocess\b": r"external\.process|cli\.edit",  # an editor needs the terminal
        rf'"({clients})"': r"clients",
    }.items():
        for module, path in FILES.items():
            found = re.search(pattern, path.read_text())
            assert not found or re.match(rf"memkit\.({own})\b", module), f"{module} holds {found[0]!r}"


def names():
    classes = Counter(node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert not (twice := [name for name, count in classes.items() if count > 1]), f"two classes are named {twice}"


globals()[sys.argv[1]]()
