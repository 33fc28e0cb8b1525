"""What opencode loads by itself."""

from __future__ import annotations

from ...settings import home
from ..common.context import Context, between, existing, in_checkout, is_set


class OpencodeContext(Context):
    def _reads_claudes(self) -> bool:
        """Version 1 does, where it finds no AGENTS.md."""
        is_off = is_set("OPENCODE_DISABLE_CLAUDE_CODE") or is_set("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")
        return self.payload.get("version") == 1 and not is_off

    def _instructions(self, folders: list[str]) -> list[str]:
        return existing(folders, "AGENTS.md") or (existing(folders, "CLAUDE.md") if self._reads_claudes() else [])

    def at_start(self) -> list[str]:
        claudes = existing([home() + "/.claude"], "CLAUDE.md") if self._reads_claudes() else []
        project = [] if is_set("OPENCODE_DISABLE_PROJECT_CONFIG") else self._instructions(in_checkout(self.folder))
        return (existing([self.home], "AGENTS.md") or claudes) + project

    def after_reading(self, path: str) -> list[str]:
        folders = between(self.folder, path) if self.payload.get("tool_name") == "read" else []
        return [file for folder in folders for file in self._instructions([folder])]
