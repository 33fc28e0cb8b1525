"""English pays nothing for the other languages, and their lists and patterns hold up."""

import random
import sys

from memkit.index import words
from memkit.index.filters import Filters
from memkit.recall import search as recall
from memkit.workspace import Workspace

workspace, anywhere = Workspace(), Filters(None)
for prompt in "what does billing use for PostgreSQL?", "why does the war file die in bin", "it is the café's bill":
    recall.search(workspace, prompt, anywhere)
    recall.relevant(workspace, prompt, anywhere, limit=5)
assert not {"memkit.index.languages", "memkit.index.forms", "memkit.index.unspaced"} & sys.modules.keys()

from memkit.capture.requests import AROUND, REQUEST, requested  # noqa: E402
from memkit.index.english import EVERYDAY, SHOP_TALK  # noqa: E402
from memkit.index.languages import _known  # noqa: E402

listed = [word for one in _known().values() for word in (*one.function_words, *one.shared, *one.everyday)]
assert not [word for word in listed if words.split(word.lower()) != [word.removeprefix("-")]]
assert not {word for one in _known().values() for word in one.function_words} & (EVERYDAY | SHOP_TALK)

rng, pieces = random.Random(1), [*listed, *f"{REQUEST}|{AROUND}".split("|"), *",.:。?" * 200]
for _ in range(400):
    text = rng.choice((" ", "")).join(rng.choices(pieces, k=rng.randrange(1, 12)))
    recall.search(workspace, text, anywhere)
    recall.relevant(workspace, text, anywhere, limit=5)
    assert not workspace.index.in_memory, f"{text!r} made SQLite fail"
    assert (requested(text) or ("", ""))[1] in text
