"""Holds the code to ARCHITECTURE.md: imports point down its table of layers, and only to the standard library."""

import ast
import importlib.util
import re
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "lib/memkit"


def layers():
    """Each top-level module's row in the table."""
    table = (ROOT / "ARCHITECTURE.md").read_text().split("## Layers")[1].split("\n## ")[0]
    rows = [re.findall(r"`(\w+)/?`", line.split("|")[1]) for line in table.split("\n") if line.startswith("| `")]
    return {name: depth for depth, names in enumerate(rows) for name in names}


def imports(path):
    """The absolute names that a file imports when it runs, lazily or not."""
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    tree = ast.parse(path.read_text())
    tree.body = [
        node for node in tree.body if not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING")
    ]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


def is_standard(name):
    spec = importlib.util.find_spec(name)
    origin = spec and (spec.origin or "")
    in_library = origin and origin.startswith(sysconfig.get_path("stdlib")) and "-packages" not in origin
    return name in sys.builtin_module_names or origin == "frozen" or bool(in_library)


depths = layers()
present = {path.stem for path in PACKAGE.iterdir() if path.suffix == ".py" or (path / "__init__.py").exists()}
assert present - {"__init__"} == depths.keys(), (
    f"the table and lib/ differ in {(present - {'__init__'}) ^ depths.keys()}"
)
faults = []
for path in sorted(PACKAGE.rglob("*.py")):
    own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
    for name in imports(path):
        top, _, rest = name.partition(".")
        if top != "memkit":
            faults += [] if is_standard(top) else [f"{path} imports {top}, which is not in the standard library"]
        elif depths.get(rest.partition(".")[0], len(depths)) < depths.get(own, 0):
            faults.append(f"{path} imports {name}, which is above it")
assert not faults, "\n".join(faults)
