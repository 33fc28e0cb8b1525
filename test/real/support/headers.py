"""Our headers read the same in PyYAML and in the yaml library that Obsidian bundles, also after that rewrites them."""

import json
import os
import random
import subprocess

import yaml
from notes import PATH, assert_same, random_memory

from memkit.vault.inert import restore
from memkit.vault.note import HEADER, Note, render

REWRITE = """
const yaml = require(process.argv[1]);
const options = { nullStr: "", lineWidth: 0, aliasDuplicateObjects: false };
const headers = JSON.parse(require("fs").readFileSync(0, "utf8")).map((text) => yaml.parse(text));
console.log(JSON.stringify(headers.map((header) => [header, yaml.stringify(header, options)])));
"""
TOOLS = os.environ["MEM_TEST_TOOLS"]

memories = [random_memory(random.Random(seed)) for seed in range(3000)]
headers, bodies = zip(*(render(memory)[4:].split("\n---\n", 1) for memory in memories))
command = [f"{TOOLS}/node", "-e", REWRITE, f"{TOOLS}/yaml/node_modules/yaml"]
by_obsidian = json.loads(
    subprocess.run(command, input=json.dumps(headers).encode(), capture_output=True, check=True).stdout
)
for memory, header, body, (parsed, rewritten) in zip(memories, headers, bodies, by_obsidian):
    for read in (yaml.safe_load(header), parsed):
        for key in ("id", *(name for name, field in HEADER.items() if field.form != "date")):
            assert restore(read.get(key) or "") == getattr(memory, key), (key, read, header)
        assert tuple(map(restore, read["tags"][2:])) == memory.tags and str(read["created"]) == memory.created, header
    assert_same(Note(f"---\n{rewritten}---\n{body}", PATH).memory(0), memory, rewritten)
