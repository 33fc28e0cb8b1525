"""File names end on a whole word, those of memkit 0.1 stay ours, and no title breaks out of its link."""

import random
import re

from memkit.index.links import WIKILINK
from memkit.memory import Memory
from memkit.store.draft import title_of
from memkit.upkeep.lines import entry
from memkit.vault.layout import note_path, slug
from memkit.vault.names import masked

WORDS = ["a", "token", "ghp", "internationalisation", "Überprüfung", "проверка", "x" * 35, "v2", "1234567890"]
MARKS = ["]]", "[[", "]", "|", "`", "``", "\\", "<%", "<img src=x>", "![", "(http://x)", "%%", "#tag", ". ", "…", "\n"]

for seed in range(3000):
    rng = random.Random(seed)
    words = [word.lower() for word in rng.choices(WORDS, k=rng.randint(1, 14))]
    name = slug(" ".join(words))
    count = len(name.split("-"))
    assert name.split("-") == words[:count] and len(name.encode()) <= 60, (words, name)
    assert count == len(words) or len("-".join(words[: count + 1]).encode()) > 60, (words, name)
    old = "-".join(words).encode()[:60].decode(errors="ignore").strip("-")
    assert slug(old) == old and masked(f"{old}-0123abcd.md") == f"{old}-0123abcd.md", old

    text = "Z" + "".join(rng.choice(WORDS + MARKS * 2) + rng.choice(("", " ")) for _ in range(rng.randint(1, 12)))
    title = title_of(text) if seed % 3 else " ".join(rng.choices(WORDS + MARKS[:-1], k=4))
    memory = Memory(id="m-0123abcd0000", text=text.strip(), title=title)
    line = entry(memory)
    link = WIKILINK.match(line, 2)
    assert link and link[1] + ".md" == note_path(memory) and "\n" not in line and "<%" not in line, line
    assert not re.search(r"[|`\\]|<img|%%| #tag", (link[2] or "")[1:]), line
    assert line[link.end() :][:1] in ("", " ", ".", ":"), line
