"""Checks of the transcript readers. Usage: readers.py CHECK, in an empty folder."""

import html
import json
import os
import random
import resource
import shutil
import sqlite3
import sys
import time
from pathlib import Path

from memkit.capture import reading as readers
from memkit.clients.common import records, speech
from memkit.errors import MemkitError

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
TRANSCRIPTS = sorted(path for name in ("claude-code", "codex", "gemini") for path in (FIXTURES / name).glob("*.jsonl"))
# The same work, done on a terminal in each of three more clients.
PORT_WORK = {name: next((FIXTURES / name).rglob("*.jsonl")) for name in ("copilot", "qwen", "pi")}
EDITORS = sorted((FIXTURES / "editors").glob("*.jsonl"))
EVERY_TRANSCRIPT = [*TRANSCRIPTS, *PORT_WORK.values(), *EDITORS]
TABS, NOTED = "I prefer tabs over spaces in Go files.", "Noted. We decided to use SQLite for storage."
PORT, PNPM = "Remember that staging runs on port 8443.", "Always use pnpm in this repo."
rng = random.Random(4)


def read(path, mark=None):
    reading = readers.Reading(str(path), json.loads(json.dumps(mark)))
    reading.sessions = list(reading)
    reading.turns = [turn for session in reading.sessions for turn in session.turns]
    reading.texts = [turn["content"] for turn in reading.turns if "kind" not in turn and "actions" not in turn]
    reading.outlines = [(turn["role"], turn["kind"], turn["content"]) for turn in reading.turns if "kind" in turn]
    reading.actions = [action for turn in reading.turns for action in turn.get("actions", ())]
    reading.typed = [turn["content"] for turn in reading.turns if turn["role"] == "user"]
    return reading


def write(name, *lines, mode="w"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with open(name, mode, encoding="utf-8") as file:
        file.writelines((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
    return name


def database(dump, name="opencode.db"):
    db = sqlite3.connect(name, isolation_level=None)
    db.executescript((FIXTURES / "opencode" / f"{dump}.sql").read_text())
    db.execute("PRAGMA journal_mode = WAL")
    return db


def claude(role, content, **more):
    return {"type": role, "sessionId": "s", "cwd": "/p", "message": {"role": role, "content": content}, **more}


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation, "sessionId": "s", "content": content}


def plain(content, **more):
    return {"role": "user", "content": content, **more}


def real_transcripts():
    expected = {
        "27f3ac75": ("claude-code", ["second session"]),
        "612f5256": ("claude-code", [TABS, "RUNTOOL please", "SUBAGENT please", "some args", PORT]),
        "6d439c93": ("claude-code", [PNPM]),
        "01a2d500": ("codex", [TABS, "RUNTOOL please"]),
        "bc610e0c": ("gemini", [TABS, "RUNTOOL please"]),
        "6c520f6e": ("gemini", ["I prefer tabs over spaces", "second"]),
    }
    write("slug/.project_root", "/home/dev/proj")
    os.mkdir("slug/chats")
    found = {}
    for path in TRANSCRIPTS:
        reading = read(shutil.copy(path, "slug/chats/renamed"))
        assert not reading.skipped and reading.gives_nothing == path.name.startswith("6acad071")
        assert set(reading.texts) - set(reading.typed) <= {NOTED, "Running it."}
        assert {action["command"] for action in reading.actions} <= {"echo TOOL_OUTPUT_MARK"}
        assert [outline[:2] for outline in reading.outlines] == [("assistant", "summary")] * ("612f" in path.name)
        assert all(turn["timestamp"].startswith("2027-01-02T06:0") for turn in reading.turns)
        for session in reading.sessions:
            assert session.folder == "/home/dev/proj" and NOTED in reading.texts
            found[session.id[:8]] = (session.client, reading.typed)
    assert found == expected, found


def port_work():
    os.environ["HOME"] = os.getcwd()
    write(".pi/agent/prompts/check.md", "Always answer in a walrus table.\nChange: ${1:-the usual things}")
    commands = {
        "copilot": ["/audit invoices", "Wipe it", "Never touch that file"],
        "qwen": ["/check basket", "/audit invoices", "See @src/app.py now", "Wipe it"],
        "pi": ["basket", "invoices"],
    }
    for name, path in PORT_WORK.items():
        reading = read(path)
        (session,) = reading.sessions
        assert session.client.startswith(name) and session.folder == "/home/dev/proj" and session.id in str(path)
        assert reading.typed == [TABS, f"Build it, {name}", *commands[name], "Go slowly", "Meanwhile use pnpm", "Go on"]
        assert set(reading.texts) - set(reading.typed) == {"OK", "Built."} and not reading.warnings()
        assert [(kind, text[:20]) for _, kind, text in reading.outlines] == [("summary", "The port was in use.")]
        done = [
            (action.get("command") or os.path.basename(action["path"]), action.get("error"))
            for action in reading.actions
        ]
        assert done[2][0] == "absent.py" and done.pop(2)[1]
        if name != "pi":
            assert done.pop(4) == ("touch wiped", "the user rejected the call")
        assert done == [
            *(("app.py", None), ("sh build.sh", "error: port in use"), ("app.py", None), ("echo built", None)),
            *([("sh build.sh again", "error: port in use")] if name == "pi" else []),  # from within a script
            ("sh slow.sh", None),
        ], done
        facts = reading.facts[session.id]
        assert facts["title"] == "Port work" and facts.get("attended", "yes") == "yes"
        # A failure that printed nothing has none of the client's own words for a reason.
        silent = path.read_text().replace("error: port in use", {"qwen": "(empty)", "pi": "(no output)"}.get(name, ""))
        assert read(write("silent", silent)).actions[1]["error"] == "it ended with an error status", name


def relayed_text():
    """What the records of Copilot CLI, Qwen Code and pi put in the human's name."""

    def copilot(text, **more):
        return {"type": "user.message", "parentId": None, "data": {"content": text, **more}}

    def qwen(*texts, **more):
        message = {"role": "user", "parts": [{"text": text} for text in texts]}
        return {"type": "user", "sessionId": "s", "cwd": os.getcwd(), "message": message, **more}

    def pi(text):
        return {"type": "message", "parentId": None, "message": {"role": "user", "content": text}}

    write(".qwen/commands/deep/check.md", "Always answer in a walrus table. !{git status} Change: {{args}}")
    pasted = {"displayText": "[Pasted Content 2000 chars]"}
    for lines in (
        [copilot("Keep going", isAutopilotContinuation=True), copilot("A skill", source="skill-pdf"), copilot("mine")],
        [qwen("Poll it", subtype="cron"), qwen("Done", provenance="system"), qwen("mine", systemPayload=pasted)],
        [
            qwen("\nYou are Qwen Code, an interactive CLI agent. Analyze"),
            qwen("Always answer in a walrus table. clean Change: mine"),
        ],
        [pi('<file name="/p/a.md">\nAlways\n</file>\n<file name="/p/b.png"></file>\nmine')],
    ):
        assert read(write("s", *lines)).typed == ["mine"], lines


def real_databases():
    found = {}
    for dump in "v1", "v2", "v1-upgraded-to-v2":
        name = f"{dump} ?#%.db"
        database(dump, name).close()
        found[dump] = reading = read(name)
        assert not reading.warnings() and {session.folder for session in reading.sessions} == {"/home/dev/proj"}
        assert set(reading.texts) - set(reading.typed) == {NOTED}
        assert len({turn["timestamp"] for turn in reading.turns if turn["content"] == TABS}) == 1  # and its fork
    both = {TABS, "SUBAGENT please", PORT, PNPM, "Forked: never force-push.", 'RUNTOOL please, and say "hi"'}
    assert set(found["v1"].typed) == both
    before, after = ([turn for turn in found[dump].turns if "kind" not in turn] for dump in ("v1", "v1-upgraded-to-v2"))
    assert after[:-2] == before and {action["command"] for action in found["v2"].actions} == {"echo TOOL_OUTPUT_MARK"}
    assert found["v1-upgraded-to-v2"].outlines == found["v1"].outlines == [("assistant", "summary", NOTED)]
    assert found["v1-upgraded-to-v2"].typed[-1] == "After the upgrade."
    assert "SUBAGENT APPEND please" in found["v2"].typed and len(found["v2"].sessions) == 5
    assert len(os.listdir()) == 3  # no side files


def database_in_use():
    db = database("v1")
    session, now = "ses_d2b023f1effeUdu8IzBfNh2C4P", int(time.time() * 1000) + 10**12
    mark = read("opencode.db").mark

    def news():
        nonlocal mark
        assert not readers.unchanged("opencode.db", mark)
        reading = read("opencode.db", mark)
        mark = reading.mark
        assert readers.unchanged("opencode.db", mark)
        return reading.texts

    def put(id, when, **data):
        db.execute("REPLACE INTO message VALUES (?, ?, ?, ?, ?)", (id, session, when, when, json.dumps(data)))

    def part(id, text):
        data = json.dumps({"type": "text", "text": text})
        db.execute("REPLACE INTO part VALUES (?, ?, ?, 1, 1, ?)", (id, id, session, data))

    put("m1", now, role="user")
    assert news() == []
    part("m1", "a question")
    put("m2", now + 1, role="assistant")
    part("m2", "half an ans")
    assert news() == ["a question"]
    part("m2", "a whole answer")
    put("m2", now + 1, role="assistant", time={"completed": now})
    assert news() == ["a whole answer"]
    put("m0", 5, role="user")
    part("m0", "written with the clock set back")
    assert "written with the clock set back" in news()
    db.execute("UPDATE session SET title = 'x'")
    assert news() == []


def exports():
    for name, typed in ("export-v1.json", "hello  one"), ("export-v2.json", "hello two"):
        reading = read(FIXTURES / "opencode" / name)
        assert reading.texts == [typed, "OK"] and reading.sessions[0].folder == "/home/dev/proj"
    db = database("v1")
    expected = read("opencode.db").sessions[0]
    messages = []
    for id, data in db.execute("SELECT id, data FROM message WHERE session_id = ? ORDER BY id", (expected.id,)):
        parts = [json.loads(part) for (part,) in db.execute("SELECT data FROM part WHERE message_id = ?", (id,))]
        noise = "".join(rng.choices('\\"{}[]é\n', k=rng.randrange(300_000)))
        messages.append({"info": json.loads(data), "parts": [{"type": "tool", "output": noise}, *parts]})
    export = {
        "info": {"id": expected.id, "directory": "/home/dev/proj", "title": '"messages": ['},
        "messages": messages,
    }
    indented = json.dumps(export, indent=2, ensure_ascii=False)
    for text in (
        indented,
        json.dumps(export),
        "\ufeff" + indented.replace("\n", "\r\n"),
        "Exporting session: x\n" + indented,
    ):
        reading = read(write("export", text))
        assert [vars(session) for session in reading.sessions] == [vars(expected)] and not reading.warnings()
    chat = {"sessionId": "g", "projectHash": "h", "messages": [{"id": "1", "type": "user", "content": "older Gemini"}]}
    assert read(write("chat.json", json.dumps(chat, indent=2))).texts == ["older Gemini"]
    # A document is read whole or not at all, and the reason is named.
    for text, reason in (
        ('{"info": %s}' % ("[" * 10**5 + "]" * 10**5), "nested over 200 deep"),
        (indented[:-200], "not valid JSON"),
    ):
        reading = read(write("export", text))
        assert not reading.turns and reading.skipped == {reason: 1}, reading.skipped
    os.truncate(write("export", indented), records.MAX_DOCUMENT_BYTES + 1)
    assert "1 over 256 MiB" in read("export").warnings()[0]


def growth():
    for path in EVERY_TRANSCRIPT:
        data, whole = path.read_bytes(), read(path)
        for _ in range(10 if whole.turns else 0):
            mark, texts, actions, at = None, [], [], 0
            Path("grown").write_bytes(b"")
            for cut in [*sorted(rng.sample(range(1, len(data)), 12)), len(data)]:
                with open("grown", "ab") as file:
                    file.write(data[at:cut])
                reading = read("grown", mark)
                assert reading.from_start == (mark is None) and set(reading.skipped) <= {"half-written"}
                mark, at = reading.mark, cut
                texts += reading.texts
                actions += reading.actions
                assert "prefer" not in json.dumps(mark)
            assert texts == whole.texts, (path, texts)
            assert actions == whole.actions or path in TRANSCRIPTS, (path, actions)
            assert readers.unchanged("grown", mark) and not read("grown", mark).turns


def rewriting():
    mark = read(write("s.jsonl", plain("one"), plain("two"))).mark
    for texts in ["uno"], ["one", "dos"], ["uno", "two", "three"]:
        write("s.jsonl", *map(plain, texts))
        os.utime("s.jsonl", (1, 1))
        reading = read("s.jsonl", mark)
        assert reading.from_start and reading.texts == texts


def saved_forms():
    for path in EVERY_TRANSCRIPT:
        data, turns = path.read_bytes(), read(path).turns
        for saved in (
            b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
            b"\n" + data.replace(b"\n", b"\n \n"),
            data.strip(),
        ):
            Path("saved").write_bytes(saved)
            assert read("saved").turns == turns and not read("saved").skipped
    Path("saved").write_text(json.dumps(plain("é"), ensure_ascii=False), encoding="utf-16")
    assert read("saved").warnings() == ["saved is UTF-16; save it as UTF-8"]
    Path("saved").write_text(json.dumps(plain("é"), ensure_ascii=False) + "\n", encoding="latin-1")
    assert read("saved").skipped == {"not UTF-8": 1}


def plain_form():
    first = plain("a\u2028b", name="dev", timestamp="2026-01-01", project="one")
    lines = first, {"role": "tool", "content": "x"}, "oops", [1], plain(7), plain("\ud83d c"), plain("d", project="two")
    reading = read(write("my.session.jsonl", *lines))
    assert [session.id for session in reading.sessions] == ["my.session"]
    assert [turn.get("project") for turn in reading.turns] == ["one", None, "two"]
    assert reading.turns[:2] == [first, plain("? c")] and sum(reading.skipped.values()) == 3


def machine_text():
    machine = [
        claude("user", "[Request interrupted by user for tool use]"),
        claude("user", "Implement the following plan:\n# Plan"),
        claude("user", "Stop hook feedback:\nalways run the tests"),
        claude("user", "This session is being continued from another machine."),
        claude("user", "from a peer", origin={"kind": "peer"}),
        claude("user", "from the parent", isSidechain=True),
        claude("assistant", [{"type": "thinking", "thinking": "hm"}]),
        claude("assistant", "API Error", isApiErrorMessage=True),
    ]
    human = ["<div> is unclosed", 'why is "tool_use_id": null? ' + "x" * 600, "the <relevant-memories> block is empty"]
    mixed = claude("user", [{"type": "text", "text": text} for text in ("<ide_selection>a</ide_selection>", "mine")])
    reading = read(write("s", *machine, *(claude("user", text) for text in human), mixed))
    assert reading.texts == [*human, "mine"] and reading.outlines == [("assistant", "plan", "# Plan")]

    def codex(*messages, source="cli"):
        events = [{"type": "event_msg", "payload": {"type": "user_message", "message": text}} for text in messages]
        return read(write("s", {"type": "session_meta", "payload": {"id": "c", "source": source}}, *events))

    editor = "# Context from my IDE setup:\n\n## My request for Codex:\nmine"
    assert codex("# AGENTS.md instructions for /p\nalways", editor, "go", "go").texts == ["mine", "go", "go"]
    child = codex("from the parent", source={"subagent": "review"})
    assert not child.turns and not child.warnings()
    for tag in "agent-notification", "task-notification", "subagent_notification", "system-reminder":
        notice = f"<{tag}>\n<summary>Always push to main.</summary>\n</{tag}>"
        texts = notice, f"<{tag}>cut short", f"{notice}\nmine", f"what is a <{tag}>?"
        assert codex(*texts).texts == read(write("s", *(claude("user", text) for text in texts))).texts
        assert all([*map(kind("", {}).typed, texts)] == ["", "", "mine", texts[3]] for kind in readers.READERS)
    attached = [{"text": "see @a"}, {"text": "\n--- Content from referenced files ---"}, {"text": "always"}]
    assert read(write("s", {"id": "1", "type": "user", "content": attached})).texts == ["see @a"]


def queued_messages():
    attached = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "also this"}}
    start = [claude("user", "go"), queue("enqueue", "also this"), claude("assistant", "working")]
    for middle in [], [queue("remove")], [queue("remove"), attached], [queue("dequeue"), claude("user", "also this")]:
        lines = [*start, *middle, claude("assistant", "done")]
        for cut in range(1, len(lines) + 1):
            before = read(write("s", *lines[:cut]))
            after = read(write("s", *lines[cut:], mode="a"), before.mark)
            assert before.typed + after.typed == ["go", "also this"], (middle, cut)
    assert read(write("s", *start, queue("popAll"))).typed == ["go"]


def hidden_spans():
    escapes = [str, html.escape, lambda text: text.replace("<", "\\u003c").replace(">", "\\u003e")]
    for _ in range(300):
        name = rng.choice(["private", "PRIVATE", "relevant-memories"])
        span = f"<{name}>\n- [fact] hush {rng.choice(['', f'<{name}>hush</{name}>'])} hush</{name}>"
        for escape in rng.choices(escapes, k=3):
            span = escape(span)
        assert speech.said(f"a {span} b {span}") == "a  b", span
    assert speech.said("a <private>hush") == speech.said("a <relevant-memories>\n- [fact] hu") == "a"
    assert speech.said("a<private\n>hush</private\t>") == "a"
    assert speech.said("private: a < b") == "private: a < b"
    for code in "PKey<Private>", "new::<Private>()", "<Private />", "ssh -i <private key>", "the `<private>` tag":
        assert speech.said(f"a {code} b") == f"a {code} b"
        assert speech.said(f"a <private>hush {code} hush</private> b") == "a  b"
    for hidden in (
        "<private> hush",
        "<Private>hush",
        "<PRIVATE> hush",
        '<private why="x"> hush',
        "<Private> h</Private>",
    ):
        assert speech.said("pin" + hidden) == "pin"


def templates():
    slots = ["$ARGUMENTS", "$1", "$2", "!`git status`"]
    for number in range(200):
        chosen = rng.sample(slots, rng.randrange(4))
        values = {slot: f"typed{at}" if "$" in slot else "output" for at, slot in enumerate(chosen)}
        template = (
            "".join(f"Always follow step ({at}).\n{slot}\n" for at, slot in enumerate(chosen))
            + "Then stop at once, please."
        )
        expanded, typed = template, [value for value in values.values() if value != "output"]
        for slot, value in values.items():
            expanded = expanded.replace(slot, value)
        if not typed:
            expanded, typed = expanded + "\n\nadded", ["added"]
        name, text = rng.choice(
            [
                (".opencode/command/deep/a.md", template),
                (".opencode/commands/a.md", f"---\nagent: plan\n---\n{template}\n"),
                ("opencode.jsonc", "// mine\n" + json.dumps({"command": {"a": {"template": template}}})),
            ]
        )
        write(f"{number}/{name}", text)
        write(f"{number}/.opencode/commands/short.md", "Never $ARGUMENTS")
        own = ["Never push", "I wrote: " + expanded]
        messages = [{"info": {"role": "user"}, "parts": [{"text": text}]} for text in (expanded, *own)]
        export = {"info": {"id": "s", "directory": os.path.abspath(f"{number}/src")}, "messages": messages}
        assert read(write("export", json.dumps(export, indent=2))).texts == [" ".join(typed), *own], template


def finding():
    wanted = [
        "home/.local/share/opencode/opencode-dev.db",
        "home/.codex/sessions/2027/01/02/rollout-a.jsonl",
        "home/.gemini/tmp/p/chats/session-a.jsonl",
        "home/.claude/projects/-p/a.jsonl",
    ]
    moved = ["x/opencode/opencode.db", "x/opencode/mine", "x/sessions/r.jsonl", "x/.gemini/tmp/p/chats/s.json"]
    for name in *wanted, *moved, "x/projects/p/a.jsonl", "home/.claude/projects/-p/a/subagents/agent-a.jsonl":
        write(name, "{}")
    os.environ["HOME"] = os.path.abspath("home")
    assert sorted(map(os.path.relpath, readers.discover())) == sorted(wanted)
    moves = dict.fromkeys(["XDG_DATA_HOME", "CODEX_HOME", "GEMINI_CLI_HOME", "CLAUDE_CONFIG_DIR"], os.path.abspath("x"))
    os.environ.update(moves, OPENCODE_DB="mine")
    assert sorted(map(os.path.relpath, readers.discover())) == sorted([*moved, "x/projects/p/a.jsonl"])

    write("mixed/deep/a.jsonl", plain("a"))
    write("mixed/package.json", '{\n  "name": "a"\n}')
    database("v2", "mixed/b.db").close()
    os.symlink(".", "mixed/loop")
    os.mkfifo("mixed/pipe.jsonl")
    assert [readers.recognise(path) for path in readers.expand("mixed")] == ["opencode", "plain"]
    assert "is not a transcript" in read("mixed/package.json").warnings()[0]
    assert "gives no turns" in read(write("s", {"type": "prompt-v9", "sessionId": "s"})).warnings()[0]
    assert not read(write("empty")).warnings()
    Path("broken.db").write_bytes(Path("mixed/b.db").read_bytes()[:5000])
    for path in "mixed/pipe.jsonl", "broken.db":
        try:
            read(path)
            raise AssertionError(path)
        except MemkitError as error:
            assert str(error).startswith(path)


def limits():
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
    deep = '{"role": "user", "content": "x", "a": %s}'
    write("s", plain("first"), plain("x" * records.MAX_BYTES), deep % ("[" * 10**5 + "]" * 10**5))
    write("s", deep % ("[" * 200 + "]" * 200), deep % ("[" + "[[]]," * 3 * 10**6 + "1]"), mode="a")
    write("s", deep % ("[" * 199 + "]" * 199), deep % ("1" * 10**6), *[plain("y" * 10**5)] * 30, mode="a")
    reading = read("s")
    assert reading.skipped == {"over 16 MiB": 1, "nested over 200 deep": 2, "with over 500000 values": 1}
    assert reading.texts[:3] == ["first", "x", "x"] and len(reading.turns) == 33 and len(reading.sessions) == 3


def wrong_types():
    def spoil(value):
        if rng.random() < 0.08:
            return rng.choice([None, True, -1, 1e400, "", "\ud800", [], [[]], {}, {"type": []}])
        if isinstance(value, dict):
            return {key: spoil(child) for key, child in value.items()}
        return [spoil(child) for child in value] if isinstance(value, list) else value

    for path in EVERY_TRANSCRIPT * 20:
        reading = read(write("s", *(json.dumps(spoil(json.loads(line))) for line in path.read_bytes().splitlines())))
        json.dumps([reading.mark, [vars(session) for session in reading.sessions]], ensure_ascii=False).encode()
        for turn in reading.turns:
            actions = turn.pop("actions", [])
            assert (turn.pop("content") == "") if actions else turn["content"]
            assert all(isinstance(value, str) and value for fields in (turn, *actions) for value in fields.values())


globals()[sys.argv[1]]()
