"""Takes private spans, our own block and other tagged text out of a message."""

from __future__ import annotations

import re

OUR_BLOCK = "relevant-memories"
# Raw, or escaped any number of times for HTML, JSON, a URL or Markdown.
BRACKET = (
    r"(?:{raw}|&(?:amp;){{0,8}}(?:{name}|#0*{code}|#x0*{code:x});|\\{{1,8}}(?:u00{code:x}|x{code:x}|{raw})|%{code:x})"
)
OPEN, CLOSE = BRACKET.format(raw="<", name="lt", code=60), BRACKET.format(raw=">", name="gt", code=62)
SLASH = BRACKET.format(raw="/", name="sol", code=47)


def said(text: str, private: set[str] | None = None) -> str:
    """Returns a message without our block and its private spans, and adds those spans to `private`."""
    lowered = text.lower()
    if OUR_BLOCK in lowered:
        text = without_tags(text, OUR_BLOCK)
    if "private" in lowered:
        text = without_tags(text, "private", private)
    return text.strip()


def without_tags(text: str, names: str, removed: set[str] | None = None) -> str:
    """Returns a text without the spans between tags of these names, nested or not."""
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
    """Says whether a tag reads as code: Key<Private>, <Private />, <private key> or a quoted `<private>`."""
    before, after = tag.string[max(tag.start() - 2, 0) : tag.start()], tag.string[tag.end() : tag.end() + 1]
    inside = (tag[3] or "").strip()
    is_type = tag[2] == "Private" and bool(re.search(r"(?a)(?:\w|::)\Z", before)) and not after.isalnum()
    is_placeholder = bool(inside) and "=" not in inside and not after.isalnum()
    return is_type or is_placeholder or inside.endswith("/") or before[-1:] == after == "`"
