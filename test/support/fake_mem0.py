"""A Mem0 server in memory, on the standard library: fake_mem0.py [--key KEY] [--generation current|may|feb]

It prints its URL, and has the routes of mem0_api.py and the faults and request log of loopback.py. With no --key it
is a server with auth disabled, which still refuses a stale key.

The score is the cosine of fake_embedder.py's bags of words, halved when some memory holds every word of the query, as
the real one is. An add without `"infer": false` stores other words than it was given, as the server's LLM would.

    POST /_control/generation   {"generation": NAME} changes the generation and keeps the rows

    may (2.0.4)   ranks the worst match first; no `explain` or list `top_k`; an update needs text and wipes metadata
    feb (1.0.4)   no auth; ignores `infer`, `top_k` and `threshold`; scores are distances; every update fails
"""

import argparse
import hashlib
import json
import operator
import threading
import uuid
from datetime import datetime, timezone

from fake_embedder import cosine, words
from loopback import serve
from mem0_api import OWN_KEYS, ROUTES, SCOPES, Mem0Api, Refusal, scope_of

RESERVED = ("id", "data", "hash", "updated_at", "actor_id", "role", "text_lemmatized", *SCOPES)
TOP_LEVEL = (*OWN_KEYS, "role", "attributed_to")
COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


def now():
    return datetime.now(timezone.utc).isoformat()


def text_of(value):
    return value if isinstance(value, str) else json.dumps(value)


def matches(payload, filters):
    return all(holds(payload, name, wanted) for name, wanted in filters.items())


def holds(payload, name, wanted):
    if name in ("AND", "OR", "NOT"):
        results = [matches(payload, part) for part in wanted]
        return {"AND": all(results), "OR": any(results), "NOT": not any(results)}[name]
    if wanted == "*":
        return name in payload
    tests = wanted if isinstance(wanted, dict) else {"in" if isinstance(wanted, list) else "eq": wanted}
    return all(compares(payload.get(name), test, operand) for test, operand in tests.items())


def compares(value, test, operand):
    if test in COMPARISONS:
        bound = float(operand)
        return value is not None and COMPARISONS[test](float(value), bound)
    if test in ("eq", "ne"):
        result = (text_of(value) == text_of(operand)) == (test == "eq")
    elif test in ("in", "nin"):
        result = (text_of(value) in map(text_of, operand)) == (test == "in")
    elif test == "contains":
        result = operand in text_of(value)
    else:
        raise ValueError(f"Unsupported filter operator: {test}")
    return value is not None and result


def check_scope(values):
    if not scope_of(values):
        raise ValueError(
            "filters must contain at least one of: user_id, agent_id, run_id. Example: filters={'user_id': 'u1'}"
        )
    for name, value in scope_of(values).items():
        if isinstance(value, str) and len(value.split()) > 1:
            raise ValueError(f"Invalid {name}: cannot contain whitespace. Provide a valid identifier without spaces.")


class FakeMemory:
    """The calls of mem0.Memory that the server makes."""

    def __init__(self):
        self.rows, self.events = {}, []

    def reset(self):
        self.rows.clear()
        self.events.clear()

    def payloads(self, limit):
        return list(self.rows.items())[:limit]

    def add(self, messages, metadata=(), infer=True, expiration_date=None, **given):
        check_scope(given)
        results = []
        for message in messages:
            if message["role"] == "system":
                continue
            memory_id = str(uuid.uuid4())
            text = f"User mentioned: {message['content'].lower()}" if infer else message["content"]
            payload = {"created_at": now(), **self.unreserved(metadata), **scope_of(given), "role": message["role"]}
            if expiration_date:
                payload["expiration_date"] = expiration_date
            self.write(memory_id, "ADD", {**payload, "updated_at": payload["created_at"]}, text)
            results.append({"id": memory_id, "memory": text, "event": "ADD", "actor_id": None, "role": message["role"]})
        return {"results": results}

    def update(self, memory_id, data=None, metadata=None, **expiry):
        if data is None and metadata is None and not expiry:
            raise ValueError("At least one of text, metadata, or expiration_date must be provided.")
        old = self.find(memory_id)
        if not old:
            raise ValueError(f"Memory with id {memory_id} not found. Please provide a valid 'memory_id'")
        payload = {**old, **self.unreserved(metadata or {}), **expiry, "updated_at": now()}
        self.write(memory_id, "UPDATE", payload, old["data"] if data is None else data)
        return {"message": "Memory updated successfully!"}

    def delete(self, memory_id):
        if not self.find(memory_id):
            raise ValueError(f"Memory with id {memory_id} not found")
        self.record(memory_id, "DELETE", {**self.rows[memory_id], "updated_at": now()}, None)
        del self.rows[memory_id]

    def delete_all(self, **scope):
        for memory_id in self.select(scope, show_expired=True):
            self.delete(memory_id)

    def get(self, memory_id):
        return self.find(memory_id) and {**self.shown(memory_id), "score": None}

    def get_all(self, filters, top_k=20, show_expired=False):
        return {"results": [self.shown(memory_id) for memory_id in self.select(filters, show_expired)[:top_k]]}

    def history(self, memory_id):
        return [event for event in self.events if event["memory_id"] == memory_id]

    def search(self, query, filters, top_k=20, threshold=0.1, explain=False, show_expired=False):
        if not query.strip():
            raise ValueError("Invalid query: cannot be empty or whitespace-only.")
        if not 0 <= threshold <= 1:
            raise ValueError(f"Invalid threshold: {threshold}. Must be between 0 and 1 (inclusive).")
        asked = words(query)
        bags = {memory_id: words(self.rows[memory_id]["data"]) for memory_id in self.select(filters, show_expired)}
        divisor = 2.0 if any(asked <= bag for bag in bags.values()) else 1.0
        results = []
        for memory_id, bag in bags.items():
            semantic, keyword = cosine(asked, bag), 0.01 if asked <= bag else 0.0
            if semantic >= threshold:
                row = {**self.shown(memory_id), "score": (semantic + keyword) / divisor}
                if explain:
                    row["score_details"] = {
                        "semantic_score": semantic,
                        "bm25_score": keyword,
                        "entity_boost": 0.0,
                        "raw_score": semantic + keyword,
                        "max_possible_score": divisor,
                        "final_score": row["score"],
                        "threshold": threshold,
                    }
                results.append(row)
        return {"results": sorted(results, key=lambda row: -row["score"])[:top_k]}

    def unreserved(self, metadata):
        return {name: value for name, value in dict(metadata).items() if name not in RESERVED}

    def find(self, memory_id):
        try:
            return self.rows.get(str(uuid.UUID(memory_id)))
        except ValueError:
            raise RuntimeError("Postgres refuses an id that is no UUID") from None

    def select(self, filters, show_expired):
        check_scope(filters)
        return [
            memory_id
            for memory_id, payload in self.rows.items()
            if matches(payload, filters) and (show_expired or (payload.get("expiration_date") or "9") >= now()[:10])
        ]

    def shown(self, memory_id):
        payload = self.rows[memory_id]
        metadata = {name: value for name, value in payload.items() if name not in ("data", *TOP_LEVEL)}
        top = {name: payload[name] for name in TOP_LEVEL if name in payload}
        return {"id": memory_id, "memory": payload["data"], "metadata": metadata or None, **top}

    def write(self, memory_id, event, payload, text):
        if "\0" in text:
            raise RuntimeError("Postgres refuses a NUL")
        digest = hashlib.md5(text.encode()).hexdigest()
        self.record(memory_id, event, payload, text)
        self.rows[memory_id] = {**payload, "data": text, "hash": digest}

    def record(self, memory_id, event, payload, text):
        self.events.append(
            {
                "id": str(uuid.uuid4()),
                "memory_id": memory_id,
                "old_memory": payload.get("data"),
                "new_memory": text,
                "event": event,
                "is_deleted": text is None,
                "actor_id": None,
                **{name: payload[name] for name in ("created_at", "updated_at", "role")},
            }
        )


class OldApi(Mem0Api):
    """Both old generations take the distance for a score."""

    def distances(self, query, filters):
        rows = self.memory.get_all(filters, top_k=None)["results"]
        return [{**row, "score": 1 - cosine(words(query), words(row["memory"]))} for row in rows]


class MayApi(OldApi):
    required = (*Mem0Api.required, "text")
    fields = {
        "MemoryCreate": ("messages", *SCOPES, "metadata", "infer", "memory_type", "prompt"),
        "MemoryUpdate": ("text", "metadata"),
        "SearchRequest": ("query", *SCOPES, "filters", "top_k", "threshold"),
        "list": SCOPES,
    }

    def search(self, given):
        rows = self.distances(given["query"], {**given.get("filters", {}), **scope_of(given)})
        kept = [row for row in rows if row["score"] >= given.get("threshold", 0.1)]
        return {"results": sorted(kept, key=lambda row: -row["score"])[: given.get("top_k", 20)]}

    def update(self, given, memory_id):
        if old := self.memory.find(memory_id):
            self.memory.rows[memory_id] = {name: old[name] for name in ("data", *TOP_LEVEL) if name in old}
        return super().update(given, memory_id)

    def failure(self, action, error):
        return super().failure(action, RuntimeError() if action == "delete" else error)


class FebApi(OldApi):
    routes = {route: actions for route, actions in ROUTES.items() if route not in ("/entities", "/auth/setup-status")}
    fields = {
        "MemoryCreate": ("messages", *SCOPES, "metadata"),
        "MemoryUpdate": (),
        "SearchRequest": ("query", *SCOPES, "filters"),
        "list": SCOPES,
    }

    def authenticate(self, headers):
        pass

    def list(self, given):
        return self.memory.get_all(scope_of(given), top_k=100)

    def search(self, given):
        if not scope_of(given):
            raise Refusal(500, "At least one of 'user_id', 'agent_id', or 'run_id' must be provided.")
        rows = self.distances(given["query"], {**given.get("filters", {}), **scope_of(given)})
        return {"results": sorted(rows, key=lambda row: row["score"])[:100]}

    def update(self, given, memory_id):
        raise Refusal(500, "'dict' object has no attribute 'replace'")

    def failure(self, action, error):
        return 500, {"detail": str(error)}


GENERATIONS = {"current": Mem0Api, "may": MayApi, "feb": FebApi}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--key", default="")
    parser.add_argument("--generation", choices=GENERATIONS, default="current")
    options = parser.parse_args()
    memory, lock = FakeMemory(), threading.Lock()

    def application(request):
        with lock:
            if request.path == "/_control/generation":
                options.generation = request.body["generation"]
                return 200, {}
            return GENERATIONS[options.generation](memory, memory.payloads, options.key)(request)

    serve(application)


if __name__ == "__main__":
    main()
