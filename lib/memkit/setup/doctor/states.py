"""What a check can find."""

OK, NOTE, PROBLEM = "ok", "note", "problem"
Check = tuple[str, str, str]  # a layer, its state, and what was found
