"""Real sessions, replayed through the hooks: replay.py LABELS GIT_DIR [--crowd FILE] [--tokens N] [--show].

LABELS names one person's Claude Code transcripts in GIT_DIR, the memories that their earlier sessions gave, where each
was needed later, and questions about their history. The later sessions are played event by event to the hooks that
`mem setup claude` registers. No model runs, so this shows what an agent is told, not what it then does.
"""

import argparse
import json
import re
import statistics
import subprocess
import time
from collections import Counter
from datetime import datetime, timedelta, timezone
from pathlib import Path

from harness import FLOOR, Home

PROJECT = "example.com/real/project"
FIELDS = ("text", "category", "importance", "cues", "kind", "paths", "errors", "commands")
NOT_PROMPTS = (
    *("<local-command", "<task-notification", "<bash-", "<system-reminder", "[Request interrupted"),
    *("This session is being continued", "Base directory for this skill", "Caveat:"),
)


def git_file(git_dir, commit, path):
    show = ["git", "-c", "safe.directory=*", "--git-dir", git_dir, "show", f"{commit}:{path}"]
    return subprocess.run(show, capture_output=True, check=True).stdout.decode(errors="replace")


def records(text):
    for number, line in enumerate(text.split("\n")):
        try:
            yield number, json.loads(line)
        except ValueError:
            continue


def text_of(content):
    if isinstance(content, list):
        return "\n".join(block.get("text", "") for block in content if block.get("type") == "text")
    return content if isinstance(content, str) else ""


def typed(text):
    """A slash command is stored wrapped in tags."""
    if name := re.search(r"<command-name>(.*?)</command-name>", text):
        arguments = re.search(r"(?s)<command-args>(.+?)</command-args>", text)
        return f"{name[1]} {arguments[1]}" if arguments else ""
    return "" if text.lstrip().startswith(NOT_PROMPTS) else text.strip()


def events(text):
    """The line, the event's name and the payload of each prompt and finished tool call."""
    calls = {}
    for line, record in records(text):
        if record.get("type") not in ("user", "assistant") or record.get("isSidechain") or record.get("isMeta"):
            continue
        content = record["message"].get("content")
        for block in content if isinstance(content, list) else []:
            if block.get("type") == "tool_use":
                calls[block["id"]] = {"tool_name": block["name"], "tool_input": block["input"]}
            elif block.get("type") == "tool_result" and (call := calls.get(block["tool_use_id"])):
                output = text_of(block.get("content"))
                if block.get("is_error"):
                    yield line, "PostToolUseFailure", {**call, "error": output}
                else:
                    yield line, "PostToolUse", {**call, "tool_response": record.get("toolUseResult") or output}
        if record["type"] == "user" and not record.get("isCompactSummary") and (prompt := typed(text_of(content))):
            yield line, "UserPromptSubmit", {"prompt": prompt}


class Machine(Home):
    """With one repository, and memkit wired to Claude Code."""

    def __init__(self, **settings):
        super().__init__(**{"MEM_EXTRACTOR": "none", **settings})
        self.repo = self.path / "project"
        self.run("git", "init", "--quiet", self.repo)
        self.run("git", "-C", self.repo, "remote", "add", "origin", f"https://{PROJECT}")
        self.run("mem", "setup", "claude", "--yes")
        self.hooks = json.loads((self.path / ".claude/settings.json").read_text())["hooks"]
        self.has_run, self.silent = False, []  # whether the last event had a hook; each silent call's time, in floors

    def transcript(self, git_dir, ref, ended):
        """As if it had been written in this repository, and had ended then."""
        text = git_file(git_dir, ref["commit"], ref["path"])
        text = re.sub(r'"timestamp":\s*"\d{4}-[^"]*"', f'"timestamp":"{ended:%Y-%m-%dT%H:%M:%S}Z"', text)
        return self.moved_here(text)

    def moved_here(self, text):
        root = min((record["cwd"] for _, record in records(text) if record.get("cwd")), key=len)
        return text.replace(root, str(self.repo))

    def fire(self, event, session, payload):
        """What the hooks of an event add to the model's context."""
        stdin = json.dumps({"hook_event_name": event, "cwd": str(self.repo), "session_id": session, **payload})
        subject = payload.get("tool_name") or payload.get("source", "")
        groups = [group for group in self.hooks.get(event, ()) if re.fullmatch(group.get("matcher", ".*"), subject)]
        self.has_run = bool(groups)
        replies = (self.run("sh", "-c", hook["command"], stdin=stdin) for group in groups for hook in group["hooks"])
        return "".join(json.loads(reply)["hookSpecificOutput"]["additionalContext"] for reply in replies if reply)


def play(machine, labels, keys, number, text, count, show):
    """Count one session's needs and strays, and give all that it was told."""
    session = labels["sessions"][number]["id"]
    needs = {
        (name, key, int(place.partition(":")[2]))
        for name in ("needed", "needed_at_tool")
        for key, places in labels[name].items()
        for place in places
        if place.startswith(f"{number}:")
    }
    welcome = {key for _, key, _ in needs} | {key for key, numbers in labels["harmless"].items() if number in numbers}
    context, started = machine.fire("SessionStart", session, {"source": "startup"}), False
    for line, event, payload in events(text):
        began = time.perf_counter()
        added = machine.fire(event, session, payload)
        if "tool_name" in payload and machine.has_run and not added:
            machine.silent.append((time.perf_counter() - began) / machine.seconds(*FLOOR))
        context += added
        strays = [key for memory_id, key in keys.items() if started and memory_id in added and key not in welcome]
        held = {key for memory_id, key in keys.items() if memory_id in context}
        due = [(name, key) for name, key, at in needs if at == line]
        count.update([event, *["stray"] * len(strays)])
        count.update(name for name, _ in due)
        count.update(f"{name} met" for name, key in due if key in held)
        if show and (strays or any(key not in held for _, key in due)):
            print(f"{number}:{line} stray {strays}, missed {[key for _, key in due if key not in held]}")
        started = started or event == "UserPromptSubmit"
    return context


def ask_history(machine, labels):
    found, shown, sizes = [], [], []
    for asked in labels["questions"]:
        command = ("mem-recall", "--history", "--project", PROJECT, asked["question"])
        first = list(dict.fromkeys(hit["session"] for hit in machine.json(*command)["results"]))[:5]
        found.append(any(labels["sessions"][number]["id"] in first for number in asked["sessions"]))
        output = machine.run(*command)
        shown.append(bool(re.search(asked["answer"], output, re.I | re.S)))
        sizes.append(len(output.encode()) // 4)
    print(f"session found {100 * statistics.mean(found):.0f}; answer shown {100 * statistics.mean(shown):.0f}", end="")
    print(f", in {statistics.median(sizes):.0f} tokens")


def import_file(machine, git_dir, name):
    """Put a file of the real repository into ours, and give the ids of its memories."""
    (machine.repo / name).write_text(git_file(git_dir, "HEAD", name))
    return {each["id"] for each in machine.json("mem", "import", machine.repo / name)["results"] if each["id"]}


def main(args):
    labels, count, tokens = json.loads(args.labels.read_text()), Counter(), []
    stores = json.loads(args.crowd.read_text()) if args.crowd else []
    crowd = [
        {**memory, "category": memory["category"].replace("preference", "decision")}
        for store in stores
        for memory in store["memories"]
    ]
    memories = sorted(labels["memories"] + crowd, key=lambda memory: memory["text"][::-1])
    with Machine(MEM_BRIEFING_TOKENS=args.tokens) as machine:
        given = [{"project": PROJECT, **{name: one[name] for name in FIELDS if one.get(name)}} for one in memories]
        keys = {stored["id"]: one.get("key", stored["id"]) for stored, one in zip(machine.store(given), memories)}
        imported = import_file(machine, args.git_dir, args.imported) if args.imported else set()
        for number, ref in enumerate(labels["sessions"]):
            ended = datetime.now(timezone.utc) - timedelta(minutes=20 * (len(labels["sessions"]) - number))
            text = machine.transcript(args.git_dir, ref, ended)
            if number >= labels["split"]:
                told = play(machine, labels, keys, number, text, count, args.show)
                tokens.append(len(told.encode()) // 4)
                count["imported"] += sum(map(told.count, imported))
            path = machine.path / f"{ref['id']}.jsonl"
            path.write_text(text)
            machine.run("mem-capture", path)
        for label, name in (("prompts", "needed"), ("tools", "needed_at_tool")):
            print(f"needs met at {label} {100 * count[f'{name} met'] / max(count[name], 1):.0f}", end="; ")
        print(f"stray per 100 prompts {100 * count['stray'] / count['UserPromptSubmit']:.1f}", end="; ")
        print(f"median tokens {statistics.median(tokens):.0f}")
        quick = 100 * statistics.mean(floors < 1 for floors in machine.silent)
        print(f"a silent tool hook {statistics.median(machine.silent):.2f}x floor; {quick:.0f}% started no Python")
        if imported:
            print(f"{count['imported']} lines were of the {len(imported)} memories of {args.imported}")
        ask_history(machine, labels)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("git_dir", type=Path)
    parser.add_argument("--crowd", type=Path, help="recall-coding.json, whose 100 memories are added to the project")
    parser.add_argument("--tokens", default="", help="the briefing's budget")
    parser.add_argument("--imported", metavar="FILE", help="a file of that repository to import, such as CLAUDE.md")
    parser.add_argument("--show", action="store_true", help="print each miss and each stray line")
    main(parser.parse_args())
