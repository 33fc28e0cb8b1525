"""MemPalace's own search on the sets of quality.py. Started by rivals.py, with MemPalace's interpreter and a new HOME.

Each memory or turn is one drawer, so that a hit is the same unit as ours. The search is the one behind its MCP tool,
with default settings.
"""

import json
import sys
import tempfile
from pathlib import Path

from mempalace.palace import get_collection
from mempalace.searcher import search_memories
from quality import DEPTH, locomo_questions, locomo_sessions, percent, report_locomo, share


def new_palace(texts):
    """File texts, a dict by label, and give a function from a query to the labels of its first hits."""
    palace, labels = tempfile.mkdtemp(dir=Path.home()), list(texts)
    names = [str(number) for number in range(len(labels))]
    get_collection(palace).upsert(
        ids=names,
        documents=list(texts.values()),
        metadatas=[{"wing": "bench", "room": "general", "source_file": name, "chunk_index": 0} for name in names],
    )

    def search(query, limit):
        reply = search_memories(query, palace, n_results=limit)
        assert reply.get("results"), reply
        return [labels[int(hit["source_file"])] for hit in reply["results"]]

    return search


def memory_set(path, cues):
    """Recall@5 of each prompt that needs a memory. As with us, it sees its project's memories and the global ones."""
    for store in json.loads(path.read_text()):
        needed = [prompt for prompt in store["prompts"] if prompt["relevant"]]
        for project in dict.fromkeys(prompt["project"] for prompt in needed):
            search = new_palace(
                {
                    memory["id"]: f"{memory['text']}\n{memory['cues']}" if cues else memory["text"]
                    for memory in store["memories"]
                    if memory["project"] in (None, project)
                }
            )
            yield from (
                share(each["relevant"], search(each["text"], 5)) for each in needed if each["project"] == project
            )


def locomo(path):
    for sample in json.loads(path.read_text()):
        search = new_palace(
            {
                (session, number): f"{turn['name']}: {turn['content']}"
                for session, turns in locomo_sessions(sample["conversation"]).items()
                for number, turn in enumerate(turns)
            }
        )
        yield from ((relevant, search(question, DEPTH)) for question, relevant in locomo_questions(sample))


if __name__ == "__main__":
    data = Path(sys.argv[1])
    for name in ("preferences", "coding"):
        cued, plain = (percent(memory_set(data / f"recall-{name}.json", cues)) for cues in (True, False))
        print(f"{name}: recall@5 {cued} with cues in the text, {plain} without", flush=True)
    report_locomo(list(locomo(data / "locomo-half.json")))
