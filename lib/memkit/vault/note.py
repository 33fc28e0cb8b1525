"""Reads a note's text into a memory, writes it from one, and edits it in place."""

from __future__ import annotations

import time
from functools import lru_cache

from ..memory import ALWAYS, CATEGORIES, DATE, FIELDS, HEADER_LISTS, Memory, calendar_day, category_of, make_id, unite
from ..project.git import normalise
from ..secrets import redact
from .header import Header, quote
from .inert import defuse, restore
from .layout import NOT_MEMORIES, TOMBSTONE, original_path
from .markdown import SECTIONS, ends_in_code, headings

HEADER = {name: field for name, field in FIELDS.items() if field.header and name not in HEADER_LISTS}
AUTOMATIC_TAGS = ("memory", *(f"memory/{category}" for category in CATEGORIES))
_redact_repeated = lru_cache(256)(redact)  # most header values repeat, and this saves a quarter of reading a note


def _is_date(value: str) -> bool:
    return len(value) >= 10 and value[4] == value[7] == "-" and (value[:4] + value[5:7] + value[8:10]).isdigit()


def _value(name: str, value: str) -> str:
    """Returns a field's value as YAML."""
    is_day = HEADER[name].form == DATE and _is_date(value) and len(value) == 10
    return value if is_day or not value else quote(value)


def render(memory: Memory) -> str:
    lines = ["---", "type: memory", f"id: {quote(memory.id)}"]
    for name, field in HEADER.items():
        if (value := getattr(memory, name)) or field.header == ALWAYS:
            lines.append(f"{name}: {_value(name, value)}".rstrip())
    lists = {name: getattr(memory, name) for name in HEADER_LISTS}
    lists.update(
        tags=["memory", f"memory/{memory.category}", *memory.tags], aliases=memory.aliases and [memory.aliases]
    )
    lines += ["\n  - ".join([name + ":", *map(quote, items)]) for name, items in lists.items() if items]
    # Other sections come from an import. Their headings stay headings, so that they are read back as they came.
    extra = _extra_lines(memory.extra) if memory.extra else []
    opening = [*extra, ""] if extra and not extra[0].startswith("## ") else []  # at the end, it would read as links
    lines += [
        "sync_targets: []",
        f"---\n\n# {defuse(memory.title)}\n",
        *opening,
        f"## Content\n{defuse(memory.text)}\n\n## Context",
        *([defuse(memory.context)] if memory.context else []),
        "\n## Related",
        *(defuse("- " + link) for link in memory.links),
        *(["", *extra] if extra and not opening else []),
    ]
    return "\n".join(lines) + "\n"


def _extra_lines(extra: str) -> list[str]:
    lines = extra.split("\n")
    kept = [at for at, field in headings(lines, own_end_code=False) if not field and lines[at].startswith("## ")]
    written = []
    for heading, end in zip([-1, *kept], [*kept, len(lines)]):
        written += ["## " + defuse(lines[heading][3:])] if heading >= 0 else []
        written += defuse("\n".join(lines[heading + 1 : end])).split("\n") if heading + 1 < end else []
    return written


def _link(line: str) -> str:
    line = restore(line).strip()
    return line[2:].strip() if line[:2] in ("- ", "* ", "+ ") else line


def _tags_in(text: str) -> list[str]:
    return [tag for word in text.replace(",", " ").split() if (tag := word.lstrip("#"))]


def _item(item: str) -> str:
    return redact(" ".join(item.split()))


def render_tombstone(memory: Memory, key: str) -> str:
    header = {"type": TOMBSTONE, "id": memory.id, "key": key, "purged": memory.purged_at, "traces": memory.traces}
    lines = "".join(f"{name}: {quote(value)}\n" for name, value in header.items())
    return f"---\n{lines}---\n\nThis memory was purged.\n"


class Note:
    """Holds a file's lines, which `str` returns byte for byte. `problem` says why it must not be edited."""

    def __init__(self, text: str, path: str) -> None:
        self.path = path
        self.newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text and "\n" not in text else "\n"
        end = self.newline[-1]
        lines = [line + end for line in text.split(end)]
        self.unterminated = lines[-1] != end
        lines[-1:] = [lines[-1][:-1] + self.newline] if self.unterminated else []
        self.problem = ""
        opening = next((at for at, line in enumerate(lines) if line.strip()), 0)
        closing = -1
        if lines and lines[opening].rstrip() == "---":
            closing = next((at for at in range(opening + 1, len(lines)) if lines[at].rstrip() in ("---", "...")), -1)
            between = "".join(lines[opening + 1 : closing]).strip()
            if closing < 0:
                self.problem = "its header has no closing ---"
            elif between and ":" not in between and not between.startswith("#"):
                closing = -1  # prose between two rules
        self.fences = ("".join(lines[: opening + 1]), lines[closing]) if closing > 0 else None
        self.body = lines[closing + 1 :]
        if self.problem:  # read what there is, so that its project and status still hold
            closing = next((at for at in range(opening, len(lines)) if not lines[at].strip()), len(lines))
            self.body = lines[closing:] or lines
        self.header = Header(self._from_json(lines[opening + 1 : max(closing, 0)]), self.newline)
        self.problem = self.problem or self.header.problem

    def _from_json(self, lines: list[str]) -> list[str]:
        """Turns a header that is a JSON object, which Obsidian accepts too, into lines of YAML."""
        if not lines or not lines[0].startswith("{"):
            return lines
        import json

        self.problem = "its header is JSON; change a property in Obsidian to turn it into YAML"
        try:
            return [f"{key}: {json.dumps(value)}\n" for key, value in json.loads("".join(lines)).items()]
        except (ValueError, RecursionError):
            return lines

    def __str__(self) -> str:
        opening, closing = self.fences or (("---" + self.newline,) * 2 if self.header.lines else ("", ""))
        text = "".join([opening, *self.header.lines, closing, *self.body])
        return text.removesuffix(self.newline) if self.unterminated else text

    def _outline(self) -> tuple[int, dict[str, tuple[int, int]]]:
        """Returns the title's line, or -1, and each section's lines. Without ## Content, the text follows the title."""
        first = next((at for at, line in enumerate(self.body) if line.strip()), 0)
        title = first if self.body and self.body[first].startswith("# ") else -1
        found = {at: field for at, field in headings(self.body) if at != title}
        if "text" not in found.values():
            found = {title: "text", **{at: field for at, field in found.items() if field}}
        spans: dict[str, tuple[int, int]] = {}
        for (at, field), end in zip(found.items(), [*list(found)[1:], len(self.body)]):
            if field:
                spans.setdefault(field, (at + 1, end))
        return title, spans

    def _read(self, lines: list[str]) -> str:
        text = "".join(lines).strip()
        return text and redact(restore(text.replace(self.newline, "\n")).strip())

    def id(self) -> str:
        """Returns the header's id if it is fit for a file name; else one derived from it, or from the path."""
        given = self.header.get("id")
        if not given or "{{" in given or "<%" in given:
            return make_id("path", original_path(self.path))
        is_fit = len(given) <= 64 and given.isascii() and given.replace("-", "").replace("_", "").isalnum()
        is_ours = given.startswith("m-") and len(given) == 14
        return given if is_fit and (is_ours or redact(given) == given) else make_id("id", given)

    def memory(self, modified: float) -> Memory | None:
        """Returns this note's memory, with secrets replaced. Empty notes, episodes and generated pages have none."""
        header = self.header
        kind_of_note = header.get("type")
        if kind_of_note in NOT_MEMORIES:
            return None
        if kind_of_note == TOMBSTONE:
            gone = {"purged_at": header.get("purged"), "traces": header.get("traces")}
            return Memory(id=self.id(), status="purged", path=self.path, **gone)
        at, spans = self._outline()
        sections = {field: self.body[start:end] for field, (start, end) in spans.items()}
        title = self._read([self.body[at][2:]]) if at >= 0 else redact(header.get("title"))
        others = self.body[:]
        for start, end in [(at + 1, at + 1), *spans.values()]:
            others[max(start - 1, 0) : end] = [""] * (end - max(start - 1, 0))
        extra = self._read(others)
        text = self._read(sections["text"]) or extra or title
        if not text or (text == title and text.startswith(("{{", "<%"))):  # empty, or a template not filled in
            return None
        fields = {key: _redact_repeated(header.get(key)) for key in HEADER if key in header.entries}
        lists = {name: tuple(map(_item, header.values(name))) for name in HEADER_LISTS if name in header.entries}
        if "expires" in fields:  # what is no date stays as typed, so that it can be shown and corrected
            fields["expires"] = calendar_day(fields["expires"]) or fields["expires"]
        tags = _tags_in(header.get("tags"))

        created, updated = (value[:10] if _is_date(value) else "" for value in map(header.get, ("created", "updated")))
        updated = updated or created or time.strftime("%Y-%m-%d", time.localtime(modified))
        source, importance = fields.get("source", "").lower(), fields.get("importance", "").lower()
        return Memory(**fields, **lists).but(
            id=self.id(),
            text=text,
            title=title or redact(self.path.rpartition("/")[2][:-3]),
            context=self._read(sections.get("context", [])),
            links=tuple(redact(link) for line in sections.get("links", []) if (link := _link(line))),
            aliases=_redact_repeated(header.get("aliases")),
            extra=extra if extra != text else "",
            category=self._category(fields.get("category", ""), tags),
            source=source if source in FIELDS["source"].choices else "explicit",
            importance=importance if importance in FIELDS["importance"].choices else "medium",
            kind=fields.get("kind", "").lower(),
            status=fields.get("status", "").lower().replace("purged", "archived"),
            project=_redact_repeated(normalise("".join(header.values("project")[:1]))),
            tags=unite([_redact_repeated(tag) for tag in tags if tag.lower() not in AUTOMATIC_TAGS]),
            created=created or updated,
            updated=updated,
            path=self.path,
        )

    def _category(self, named: str, tags: list[str]) -> str:
        """Returns the category from the header, or else from a memory/ tag, or else from the folder."""
        tagged = (tag[7:] for tag in tags if tag.startswith("memory/"))
        names = map(category_of, (named, *tagged, *self.path.split("/")[1:2]))
        return next((name for name in names if name in CATEGORIES), "other")

    def edit(self, old: Memory, new: Memory) -> None:
        """Changes the lines of the fields that differ. The id is written too, so that it survives a rename."""
        header = self.header
        if self.id() == make_id("path", original_path(self.path)) != header.get("id"):
            header.set("id", quote(new.id))
        for key in HEADER:
            if (value := getattr(new, key)) != getattr(old, key):
                header.set(key, _value(key, value))
        if new.updated != old.updated and "created" not in header.entries:
            header.set("created", _value("created", new.created))
        self._set_tags(old, new)
        for name in HEADER_LISTS:
            self._set_list(name, getattr(old, name), getattr(new, name))

        for field in ("text", "context"):
            was_only_a_title = field == "text" and old.text == old.title != new.title
            if getattr(new, field) != getattr(old, field) or was_only_a_title:
                self._set_text(field, getattr(new, field))
        if new.links != old.links:
            self._set_links(new.links)
        if new.title != old.title:
            at = self._outline()[0]
            line = f"# {defuse(new.title)}{self.newline}"
            self.body[max(at, 0) : at + 1] = [line] if at >= 0 else [line, self.newline]

    def _set_tags(self, old: Memory, new: Memory) -> None:
        """Edits the tags. An item of the user's may hold several, and stays as it is if they all stay."""
        items, wanted = self.header.values("tags"), []
        for item in items:
            tags = _tags_in(item)
            kept = [tag for tag in tags if tag.lower() in AUTOMATIC_TAGS or redact(tag) in new.tags]
            kept = [f"memory/{new.category}" if tag == f"memory/{old.category}" else tag for tag in kept]
            wanted += [item] if kept == tags else kept
        wanted += [tag for tag in new.tags if tag not in old.tags]
        if wanted != items:
            self.header.set_list("tags", wanted)

    def _set_list(self, name: str, old: tuple[str, ...], new: tuple[str, ...]) -> None:
        if new != old:
            kept = [item for item in self.header.values(name) if _item(item) in new]
            items = kept + [item for item in new if item not in old]
            if items:
                self.header.set_list(name, items)
            else:
                self.header.set(name, "")

    def _section(self, field: str) -> tuple[int, int]:
        """Returns a section's lines without the blank ones around them. A missing section is added at the end."""
        if field not in self._outline()[1]:
            heading = next(name for name, of in SECTIONS.items() if of == field).title()
            self.body += [self.newline, f"## {heading}{self.newline}"]
        start, end = self._outline()[1][field]
        filled = [at for at in range(start, end) if self.body[at].strip()]
        return (filled[0], filled[-1] + 1) if filled else (start, start)

    def _set_text(self, field: str, text: str) -> None:
        start, end = self._section(field)
        written, has_code = self.body[start:end], not ends_in_code(self.body[:end])
        # A line stays as the user wrote it, unless it has moved into code or out of it.
        old = "\n".join(redact(restore(line.rstrip("\r\n"))) for line in written)
        as_written = dict(zip(defuse(old, has_code=has_code).split("\n"), written))
        lines = defuse(text, has_code=has_code).split("\n") if text else []
        self.body[start:end] = [as_written.get(line, line + self.newline) for line in lines]

    def _set_links(self, links: tuple[str, ...]) -> None:
        start, end = self._section("links")
        kept = [line for line in self.body[start:end] if redact(_link(line)) in ("", *links)]
        present = {redact(_link(line)) for line in kept}
        self.body[start:end] = kept + [defuse("- " + link) + self.newline for link in links if link not in present]
