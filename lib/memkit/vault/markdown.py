"""Which lines of Markdown are code, for everything that looks for headings or bullets."""


class Fences:
    """Give it each line in turn."""

    def __init__(self) -> None:
        self.open = ""

    def is_code(self, line: str) -> bool:
        """True within a fenced block, and for its two fences."""
        text = line.strip()
        if self.open:
            self.open = "" if text.startswith(self.open) or text.endswith(self.open) else self.open
            return True
        if text[:3] in ("```", "~~~") and text[:3] not in text.lstrip(text[0]):
            self.open = text[: len(text) - len(text.lstrip(text[0]))]
        return bool(self.open)
