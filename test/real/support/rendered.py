"""In two real Markdown parsers, nothing that we write acts, and our headings stay headings."""

import json
import os
import re
import subprocess

from fenced import checked_note

RENDER = """
const commonmark = require(process.argv[1] + "/commonmark");
const markdownIt = require(process.argv[1] + "/markdown-it")({ html: true, linkify: true });
const strict = (text) => new commonmark.HtmlRenderer().render(new commonmark.Parser().parse(text));
const notes = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(notes.map((text) => [strict(text), markdownIt.render(text)])));
"""
TOOLS = os.environ["MEM_TEST_TOOLS"]

bodies = [checked_note(seed).split("\n---\n", 1)[1] for seed in range(20_000)]
command = [f"{TOOLS}/node", "-e", RENDER, f"{TOOLS}/markdown/node_modules"]
rendered = subprocess.run(command, input=json.dumps(bodies).encode(), capture_output=True, check=True).stdout
assert sum("<img" in body for body in bodies) > len(bodies) / 4  # in code, and so left as it is
for body, pages in zip(bodies, json.loads(rendered)):
    for page in pages:
        assert not re.search(r"<img|&lt;%|language-dataview|<code[^>]*>\s*\$?=", page), (body, page)
        assert re.findall("<h2>(Content|Context|Related)</h2>", page) == ["Content", "Context", "Related"], (body, page)
