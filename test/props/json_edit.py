"""An edit of any JSON text gives the wanted value, and taking an addition away again gives the same text."""

import copy
import json
import random

from memkit.clients.common.json_edit import edited

rng = random.Random(1)
WORDS = ["a", "b", "é", '"}', "],", "\\", ": ", "\n"]


def value(depth):
    kind = rng.randrange(4 if depth else 2)
    if kind == 2:
        return [value(depth - 1) for _ in range(rng.randrange(4))]
    return mapping(depth - 1) if kind == 3 else rng.choice([*WORDS, 0, 1, 1.0, True, False, None])


def mapping(depth):
    return {rng.choice(WORDS): value(depth) for _ in range(rng.randrange(1, 4))}


def filled_containers(item):
    if item and isinstance(item, (dict, list)):
        yield item
        for child in item.values() if isinstance(item, dict) else item:
            yield from filled_containers(child)


for _ in range(2000):
    old, other = mapping(3), mapping(3)
    separators = rng.choice([(",", ":"), (", ", " : ")])
    text = json.dumps(
        old, indent=rng.choice([None, 0, 2, "\t"]), separators=separators, ensure_ascii=rng.random() < 0.5
    )
    text = f"\n{text}\n".replace("\n", rng.choice(["\n", "\r\n"]))
    assert json.dumps(json.loads(edited(text, other))) == json.dumps(other), (text, other)
    new = copy.deepcopy(old)
    place = rng.choice([item for item in filled_containers(new) if isinstance(item, dict)])
    place["added"] = value(2)
    grown = edited(text, new)
    assert json.dumps(json.loads(grown)) == json.dumps(new), (text, new)
    assert edited(grown, old) == text, (text, grown)
