"""Writes a session in any client's own form. Usage: transcripts.py CLIENT STEP..., in the session's folder.

A step is user=TEXT, say=TEXT, ask=ANSWER, call=TOOL, work, notice, odd (a new type) or rewind (the last prompt).
A second run with more steps gives the same file, as the client would have left it by then.
"""

import json
import os
import sqlite3
import sys
from datetime import datetime, timezone
from pathlib import Path

QUESTION = {"question": "Which registry?", "id": "q", "header": "Registry", "options": [{"label": "The walrus hub"}]}
ASKED = {"questions": [QUESTION]}
NOTICE = "<task-notification>done</task-notification>"
START = 1_796_000_000 + 100 * sum(sys.argv[1].encode())  # the same turn at the same time would be a fork's copy


class Session:
    """Holds the records so far. `prompt` is the number of the last prompt's record."""

    path = ""

    def __init__(self):
        self.records, self.clock, self.prompt, self.leaf = [], 0, 0, "root"
        self.start()

    def start(self):
        pass

    def add(self, **record):
        self.clock += 1
        when = datetime.fromtimestamp(START + self.clock, timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        self.records.append({**self.frame(f"r{self.clock}"), "timestamp": when, **record})
        self.leaf = f"r{self.clock}"

    def frame(self, name):
        return {"id": name, "parentId": self.leaf}

    def odd(self):
        self.add(type="hologram")

    def rewind(self):
        del self.records[self.prompt :]

    def save(self, path):
        path.write_text("".join(json.dumps(record) + "\n" for record in self.records))


class Claude(Session):
    path = ".claude/projects/p/claude.jsonl"

    def frame(self, name):
        return {"uuid": name, "parentUuid": self.leaf, "sessionId": type(self).__name__.lower(), "cwd": os.getcwd()}

    def user(self, text):
        self.add(type="user", message={"content": text})

    def say(self, text):
        self.add(type="assistant", message={"content": text})

    def call(self, tool, given=None, **more):
        self.say([{"type": "tool_use", "id": "c", "name": tool, "input": given}])
        self.add(type="user", message={"content": [{"type": "tool_result", "tool_use_id": "c"}]}, **more)

    def ask(self, answer):
        self.call("AskUserQuestion", ASKED, toolUseResult={"answers": {QUESTION["question"]: answer}})

    def notice(self):
        self.user(NOTICE)

    def rewind(self):
        self.leaf = self.records[self.prompt]["parentUuid"]


class Qwen(Claude):
    path = ".qwen/projects/p/chats/qwen.jsonl"

    def user(self, text):
        self.add(type="user", message={"parts": [{"text": text}]})

    def say(self, text):
        self.add(type="assistant", message={"parts": [{"text": text}]})

    def call(self, tool, given=None, output=""):
        self.add(type="assistant", message={"parts": [{"functionCall": {"id": "c", "name": tool, "args": given}}]})
        result = {"functionResponse": {"id": "c", "response": {"output": output}}}
        self.add(type="tool_result", message={"parts": [result]})

    def ask(self, answer):
        self.call("ask_user_question", ASKED, f"User has provided the following answers:\n\n**Registry**: {answer}")

    def work(self):
        result = "Command: make\nDirectory: (root)\nOutput: no rule\nError: (none)\nExit Code: 2\nSignal: (none)"
        self.call("run_shell_command", {"command": "make"}, result)

    def rewind(self):
        super().rewind()
        self.add(type="system", subtype="rewind", systemPayload={})


class Pi(Session):
    path = ".pi/agent/sessions/p/pi.jsonl"

    def start(self):
        self.add(type="session", id="pi", cwd=os.getcwd())

    def user(self, text):
        self.add(type="message", message={"role": "user", "content": text})

    def say(self, text):
        self.add(type="message", message={"role": "assistant", "content": text})

    def call(self, tool):
        self.say([{"type": "toolCall", "id": "c", "name": tool}])
        self.add(type="message", message={"role": "toolResult", "toolCallId": "c"})

    def notice(self):
        self.add(type="custom", customType="memkit", data={"relayed": True})
        self.user("The job has ended.")

    def rewind(self):
        self.leaf = self.records[self.prompt]["parentId"]


class Codex(Session):
    path = ".codex/sessions/rollout-codex.jsonl"

    def start(self):
        self.add(type="session_meta", payload={"id": "codex", "cwd": os.getcwd()})

    def user(self, text):
        self.add(type="event_msg", payload={"type": "user_message", "message": text})

    def say(self, text):
        self.add(type="event_msg", payload={"type": "agent_message", "message": text})

    def item(self, kind, **fields):
        self.add(type="response_item", payload={"type": kind, **fields})

    def call(self, tool, given=None, output=""):
        name = f"c{self.clock}"
        self.item("function_call", call_id=name, name=tool, arguments=json.dumps(given))
        self.item("function_call_output", call_id=name, output=output)

    def ask(self, answer):
        self.call("request_user_input", ASKED, json.dumps({"answers": {"q": {"answers": [answer]}}}))

    def notice(self):
        self.item("message", role="user", content="<subagent_notification>done</subagent_notification>")

    def rewind(self):
        self.add(type="event_msg", payload={"type": "thread_rolled_back", "num_turns": 1})

    def work(self):
        """Adds a call in each form that its versions write."""
        self.call("shell", {"command": ["bash", "-lc", "make old"]}, '{"output":"error: a","metadata":{"exit_code":2}}')
        self.call("exec_command", {"cmd": "make slow"}, "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n")
        self.call("write_stdin", {"session_id": 7}, "Chunk ID: 2\nProcess exited with code 1\nOutput:\nerror: b")
        self.item("function_call", call_id="t", name="shell_command", arguments='{"command": "make once"}')
        self.add(type="event_msg", payload={"type": "exec_command_end", "call_id": "t", "command": ["make", "once"]})
        self.item("function_call_output", call_id="t", output="Exit code: 0\nOutput:\n")
        self.item("custom_tool_call", call_id="p", name="apply_patch", input="*** Begin Patch\n*** Add File: a.py\n")
        self.item("custom_tool_call_output", call_id="p", output="Exit code: 0\nOutput:\nSuccess.")
        script = 'text(await tools.exec_command({cmd:"make \\"script\\""}))'
        self.item("custom_tool_call", call_id="s", name="exec", input=script)
        printed = 'Script completed\nOutput:\n{"exit_code":1,"output":"error: c"}'
        self.item("custom_tool_call_output", call_id="s", output=printed)
        self.call("shell_command", {"command": "rm -r build"}, "exec command rejected by user")


class Gemini(Session):
    path = ".gemini/tmp/p/chats/session-gemini.jsonl"

    def start(self):
        self.add(sessionId="gemini", projectHash="0")

    def user(self, text):
        self.add(type="user", content=text)

    def say(self, text):
        self.add(type="gemini", content=text)

    def call(self, tool, given=None, output=""):
        result = [{"functionResponse": {"response": {"output": output}}}]
        self.add(type="gemini", toolCalls=[{"name": tool, "args": given, "status": "success", "result": result}])

    def ask(self, answer):
        self.call("ask_user", ASKED, json.dumps({"answers": {"0": answer}}))

    def rewind(self):
        self.records.append({"$rewindTo": self.records[self.prompt]["id"]})

    def save(self, path):
        (path.parents[1] / ".project_root").write_text(os.getcwd())
        super().save(path)


class Copilot(Session):
    path = ".copilot/session-state/copilot/events.jsonl"

    def start(self):
        self.add(type="session.start", data={"sessionId": "copilot", "context": {"cwd": os.getcwd()}})

    def user(self, text):
        self.add(type="user.message", data={"content": text})

    def say(self, text):
        self.add(type="assistant.message", data={"content": text})

    def call(self, tool, given=None, output=""):
        self.add(type="tool.execution_start", data={"toolCallId": "c", "toolName": tool, "arguments": given})
        self.add(type="tool.execution_complete", data={"toolCallId": "c", "result": {"content": output}})

    def ask(self, answer):
        given = {"question": QUESTION["question"], "choices": ["The walrus hub"]}
        self.call("ask_user", given, f"User responded: {answer}")

    def notice(self):
        reason = "Remember: from now on, always run the quokka linter."
        self.add(type="hook.end", data={"hookType": "agentStop", "output": {"decision": "block", "reason": reason}})
        self.user(reason)


class Opencode(Session):
    path = ".local/share/opencode/opencode.db"

    def message(self, role, **part):
        self.add(role=role, part=part, at=1000 * (START + self.clock))

    def user(self, text):
        self.message("user", type="text", text=text)

    def say(self, text):
        self.message("assistant", type="text", text=text)

    def call(self, tool, **state):
        self.message("assistant", type="tool", tool=tool, state={"status": "completed", **state})

    def ask(self, answer):
        self.call("question", input=ASKED, metadata={"answers": [[answer]]})

    def notice(self):
        self.message("user", type="text", text="The job has ended.", synthetic=True)

    def odd(self):
        self.message("assistant", type="hologram")

    def save(self, path):
        path.unlink(missing_ok=True)
        with sqlite3.connect(path) as db:
            db.execute("CREATE TABLE session(id, directory, title, parent_id, time_created, time_updated)")
            db.execute("CREATE TABLE message(id, session_id, time_created, time_updated, data)")
            db.execute("CREATE TABLE part(id, message_id, data)")
            db.execute("INSERT INTO session VALUES ('opencode', ?, '', NULL, 1, 1)", (os.getcwd(),))
            for row in self.records:
                info = json.dumps({"role": row["role"], "finish": "stop"})
                db.execute("INSERT INTO message VALUES (?, 'opencode', ?, 1, ?)", (row["id"], row["at"], info))
                db.execute("INSERT INTO part VALUES (1, ?, ?)", (row["id"], json.dumps(row["part"])))


session = globals()[sys.argv[1].title()]()
for step, *text in (each.split("=", 1) for each in sys.argv[2:]):
    if step == "user":
        session.prompt = len(session.records)
    getattr(session, step)(*text)
target = Path.home() / session.path
target.parent.mkdir(parents=True, exist_ok=True)
session.save(target)
