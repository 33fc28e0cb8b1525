"""Names what a check can find."""

OK, NOTE, PROBLEM = "ok", "note", "problem"
USUAL = "usual"  # ok, and nothing to tell: a layer that is off, or an empty stage
Check = tuple[str, str, str]  # a layer, its state, and what was found


def as_json(found: list[Check]) -> dict[str, object]:
    checks = [
        {"layer": layer, "state": OK if state == USUAL else state, "message": message}
        for layer, state, message in found
    ]
    return {"ok": all(state != PROBLEM for _, state, _ in found), "checks": checks}
