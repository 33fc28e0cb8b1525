"""An embeddings endpoint with no model: fake_embedder.py [--dimensions N] [--baseline COSINE] [--longest CHARACTERS]

It prints its URL, answers POST /v1/embeddings, and has the faults and request log of loopback.py.
A text's vector is the sum of one fixed, dense vector for each of its words, at unit length. So the cosine of two texts
is about their share of common words, give or take 0.05, and trigger bits mean something, as with a real model.
Words of one line of SYNONYMS count as one, which lets a test find by meaning what no keyword would.
With --baseline, unrelated texts have that cosine, as with e5. With --longest, a longer text gets llama.cpp's 500.
"""

import argparse
import functools
import math
import random
import re

from embeddings_api import embeddings_api
from loopback import serve

SYNONYMS = (
    "car automobile vehicle",
    "dog puppy canine",
    "database postgres postgresql datastore",
    "theme dark appearance",
    "editor ide neovim",
    "deploy release ship",
    "coffee espresso latte",
)
MEANING = {word: line.split()[0] for line in SYNONYMS for word in line.split()}
FILLER = {"a", "an", "and", "do", "for", "i", "in", "is", "my", "of", "on", "the", "to", "we", "what", "which"}


def words(text):
    """The set of a text's meanings; never empty."""
    stems = (
        word if word in MEANING else word.removesuffix("s") for word in set(re.findall(r"\w+", text.lower())) - FILLER
    )
    return {MEANING.get(stem, stem) for stem in stems} or {""}


def cosine(some, others):
    return len(some & others) / math.sqrt(len(some) * len(others))


@functools.lru_cache(maxsize=4096)
def direction(word, dimensions):
    rng = random.Random(word)
    return [rng.random() - 0.5 for _ in range(dimensions)]


def unit(values):
    length = math.hypot(*values)
    return [value / length for value in values]


def vector(text, dimensions, baseline):
    own = unit([sum(column) for column in zip(*(direction(word, dimensions) for word in sorted(words(text))))])
    common, rest = math.sqrt(baseline), math.sqrt(1 - baseline)
    return [round(rest * mine + common * shared, 6) for mine, shared in zip(own, unit(direction(" ", dimensions)))]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--dimensions", type=int, default=384)
    parser.add_argument("--baseline", type=float, default=0)
    parser.add_argument("--longest", type=int, default=10**9)
    options = parser.parse_args()
    api = embeddings_api(lambda texts: [vector(text, options.dimensions, options.baseline) for text in texts])

    def application(request):
        reply = api(request)
        if reply[0] == 200 and max(map(len, request.body["input"])) > options.longest:
            return 500, {"error": {"code": 500, "message": "input is too large to process", "type": "server_error"}}
        return reply

    serve(application)


if __name__ == "__main__":
    main()
