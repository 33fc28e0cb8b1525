"""A user with a throwaway HOME, for the trials. They run from bats, which gives PATH, HOME and the fake Mem0."""

import json
import os
import subprocess
import sys
from pathlib import Path

HOME = Path(os.environ["HOME"])
VAULT = HOME / "vault"
INTERFERE = Path(__file__).parents[1] / "support/interfere.py"


def run(*command, stdin="", **settings):
    env = {**os.environ, "MEM_VAULT": str(VAULT), **settings}
    done = subprocess.run(command, input=stdin, env=env, capture_output=True, encoding="utf-8")
    assert "Traceback" not in done.stderr and "internal error" not in done.stderr, (command, done.stderr)
    return done


def ok(*command, stdin="", **settings):
    done = run(*command, "--json", stdin=stdin, **settings)
    assert done.returncode == 0, (command, done.stdout, done.stderr)
    return json.loads(done.stdout)


def interfered(command, step, **settings):
    """Run a command through support/interfere.py."""
    python = HOME.parent / "interfering-python"
    if not python.exists():
        python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S -X utf8 "{INTERFERE}" "$@"\n')
        python.chmod(0o755)
    return run(*command, MEM_PYTHON=str(python), STEP=str(step), STEP_COUNT=str(HOME.parent / "steps"), **settings)


def count_steps(command):
    done = interfered(command, 0)
    assert done.returncode == 0, (command, done.stderr)
    return int((HOME.parent / "steps").read_text())


def memories():
    """Each memory's meaning by id, as the next command sees it."""
    found = ok("mem", "list", "--status", "all", "--all-projects")["results"]
    assert len({memory["id"] for memory in found}) == len(found)
    return {
        memory["id"]: [memory[name] for name in ("text", "status", "tags", "cues", "importance")] for memory in found
    }


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)
