"""Capture: agents' sessions become turns, and turns become a few candidate memories.

run         joins the steps below
reading         transcripts and databases in, sessions of turns out
staging     new turns into the stage, once each; `docs` does the same for documentation
extraction  candidates from `rules`, or from a model: `prompt`, `answer`, `grounding`
extractors  reaching that model, and `window`, how much it can read
admission   the candidates that are new become unconfirmed memories

A turn is a line of the plain form: `role` ("user" is always a human; else "assistant", or "doc"), `content`, and
optionally `name`, `timestamp` and `project`. Staging replaces secrets, and all later steps read staged turns.
"""
