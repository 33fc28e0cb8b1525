"""Times the upkeep verbs.

python3 test/bench/upkeep.py [--distinct] [NOTES ...]    10000 and 100000 by default

There are only so many sentences, so at 100,000 notes of two many are near-duplicates. --distinct gives each note four.
"""

import sys

from harness import Home, jsonl, memories


def measure(count, length):
    print(f"{count:,} notes")
    with Home() as home:
        records = memories(count, length=length)
        for number, record in enumerate(records):
            if record["category"] == "preference":
                record["project"] = None
            record["updated"] = f"{2024 + number % 2}-{number % 12 + 1:02}-01"
        for start in range(0, count, 10_000):
            home.run("mem-store", "--jsonl", "-", "--quiet", stdin=jsonl(records[start : start + 10_000]))
        first, second = (result["id"] for result in home.store(records[:2]))
        home.run("mem", "link", first, second)
        home.run("mem-recall", records[0]["text"], "--all-projects", "--limit", "100")

        def forget_reflections():
            for record in home.path.glob(".local/state/memkit/vaults/*/reflected.jsonl"):
                record.unlink()

        runs = 4 if count <= 10_000 else 2
        figures = {}
        for label, words, before in [
            ("core", ["core"], None),
            ("tags list", ["tags", "list"], None),
            ("tags related", ["tags", "related", "topic-1"], None),
            ("tags suggest", ["tags", "suggest", first, "--all-projects"], None),
            ("health", ["health"], None),
            ("reflect, all of them new", ["reflect", "--everything"], forget_reflections),
            ("reflect, nothing new", ["reflect"], None),
            ("export", ["export"], None),
            ("export --format dot", ["export", "--format", "dot"], None),
            ("show", ["show", first], None),
        ]:
            figures[label] = home.time(f"  mem {label}", [(["mem", *words], "")] * runs, before)
        return figures


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:] if size != "--distinct"] or [10_000, 100_000]
    results = [measure(size, 4 if "--distinct" in sys.argv else 2) for size in sizes]
    for label in results[0] if len(sizes) > 1 else ():
        print(f"mem {label}: {results[-1][label] / results[0][label]:.1f} times as long at {sizes[-1]:,}")
