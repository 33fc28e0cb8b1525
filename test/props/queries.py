"""Any text stored is recalled as it was, and any text is a query."""

import random

from memkit.index.filters import Filters
from memkit.recall import search as recall
from memkit.recall.history import History
from memkit.store.add import Request, store_each
from memkit.workspace import Workspace
from texts import awkward

rng, workspace, anywhere = random.Random(1), Workspace(), Filters(None)
texts = [f"marker{number}x {awkward(rng, 30)}".strip() for number in range(300)]
list(store_each(workspace, [Request(workspace, {"text": text}) for text in texts]))
history = History(workspace)
history.sessions.append("talk", [{"role": "user", "content": text} for text in texts])
for number, text in enumerate(texts):
    assert recall.search(workspace, f"marker{number}x", anywhere)[0].memory.text == text
for _ in range(500):
    query = awkward(rng, 30) + "".join(chr(rng.randrange(0x11000)) for _ in range(rng.randrange(4)))
    recall.search(workspace, query, anywhere)
    recall.relevant(workspace, query, anywhere, limit=5)
    history.search(query, anywhere, 5)
    assert not (workspace.index.in_memory or history.index.in_memory), f"{query!r} made SQLite fail"
