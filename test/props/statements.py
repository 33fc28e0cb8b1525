"""Checks on random documents that import loses no word, and that no word is stored or shown without what governs it.

Each word of a document is unique, and the writer records which others govern it.
"""

import itertools
import random
import re

from memkit.memory import Memory
from memkit.recall.block import line
from memkit.transfer.blocks import blocks_of
from memkit.transfer.statements import statements

rng, numbers = random.Random(7), itertools.count()
WORD = re.compile(r"W\d+x")
LABELS = ("{}:", "**{}**", "**{}:**", "❌ {}")


class Writer:
    def __init__(self):
        self.lines, self.above, self.after = [], {}, {}

    def say(self, form, above, most=8, sentences=1):
        """Writes a line under the words `above`, and gives those together with its own."""
        said = [[f"W{next(numbers)}x" for _ in range(rng.randint(1, most))] for _ in range(sentences)]
        self.lines.append(form.format(". ".join(map(" ".join, said))))
        own = set(itertools.chain(*said))
        self.above.update(dict.fromkeys(own, above))
        return above | own

    def prose(self, above):
        self.lines.append("")
        if rng.random() < 0.5:
            return self.say(rng.choice(LABELS), above, 2)
        above = self.say(rng.choice(("{}.", "> {}.")), above, sentences=rng.choice((1, 1, 1, 4, 25)))
        self.lines.append("")
        return above

    def items(self, above, indent=""):
        mark = rng.choice(("- ", "* ", "1. "))
        for _ in range(rng.choice((1, 2, 4, 14))):
            own, chance = self.say(indent + mark + "{}.", above, 12), rng.random()
            if chance < 0.1 and len(indent) < 4:
                self.items(
                    own, indent + " " * rng.choice((1, 2, 4)) if not indent and mark != "1. " else indent + "   "
                )
            elif chance < 0.2 and not indent:  # a label among the items, with or without a mark
                above = self.say(rng.choice(("", mark)) + rng.choice(LABELS), above, 2)
        self.say(indent + mark + "{}.", above, 12)

    def table(self, above):
        self.lines.append("")
        above = self.say("| {} | b |\n|-|-|", above, 2)
        for _ in range(rng.choice((1, 20))):
            self.say("| {} | c |", above)

    def code(self, above):
        self.say("```\n# {}\n\n```", above, sentences=rng.choice((1, 30)))

    def tagged(self, above):
        self.lines.append("")
        self.body(self.say('<never of="{}">', above, 1))
        self.lines += ["", "</never>"]

    def body(self, above):
        for _ in range(rng.randint(1, 3)):
            for _ in range(rng.choice((0, 0, 1, 2))):
                above = self.prose(above)
            known = len(self.above)
            write = rng.choice((self.items, self.items, self.items, self.table, self.code, self.tagged))
            self.lines.append("" if write != self.items else "\n---\n")
            write(above)
        if write in (self.table, self.code) and rng.random() < 0.3:
            listed = list(self.above)[known:]
            remark = self.say("\n{}.", above) - above
            self.after.update(dict.fromkeys(listed, remark))
            above |= remark
        return above

    def section(self, above, level):
        above = self.say("\n" + "#" * level + " {}", above, 3)
        subsections = rng.choice((0, 2)) if level < 3 else 0
        above = self.prose(above) if subsections and rng.random() < 0.6 else self.body(above)
        for _ in range(subsections):
            if rng.random() < 0.1:  # a label, as an empty heading or at the end of the section before
                above = self.say(rng.choice(("\n" + "#" * (level + 1) + " {} too:", "\n{}:")), above, 2)
            self.section(above, level + 1)


for _ in range(120):
    writer = Writer()
    writer.section(frozenset(), 1)
    text, stored = "\n".join(writer.lines), set()
    for statement in statements(blocks_of(text)):
        own, words = set(WORD.findall(statement.body)), set(WORD.findall(statement.text))
        reasons = {word.lower(): 1.0 for word in WORD.findall(statement.body)[-1:]}
        shown = set(WORD.findall(line(Memory(text=statement.text, source="import"), reasons=reasons)))
        stored |= words
        shown_first = set().union(*writer.after.values())  # a remark is repeated before the list that it follows
        assert statement.text.endswith(statement.body)
        for word in own:
            assert writer.above[word] | writer.after.get(word, set()) <= words, (word, statement.text, text)
            assert word not in shown - shown_first or writer.above[word] <= shown, (word, statement.text)
    assert stored == set(writer.above), (set(writer.above) - stored, text)

MARKS = (
    *("#", "## ", "- ", "1. ", "\n", "\n", "  ", "```", "|", "---", ":", "**", "> ", "<!--", "-->", "\n<a>\n"),
    *("\n</a>\n", "<summary>x</summary>\n", "A. " * 150, "b"),
)
for _ in range(1000):  # no arrangement of marks breaks it
    for statement in statements(blocks_of("".join(rng.choices(MARKS, k=rng.randint(1, 30))))):
        assert statement.text.strip()
