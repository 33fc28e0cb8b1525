"""Reads Codex's transcripts, which it calls rollouts."""

import re

from ...memory import epoch
from ...state.turns import PLAN, SUMMARY, Turn
from ..common.client import folder_from
from ..common.reader import WAKING, Record, mapping, reply, string, text_of, turn
from ..common.speech import said
from .calls import CALLS, OUTPUTS, Calls

PROMPT_SLOTS = r"\$\$|(?P<argument>\$[1-9]|\$[A-Z][A-Z0-9_]*)"
ROLES = {"UserMessage": "user", "user_message": "user", "AgentMessage": "assistant", "agent_message": "assistant"}

APPROVAL = "Implement the plan."  # what the client sends when the human accepts one
HANDED_ON = "A previous agent produced the plan below"  # opens a new session that starts on an accepted plan


class Rollout(Calls):
    """Reads messages only from events: `response_item` lines repeat them, mixed with the client's own text."""

    client = "codex"
    previous, asked, plan = ("", ""), ("", ""), ""
    added_tags = ("environment_context", "user_instructions", "turn_aborted")
    notices = (
        r"<(?:user_shell_command|user_action|hook_prompt|environment_context|user_instructions|skill)[ >]",
        rf"# AGENTS\.md instructions|Generate a file named AGENTS\.md that serves|{HANDED_ON}",
    )
    known = (
        r"session_meta|turn_\w+|compacted|world_state|inter_agent_\w+|ghost_snapshot|compaction\w*|error|warning"
        r"|(?:user_|agent_)?message|(?:agent_)?reasoning\w*|token_\w+|task_\w+|thread_\w+|context_compacted|undo_\w+"
        r"|(?:function|custom_tool|local_shell)_call(?:_output)?|(?:exec_command|patch_apply)_\w+|item_started"
        r"|(?:web_search|tool_search|image_generation|view_image|mcp|dynamic_tool|collab|sub_agent|guardian)_\w+"
        r"|\w+_review_mode|(?:User|Agent)Message|CommandExecution|FileChange|Plan|Reasoning|WebSearch|Image\w+|Sleep"
        r"|\w+ToolCall|ContextCompaction|HookPrompt|Extension|SubAgent\w+|\w+ReviewMode"
    )

    @staticmethod
    def claims(record: Record) -> bool:
        return record.get("type") in ("session_meta", "event_msg", "response_item") and "payload" in record

    def type_of(self, record: Record) -> str:
        is_wrapper = record.get("type") in ("event_msg", "response_item")
        return string((_item(mapping(record.get("payload"))) if is_wrapper else record).get("type"))

    def read(self, record: Record) -> list[Turn]:
        kind, payload, when = record.get("type"), mapping(record.get("payload")), record.get("timestamp")
        if kind == "session_meta" and "child" not in self.state:  # any later header was copied from a parent
            source, git = payload.get("source"), mapping(payload.get("git"))
            self.state["child"] = "subagent" in mapping(source) or payload.get("thread_source") == "subagent"
            self.state["paginated"] = payload.get("history_mode") == "paginated"
            self.note("id", payload.get("id"))
            self.tell_attended(source != "exec")
            self.tell("branch", git.get("branch"))
            self.move_to(payload.get("cwd"))
            self.name_origin(payload.get("cwd"), git.get("repository_url"))
        elif kind == "turn_context":
            self.move_to(payload.get("cwd"))
        elif self.state.get("child"):
            return []
        elif kind == "compacted":  # its first line is a preamble
            return reply(string(payload.get("message")).partition("\n")[2], when, SUMMARY)
        elif kind == "event_msg":
            return self._event(_item(payload), when)
        elif payload.get("type") in OUTPUTS:
            return self.output(payload, when)
        elif payload.get("type") in CALLS:
            self.calls.update(self.calls_in(record))
        elif payload.get("role") == "user" and re.match(WAKING, text_of(payload.get("content"))):
            self.note_notice()
        return []

    def _event(self, item: Record, when: object) -> list[Turn]:
        count = item.get("num_turns")
        if item.get("type") == "Plan":
            self.plan = string(item.get("text"))
        elif item.get("type") == "thread_rolled_back" and isinstance(count, float) and count >= 1:
            prompts = self.state.get("prompts", [])
            if prompts:
                self.take_back(prompts[-int(min(count, len(prompts)))][0], epoch(string(when)))
        return self._message(item, when) or self.event(item, when)

    def _message(self, item: Record, when: object) -> list[Turn]:
        from ..common.templates import templates_in, without_template

        form = string(item.get("type"))
        if form not in ROLES:
            return []
        role, text = ROLES[form], text_of(item.get("content") or item.get("message"))
        if role == "user":
            if self.asked[0] == form or self.asked[1] != text:  # or it is the same prompt in its other form
                self.note_prompt(when, when)
            self.asked = form, text
            if text.lstrip().startswith("# "):  # an editor puts its open files and selection first
                text = re.split(r"(?m)^## My request(?: for Codex)?:", text)[-1]
            if text.startswith(HANDED_ON):
                return reply(text.partition("\n\n")[2], when, PLAN)
            templates = templates_in(PROMPT_SLOTS, folder_from("CODEX_HOME", ".codex") + "/prompts")
            text = without_template(self.typed(text), templates)
            plan, self.plan = self.plan, ""
            if text == APPROVAL:
                return reply(plan, when, PLAN) or turn(role, text, when)
        else:
            text = said(text)
        previous, self.previous = self.previous, (form, text)
        in_both_forms = previous[1] == text and previous[0] != form and ROLES.get(previous[0]) == role
        return [] if in_both_forms else turn(role, text, when)


def _item(payload: Record) -> Record:
    return mapping(payload.get("item")) if payload.get("type") == "item_completed" else payload
