"""Turns agents' sessions into staged turns, and those into a few memories.

run         joins the steps below
reading     transcripts and databases in, sessions of turns out
places      the project that a turn's folder had when it was said, from the hooks' `visits` and other evidence
staging     new turns into the stage, once each and without secrets; `docs` does the same for documentation
extraction  candidates from `rules`, or from a model: `prompt`, `answer`, `grounding`
extractors  reaching that model
admission   the candidates that are new become unconfirmed memories
"""

PER_SESSION = 3  # memories, unless --max says otherwise
