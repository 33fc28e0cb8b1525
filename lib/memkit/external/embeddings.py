"""Calls any OpenAI-compatible embeddings endpoint, such as Ollama's or llama.cpp's."""

from __future__ import annotations

import math
import re
import time
from array import array
from collections.abc import Sequence
from urllib.parse import urlsplit

from ..settings import Settings
from .http import RemoteError, call, checked_url

MAX_CHARACTERS = 1500  # of a text; small models read no further, and some servers refuse more
SHORT = 200  # characters that every model takes
MAX_DIMENSIONS = 8192
# What a family of models was trained to see before a query and before a document, by a pattern of its name.
PREFIXES = {
    r"\be5-(small|base|large)(?!-instruct)|\be5(:|$)": ("query: ", "passage: "),
    r"nomic.embed.text": ("search_query: ", "search_document: "),
}


def embed(
    settings: Settings, seconds: float, *, queries: Sequence[str] = (), documents: Sequence[str] = ()
) -> list[array[float]]:
    """Returns a vector of length 1 for each query, then for each document.

    A text that the server refuses is halved until it is short, and failing that gets a vector of zeros.
    """
    model = settings.get("MEM_EMBED_MODEL").lower().replace("_", "-")
    query, document = next((pair for pattern, pair in PREFIXES.items() if re.search(pattern, model)), ("", ""))
    texts = [*(query + text for text in queries), *(document + text for text in documents)]
    return _embed_what_fits(settings, [text[:MAX_CHARACTERS] for text in texts], time.monotonic() + seconds)


def _embed_what_fits(settings: Settings, texts: list[str], deadline: float) -> list[array[float]]:
    longest = max(map(len, texts))
    try:
        return _request(settings, texts, deadline - time.monotonic())
    except RemoteError as error:
        # llama.cpp answers 500 to a text with more tokens than its batch. An outage gives 500 for short texts too.
        too_long = error.code == 500 and (longest > SHORT or "too large" in error.detail)
        if not (error.about_text or too_long):
            raise
    if half := len(texts) // 2:
        return _embed_what_fits(settings, texts[:half], deadline) + _embed_what_fits(settings, texts[half:], deadline)
    if longest > SHORT:
        return _embed_what_fits(settings, [texts[0][: longest // 2]], deadline)
    (vector,) = _request(settings, ["memory"], deadline - time.monotonic())  # raises if it refuses every text
    return [array("f", [0] * len(vector))]


def _request(settings: Settings, texts: list[str], seconds: float) -> list[array[float]]:
    url = checked_url(settings.get("MEM_EMBED_URL"), f"MEM_EMBED_URL ({settings.origin('MEM_EMBED_URL')})")
    if not url.endswith("/embeddings"):
        url += "/embeddings" if urlsplit(url).path else "/v1/embeddings"
    name, key = f"the embeddings endpoint {url}", settings.get("MEM_EMBED_API_KEY").strip()
    body = {"model": settings.get("MEM_EMBED_MODEL"), "input": texts}
    reply = call(name, "POST", url, body, headers={"Authorization": f"Bearer {key}"} if key else {}, seconds=seconds)
    try:
        vectors = [item["embedding"] for item in sorted(reply["data"], key=lambda item: item.get("index", 0))]
        lengths = [math.hypot(*vector) for vector in vectors]
        (size,) = set(map(len, vectors))
        if len(vectors) == len(texts) and size <= MAX_DIMENSIONS and all(map(math.isfinite, lengths)):
            return [array("f", [value / (length or 1) for value in vector]) for vector, length in zip(vectors, lengths)]
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        pass
    raise RemoteError(f"{name} did not answer with a vector for each text")
