"""Any OpenAI-compatible embeddings endpoint, such as Ollama's or llama.cpp's."""

from __future__ import annotations

import math
from array import array
from collections.abc import Sequence
from urllib.parse import urlsplit

from ..settings import Settings
from .http import RemoteError, call, checked_url

MAX_CHARACTERS = 1500  # of a text; small models read no further, and some servers refuse more
SHORT = 200
MAX_DIMENSIONS = 8192


def embed_each(settings: Settings, texts: Sequence[str], seconds: float) -> list[array[float]]:
    """Like embed, but a text that the server refuses is cut short, and failing that gets an empty vector."""
    try:
        return embed(settings, texts, seconds)
    except RemoteError as error:
        if not error.about_text:
            raise
    if len(texts) > 1:
        return [embed_each(settings, [text], seconds / len(texts))[0] for text in texts]
    if len(texts[0]) > SHORT:
        return embed_each(settings, [texts[0][:SHORT]], seconds)
    size = len(embed(settings, ["memory"], seconds)[0])  # raises if it refuses every text, as for an unknown model
    return [array("f", [0] * size)]


def embed(settings: Settings, texts: Sequence[str], seconds: float) -> list[array[float]]:
    """A vector of length 1 for each text."""
    url = checked_url(settings.get("MEM_EMBED_URL"), f"MEM_EMBED_URL ({settings.origin('MEM_EMBED_URL')})")
    if not url.endswith("/embeddings"):
        url += "/embeddings" if urlsplit(url).path else "/v1/embeddings"
    name, key = f"the embeddings endpoint {url}", settings.get("MEM_EMBED_API_KEY").strip()
    body = {"model": settings.get("MEM_EMBED_MODEL"), "input": [text[:MAX_CHARACTERS] for text in texts]}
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
