"""Plants every kind of made-up secret wherever text comes in. None may be in anything that we write, print or send."""

import json
import os
import urllib.request

from user import HOME, VAULT, jsonl, ok, run

from planted import PLANTED

INPUT = HOME.parent / "input"
SENTENCES = [sentence for _, sentence, _ in PLANTED]
printed = []


def do(*command, stdin="", **settings):
    done = run(*command, stdin=stdin, **settings)
    assert done.returncode == 0, (command, done.stderr)
    printed.extend((done.stdout, done.stderr))


def sent_to(variable):
    with urllib.request.urlopen(os.environ[variable].removesuffix("/v1") + "/_control/log") as reply:
        return reply.read().decode()


(INPUT / "docs").mkdir(parents=True)
mine = VAULT / "80-memory/mine"
mine.mkdir(parents=True)
for number, sentence in enumerate(SENTENCES):
    (mine / f"{number}.md").write_text(f"---\ncategory: preference\n---\n# Note {number}\n\nBy hand: {sentence}\n")
    (INPUT / f"docs/{number}.md").write_text(f"# Page {number}\n\nIn the docs of this project it says: {sentence}\n")
fields = ("text", "title", "context", "cues", "tags", "steps")
do(
    "mem-store",
    "--jsonl",
    "-",
    "--episode",
    stdin=jsonl(dict.fromkeys(fields, f"Stored: {each}") for each in SENTENCES),
)
(INPUT / "talk.jsonl").write_text(jsonl({"role": "user", "content": f"Remember that {each}"} for each in SENTENCES))
(INPUT / "list.jsonl").write_text(jsonl({"title": each, "content": f"Imported: {each}"} for each in SENTENCES))
do("mem-capture", str(INPUT / "talk.jsonl"), "--extractor", f"cmd:cat >'{HOME}/prompt'; echo '{{\"memories\": []}}'")
do("mem-capture", "--docs", str(INPUT / "docs"))
do("mem", "import", str(INPUT / "list.jsonl"))
do("mem", "edit", ok("mem-store", "Harmless")["id"], "--text", "-", stdin="\n".join(SENTENCES))
for start in range(0, len(SENTENCES), 3):
    prompt = "\n".join(["stored by hand", *SENTENCES[start : start + 3]])
    do(
        "mem",
        "hook",
        "claude",
        stdin=json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": str(start), "prompt": prompt}),
    )
for command in (
    "sync",
    "core",
    "reflect",
    "health",
    "export",
    "list --json",
    "list --injected",
    "recall --history --limit 99 remember docs",
):
    do("mem", *command.split())

assert (
    "Remember that" in (HOME / "prompt").read_text()
    and "By hand" in sent_to("MEM0_URL")
    and "Stored" in sent_to("MEM_EMBED_URL")
)
places = {"output": "\n".join(printed), "Mem0": sent_to("MEM0_URL"), "embeddings": sent_to("MEM_EMBED_URL")}
for path in HOME.rglob("*"):
    if path.is_file() and path.parent != mine:
        places[str(path)] = f"{path.name}\n{path.read_bytes().decode(errors='replace')}"
places = {place: text.lower() for place, text in places.items()}
leaks = {
    (kind, place)
    for kind, _, value in PLANTED
    for part in value.lower().split()
    for place in places
    if part[-16:] in places[place]
}
assert len(PLANTED) >= 30 and not leaks, sorted(leaks)
