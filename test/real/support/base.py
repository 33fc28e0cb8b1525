"""A Bases file reads the same in PyYAML and in Obsidian's yaml library, and uses only what Obsidian's help documents.

Usage: base.py FILE. It prints the views' names.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

from memkit.memory import FIELDS

# Of "Bases syntax" and "Functions" in the help, the part that we have a use for.
VIEW_KEYS = {"type", "name", "limit", "filters", "groupBy", "order"}
FUNCTIONS = {"if", "list", "date", "today", ".contains", ".containsAny", ".toString", ".inFolder"}
FILE_PROPERTIES = {"name", "ext", "inFolder"}
# An expression has JavaScript's syntax, but for `if`, which is a function.
PARSE = """
const text = require("fs").readFileSync(0, "utf8");
const base = require(process.argv[1]).parse(text);
for (const each of JSON.parse(process.argv[2])) new Function(`return (${each.replace(/\\bif\\(/g, "when(")})`);
console.log(JSON.stringify(base));
"""
TOOLS = os.environ["MEM_TEST_TOOLS"]


def statements(filters):
    if isinstance(filters, str):
        return [filters]
    ((word, items),) = filters.items()
    assert word in ("and", "or", "not") and isinstance(items, list), filters
    return [statement for item in items for statement in statements(item)]


text = Path(sys.argv[1]).read_text()
base = yaml.safe_load(text)
assert base.keys() <= {"filters", "formulas", "properties", "views"}
assert all(about.keys() == {"displayName"} for about in base["properties"].values())
expressions = [*statements(base["filters"]), *base["formulas"].values(), *base["properties"]]
for view in base["views"]:
    assert view.keys() <= VIEW_KEYS and view["type"] == "table", view
    expressions += view["order"] + (statements(view["filters"]) if "filters" in view else [])
    if group := view.get("groupBy"):
        assert group.keys() == {"property", "direction"} and group["direction"] in ("ASC", "DESC"), group
        expressions.append(group["property"])
header = {"id", "type", *(name for name, field in FIELDS.items() if field.header)}
properties = {"file": FILE_PROPERTIES, "formula": base["formulas"], "note": header}
for expression in expressions:
    assert set(re.findall(r"(\.?\w+)\(", expression)) <= FUNCTIONS, expression
    for kind, name in re.findall(r"\b(file|formula|note)\.(\w+)", expression):
        assert name in properties[kind], expression
command = [f"{TOOLS}/node", "-e", PARSE, f"{TOOLS}/yaml/node_modules/yaml", json.dumps(expressions)]
assert json.loads(subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, check=True).stdout) == base
print(", ".join(view["name"] for view in base["views"]))
