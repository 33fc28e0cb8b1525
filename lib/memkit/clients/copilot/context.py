"""What Copilot CLI loads by itself. Its own memory is on GitHub's servers."""

from __future__ import annotations

import os

from ...files import is_within
from ...project import checkout_root
from ..common.context import Context, between, existing, in_checkout, matches, rules_in, with_includes

INCLUDING = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md")
INCLUDE, INCLUDE_DEPTH = r"\S*[^\s.]", 6


class CopilotContext(Context):
    def at_start(self) -> list[str]:
        if self.payload.get("agent_type") not in (None, "general-purpose"):
            return []
        own = existing([self.home], "copilot-instructions.md")
        rules = [rule for rule, globs in self._rules() if not globs or "**" in globs]
        return own + self._instructions(in_checkout(self.folder)) + rules

    def after_reading(self, path: str) -> list[str]:
        root = checkout_root(self.folder)
        if self.payload.get("tool_name") != "Read" or not is_within(path, root):
            return []
        below, name = between(self.folder, path), os.path.relpath(path, root)
        rules = [rule for rule, globs in self._rules() if any(matches(name, glob) for glob in globs if "/" in glob)]
        return self._instructions(below) + existing(below, ".claude/CLAUDE.md") + rules

    def _instructions(self, folders: list[str]) -> list[str]:
        root = checkout_root(self.folder)
        found = with_includes(existing(folders, *INCLUDING), INCLUDE, INCLUDE_DEPTH, lambda path: is_within(path, root))
        return found + existing(folders, "GEMINI.md")

    def _rules(self) -> list[tuple[str, list[str]]]:
        root = checkout_root(self.folder)
        places = (self.home + "/instructions", root + "/.github/instructions")
        own = [rule for place in places for rule in rules_in(place, ".instructions.md", "applyto")]
        return own + list(rules_in(root + "/.claude/rules"))
