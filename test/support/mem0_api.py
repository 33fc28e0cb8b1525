"""The HTTP face of Mem0's self-hosted server, over the real library or the fake of it.

Besides the server's routes and those of loopback.py:

    GET|DELETE /_control/rows   every stored row (id, memory, user_id, run_id, metadata...), or empty the store
"""

import re
import traceback
import uuid

from loopback import NOT_FOUND

SCOPES = ("user_id", "agent_id", "run_id")
LIST_LIMIT = 1000
# What each request accepts. As on the server, any other field is ignored.
FIELDS = {
    "MemoryCreate": ("messages", *SCOPES, "metadata", "expiration_date", "infer", "memory_type", "prompt"),
    "MemoryUpdate": ("text", "metadata", "expiration_date"),
    "SearchRequest": ("query", *SCOPES, "filters", "top_k", "threshold", "explain", "show_expired"),
    "list": (*SCOPES, "top_k", "show_expired"),
}
ROUTES = {
    "/memories": {"POST": "add", "GET": "list", "DELETE": "delete_all"},
    "/memories/{memory_id}": {"GET": "get", "PUT": "update", "DELETE": "delete"},
    "/memories/{memory_id}/history": {"GET": "history"},
    "/search": {"POST": "search"},
    "/reset": {"POST": "reset"},
    "/entities": {"GET": "entities"},
    "/auth/setup-status": {"GET": "setup_status"},
}
BODIES = {"add": "MemoryCreate", "update": "MemoryUpdate", "search": "SearchRequest"}
TYPES = {"messages": list, "metadata": dict, "filters": dict, "query": str, "text": str, "top_k": int}
OWN_KEYS = (*SCOPES, "hash", "created_at", "updated_at", "expiration_date")
UPSTREAM = {
    "AuthenticationError": ("provider_auth_failed", "Provider rejected the request (authentication)."),
    "BadRequestError": ("provider_bad_request", "Provider rejected the request as malformed."),
    "APIConnectionError": ("provider_unavailable", "Provider is unreachable or returned a server error."),
    "InternalServerError": ("provider_unavailable", "Provider is unreachable or returned a server error."),
    "OperationalError": ("datastore_unavailable", "The memory database is unreachable."),
}


class Refusal(Exception):
    """A status, and the detail that goes with it."""


def invalid(kind, where, message, value, **more):
    return Refusal(422, [{"type": kind, "loc": where, "msg": message, "input": value, **more}])


class Mem0Api:
    """An application for loopback.serve. `payloads(limit)` gives the store's (id, payload) pairs; no key is no auth."""

    fields, routes, required = FIELDS, ROUTES, ("messages", "query")

    def __init__(self, memory, payloads, key):
        self.memory, self.payloads, self.key = memory, payloads, key

    def __call__(self, request):
        if request.path == "/":
            return 307, b"", {"Location": "/docs"}
        if request.path == "/openapi.json":
            return 200, self.openapi()
        if request.path == "/_control/rows":
            if request.method == "DELETE":
                self.memory.reset()
            return 200, self.rows(10**9)
        for route, actions in self.routes.items():
            if found := re.fullmatch(route.replace("{memory_id}", "([^/]+)"), request.path):
                if request.method not in actions:
                    return 405, {"detail": "Method Not Allowed"}
                return self.run(actions[request.method], request, *found.groups())
        return NOT_FOUND

    def run(self, action, request, *ids):
        try:
            if action != "setup_status":
                self.authenticate(request.headers)
            if action in BODIES:
                given = self.validated(request.body, self.fields[BODIES[action]])
            else:
                given = {name: value for name, value in request.query.items() if name in self.fields["list"]}
            return 200, getattr(self, action)(given, *ids)
        except Refusal as refusal:
            return refusal.args[0], {"detail": refusal.args[1]}
        except Exception as error:
            return self.failure(action, error)

    def failure(self, action, error):
        if action in (*BODIES, "delete") and (isinstance(error, ValueError) or "Validation" in type(error).__name__):
            return 404 if action != "search" and "not found" in str(error) else 400, {"detail": str(error)}
        traceback.print_exc()
        code, detail = UPSTREAM.get(type(error).__name__, ("unknown", "Upstream provider error."))
        return 502, {"detail": detail, "code": code, "request_id": uuid.uuid4().hex[:8]}

    def authenticate(self, headers):
        if headers.get("authorization", "").startswith("Bearer "):
            raise Refusal(401, "Invalid or expired token.")
        given = headers.get("x-api-key", "")
        if given and given != self.key:
            raise Refusal(401, "Invalid API key.")
        if self.key and not given:
            raise Refusal(401, "Authentication required. Provide a Bearer token or X-API-Key header.")

    def validated(self, body, fields):
        if not isinstance(body, dict):
            raise invalid("dict_type", ["body"], "Input should be a valid dictionary", body)
        given = {name: body[name] for name in fields if body.get(name) is not None}
        for name in fields:
            if name not in given and name in self.required:
                raise invalid("missing", ["body", name], "Field required", body)
            if name in given and not isinstance(given[name], TYPES.get(name, object)):
                kind = TYPES[name].__name__
                raise invalid(f"{kind}_type", ["body", name], f"Input should be a valid {kind}", given[name])
        return given

    def openapi(self):
        """The names of routes, parameters and fields, which is all that tells one generation from another."""

        def operation(action):
            if action in BODIES and self.fields[BODIES[action]]:
                schema = {"$ref": f"#/components/schemas/{BODIES[action]}"}
                return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}
            names = {"list": self.fields["list"], "delete_all": SCOPES}.get(action, ())
            return {"parameters": [{"name": name, "in": "query", "required": False} for name in names]}

        schemas = {
            name: {"type": "object", "title": name, "properties": {field: {} for field in self.fields[name]}}
            for name in BODIES.values()
            if self.fields[name]
        }
        paths = {
            route: {method.lower(): operation(action) for method, action in actions.items()}
            for route, actions in self.routes.items()
        }
        info = {"title": "Mem0 REST APIs", "version": "1.0.0"}
        return {"openapi": "3.1.0", "info": info, "paths": paths, "components": {"schemas": schemas}}

    def rows(self, limit):
        return [
            {
                "id": memory_id,
                "memory": payload["data"],
                **{name: payload.get(name) for name in OWN_KEYS},
                "metadata": {name: value for name, value in payload.items() if name not in ("data", *OWN_KEYS)},
            }
            for memory_id, payload in self.payloads(limit)
        ]

    def add(self, given):
        if not scope_of(given):
            raise Refusal(400, "At least one identifier (user_id, agent_id, run_id) is required.")
        return self.memory.add(**given)

    def list(self, given):
        limit = {"top_k": int(given["top_k"])} if "top_k" in given else {}
        if limit.get("top_k", 0) > LIST_LIMIT:
            message = f"Input should be less than or equal to {LIST_LIMIT}"
            raise invalid("less_than_equal", ["query", "top_k"], message, given["top_k"], ctx={"le": LIST_LIMIT})
        if not scope_of(given):
            return {"results": self.rows(limit.get("top_k", LIST_LIMIT))}
        return self.memory.get_all(filters=scope_of(given), show_expired=given.get("show_expired") == "true", **limit)

    def search(self, given):
        options = {name: value for name, value in given.items() if name not in SCOPES}
        options["filters"] = {**given.get("filters", {}), **scope_of(given)}
        if "threshold" in options:
            options["threshold"] = float(options["threshold"])
        return self.memory.search(**options)

    def get(self, _, memory_id):
        return self.memory.get(memory_id)

    def update(self, given, memory_id):
        return self.memory.update(memory_id, data=given.pop("text", None), **given)

    def history(self, _, memory_id):
        return self.memory.history(memory_id)

    def delete(self, _, memory_id):
        self.memory.delete(memory_id)
        return {"message": "Memory deleted successfully"}

    def delete_all(self, given):
        if not scope_of(given):
            raise Refusal(400, "At least one identifier is required.")
        self.memory.delete_all(**scope_of(given))
        return {"message": "All relevant memories deleted"}

    def reset(self, _):
        self.memory.reset()
        return {"message": "All memories reset"}

    def setup_status(self, _):
        return {"needsSetup": True}

    def entities(self, _):
        groups = {}
        for row in self.rows(10_000):
            for scope, name in scope_of(row).items():
                groups.setdefault((scope.removesuffix("_id"), name), []).append(row)
        return [
            {
                "id": name,
                "type": kind,
                "total_memories": len(rows),
                "created_at": min(row["created_at"] for row in rows).replace("+00:00", "Z"),
                "updated_at": max(row["updated_at"] for row in rows).replace("+00:00", "Z"),
            }
            for (kind, name), rows in sorted(groups.items())
        ]


def scope_of(values):
    return {name: values[name] for name in SCOPES if values.get(name)}
