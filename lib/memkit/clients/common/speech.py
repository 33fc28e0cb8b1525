"""What was really said: a message without private spans, our own block and the text that clients add."""

from __future__ import annotations

import re

OUR_BLOCK = "relevant-memories"
ATTACHED_FILES = "--- Content from referenced files ---"  # in Gemini CLI and Qwen Code, what follows a prompt
# Clients put these in among a human's words.
ADDED = (
    "system-reminder|system_reminder|hook_context|session_context|environment_context|user_instructions|state_snapshot"
    "|ide_opened_file|ide_selection|ide_diagnostics|task-notification|user-prompt-submit-hook|turn_aborted"
    "|local-command-caveat|local-command-stdout|local-command-stderr|bash-stdout|bash-stderr"
    "|system_notification|qwen:user-prompt-submit-context"
)
# A message that starts so is a client's or another agent's from end to end.
MACHINE_MESSAGE = (
    r"<(?:local-command-\w+|bash-(?:input|stdout|stderr)|task-notification"
    r"|teammate-message|cross-session-message|subagent_notification|user_shell_command|user_action|hook_prompt"
    r"|session_context|environment_context|user_instructions|system-reminder|skill)[ >]"
    r"|Implement the following plan:|\w+ hook (?:feedback|blocking error)\b|This session is being continued from"
    r"|Caveat: The messages below were generated|Base directory for this skill:|# AGENTS\.md instructions"
    r"|Operation stopped by hook:|Unknown (?:skill|slash command): \S+$|Generate a file named AGENTS\.md that serves"
    r"|A previous agent produced the plan below"
)
# Claude Code writes one of these lines after the closing tag of a task's notification.
TASK_NOTICE = r"(?m)^(?:Read the output file to retrieve the result|Full transcript available at): .*$"
# Raw, or escaped any number of times for HTML, JSON, a URL or Markdown.
BRACKET = (
    r"(?:{raw}|&(?:amp;){{0,8}}(?:{name}|#0*{code}|#x0*{code:x});|\\{{1,8}}(?:u00{code:x}|x{code:x}|{raw})|%{code:x})"
)
OPEN, CLOSE = BRACKET.format(raw="<", name="lt", code=60), BRACKET.format(raw=">", name="gt", code=62)
SLASH = BRACKET.format(raw="/", name="sol", code=47)
marked_private: set[str] = set()  # what the human hid in the source that is being read; see capture/private.py


def said(text: str, private: set[str] | None = None) -> str:
    """Gives a message without what must never be kept, and adds its private spans to `private`."""
    lowered = text.lower()
    if OUR_BLOCK in lowered:
        text = _without(text, OUR_BLOCK)
    if "private" in lowered:
        text = _without(text, "private", private)
    return text.strip()


def typed(text: str) -> str:
    """The part of a client's user-role message that a human typed."""
    if "</task-notification>" in text or re.fullmatch(TASK_NOTICE, text):
        text = re.sub(TASK_NOTICE, "", text)
    text = _without(text, ADDED).lstrip() if "<" in text else text
    text = said(text, None if re.match(MACHINE_MESSAGE, text) else marked_private)
    if "[Request interrupted" in text:
        text = re.sub(r"\[Request interrupted by user[\w ]{0,40}\]", "", text).strip()
    if text.startswith("<command-"):  # a slash command, of which the arguments are the human's
        return text.partition("<command-args>")[2].rpartition("</command-args>")[0].strip()
    return "" if re.match(MACHINE_MESSAGE, text) else text


def _without(text: str, names: str, removed: set[str] | None = None) -> str:
    """Text without the spans between tags of these names, nested or not."""
    spans: list[tuple[int, int]] = []
    opened: dict[str, list[re.Match[str]]] = {}
    doubtful: list[re.Match[str]] = []  # each opens a span only if a closing tag is left over for it
    for tag in re.finditer(rf"(?i){OPEN}({SLASH})?({names})(\s[^<>&\n]{{0,200}})?{CLOSE}", text):
        stack, is_private = opened.setdefault(tag[2].lower(), []), tag[2].lower() == "private"
        if not tag[1]:
            (doubtful if is_private and _is_code(tag) else stack).append(tag)
        elif stack or (is_private and doubtful):
            spans.append(((stack or doubtful).pop().start(), tag.end()))
    # Left open, a private span runs to the end, and so does our block if it was cut short. Other tags are mentions.
    spans += [(tag.start(), len(text)) for tag in opened.get("private", ())]
    spans += [
        (tag.start(), len(text))
        for tag in opened.get(OUR_BLOCK, ())
        if re.match(r"(?:\s|\\+n)*- \[", text[tag.end() : tag.end() + 20])
    ]
    if removed is not None:
        removed.update(re.sub(rf"(?i){OPEN}{SLASH}?{names}.*?{CLOSE}", "", text[start:end]) for start, end in spans)
    kept, at = [], 0
    for start, end in sorted(spans):
        kept.append(text[at:start])
        at = max(at, end)
    return "".join(kept) + text[at:]


def _is_code(tag: re.Match[str]) -> bool:
    """Whether it reads as a type, as in Key<Private>, or as <Private />, <private key> or a quoted `<private>`."""
    before, after = tag.string[max(tag.start() - 2, 0) : tag.start()], tag.string[tag.end() : tag.end() + 1]
    inside = (tag[3] or "").strip()
    is_type = tag[2] == "Private" and bool(re.search(r"(?a)(?:\w|::)\Z", before)) and not after.isalnum()
    is_placeholder = bool(inside) and "=" not in inside and not after.isalnum()
    return is_type or is_placeholder or inside.endswith("/") or before[-1:] == after == "`"
