"""Reads Codex's tool calls, which its versions record as items, as events, or only as the model saw them."""

import re

from ...state.turns import Turn
from ..common.reader import MAX_RUNNING, PairingReader, Record, listed, mapping, rejected, string, text_of

MAX_DONE = 20  # calls; the records of one result lie close together
CALLS = ("function_call", "custom_tool_call", "local_shell_call")
OUTPUTS = ("function_call_output", "custom_tool_call_output")
PATCH = r"(?s)\s*(?:apply_patch\b[^*]{0,20})?(\*\*\* Begin Patch.*)"
# In code mode the model writes a script, which calls the shell with a string literal.
SCRIPTED = (
    r"""\btools\.(?:exec_command|shell_command)\(\s*\{[^{}]{0,300}?\b(?:cmd|command)["']?\s*:\s*"""
    r"""(["'`])((?:(?!\1)[^\\]|\\[\s\S])*)"""
)
STATUS = r'(?m)(?:^Exit code: |^Process exited with code |"exit_code": ?)(-?\d+)'
REFUSED = r"(?:exec command |patch )?rejected by user|\w+ failed.{0,80}rejected by user"
NEVER_RAN = r"(?:\w+ (?:verification )?failed|failed |Script failed|execution error)"


class Calls(PairingReader):
    """Takes each call from the first record that has its result. The mark keeps the last ids that are `done`."""

    def calls_in(self, record: Record) -> dict[str, Record]:
        payload = mapping(record.get("payload"))
        if payload.get("type") not in CALLS:
            return {}
        from ..common.questions import object_in

        given = object_in(string(payload.get("arguments"))) or payload.get("action") or {"cmd": payload.get("input")}
        return {string(payload.get("call_id")): {"name": payload.get("name", "shell"), "input": given}}

    def event(self, item: Record, when: object) -> list[Turn]:
        """Returns the actions of an item or an event that ends a command or a patch."""
        kind, call_id = item.get("type"), string(item.get("id") or item.get("call_id"))
        failed = item.get("status") == "failed" or bool(item.get("exit_code")) or item.get("success") is False
        if kind in ("FileChange", "patch_apply_end") and self._is_first_result(call_id):
            changes, error = mapping(item.get("changes")), string(item.get("stderr"))
            paths = filter(None, [*changes, *(mapping(change).get("move_path") for change in changes.values())])
            calls = [("apply_patch", {"path": path}, error) for path in paths]
        elif kind in ("CommandExecution", "exec_command_end") and item.get("source") != "unified_exec_interaction":
            if not self._is_first_result(call_id):
                return []
            calls = [("shell", {"command": _command(item.get("command"))}, string(item.get("aggregated_output")))]
            read = (part for part in listed(item.get("parsed_cmd")) if part.get("type") == "read" and not failed)
            calls += [("read", {"path": string(part.get("path"))}, "") for part in read if part.get("path")]
        else:
            return []
        if item.get("status") == "declined":
            return [made for tool, given, _ in calls if tool != "read" for made in rejected(call_id, when, tool, given)]
        return [made for call in calls for made in self.action(call_id, when, *call, failed=failed)]

    def output(self, payload: Record, when: object) -> list[Turn]:
        """Returns the turns for a call's result as the model saw it."""
        from ..common.questions import exchanges, object_in

        call_id, output = string(payload.get("call_id")), text_of(payload.get("output"))
        call = self.answered(call_id)
        name, given = string(call.get("name")), mapping(call.get("input"))
        if name == "request_user_input":
            return exchanges(self, given, mapping(object_in(output).get("answers")), when)
        if self.state.get("paginated"):  # items tell of every command and patch
            return []
        processes = self.state.setdefault("processes", {})  # the call that started each one that is running
        if running := re.search(r"(?m)^Process running with session ID (\d+)", output.partition("\nOutput:")[0]):
            if name != "write_stdin":
                self.state["processes"] = dict([*processes.items(), (running[1], call_id)][-MAX_RUNNING:])
                self.calls[call_id] = call
            return []
        if name == "write_stdin":  # which gives the result of a command that went on running
            if not (re.search(STATUS, output) and isinstance(given.get("session_id"), float)):
                return []
            call_id = processes.pop(f"{given['session_id']:.0f}", "")
            call = self.answered(call_id)
            name, given = string(call.get("name")), mapping(call.get("input"))
        return self._result(call_id, when, name, given, output) if self._is_first_result(call_id) else []

    def _result(self, call_id: str, when: object, name: str, given: Record, output: str) -> list[Turn]:
        from ..common.questions import object_in

        command, status = _command(given.get("cmd") or given.get("command")), re.search(STATUS, output)
        failed = status[1] != "0" if status else bool(re.match(NEVER_RAN, output))
        if name == "exec":
            commands = [_unescaped(literal) for _, literal in re.findall(SCRIPTED, command)]
            if not commands and re.search(r"\btools\.(?:exec|shell)_command\b", command):
                self.note_unknown("exec with a computed command")
            if len(commands) != 1:  # the output does not say which of them failed
                steps = ((f"{call_id}.{at}", when, "shell", {"command": each}, "") for at, each in enumerate(commands))
                return [made for step in steps for made in self.action(*step, failed=False)]
            name, given = "shell", {"command": commands[0]}
        elif patch := re.match(PATCH, command):
            name, given = "apply_patch", {"patchText": patch[1]}
        elif name in ("shell", "shell_command", "exec_command", "container.exec"):
            name, given = "shell", {"command": command}
        if re.match(REFUSED, output):
            return rejected(call_id, when, name, given)
        printed = re.sub(r"(?s)\A(?:Script|Command:|Chunk ID:|Exit code:|Wall time).*?\nOutput:\s*", "", output)
        printed = string(object_in(printed).get("output", printed)) if printed.startswith("{") else printed
        printed = re.sub(r"(?s)\AExit code:.*?\nOutput:\s*", "", printed)  # a script prints its call's whole result
        return self.action(call_id, when, name, given, printed, failed=failed)

    def _is_first_result(self, call_id: str) -> bool:
        done = self.state.get("done", [])
        self.state["done"] = [*done[-MAX_DONE:], call_id]
        return not call_id or call_id not in done


def _command(given: object) -> str:
    words = list(map(string, given if isinstance(given, list) else [given]))
    return words[-1] if len(words) == 3 and words[1] in ("-c", "-lc") else " ".join(words)


def _unescaped(literal: str) -> str:
    return re.sub(r"(?s)\\(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), literal)
