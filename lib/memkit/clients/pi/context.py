"""What pi loads by itself. It has no memory of its own."""

from ..common.context import Context, existing, upwards

NAMES = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")


class PiContext(Context):
    def at_start(self) -> list[str]:
        return [path for folder in (self.home, *upwards(self.folder)) for path in existing([folder], *NAMES)[:1]]
