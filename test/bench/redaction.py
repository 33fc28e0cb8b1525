"""What redaction misses, and what it changes that is no secret.

    redaction.py SECRETS NOT_SECRETS [TRANSCRIPT]... [--verbose]

A line of SECRETS is a text, a tab and its secret, and a line of NOT_SECRETS is a text. In both, \\n is a line break.
Of Claude Code transcripts, each changed line of a prompt, answer, shell command or error is printed, to be read.
"""

import argparse
import json
import sys
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "lib"))
from memkit.secrets import REDACTED, redact


def lines(path):
    return [line.replace("\\n", "\n") for line in path.read_text(encoding="utf-8").splitlines() if line]


def contents(path):
    for line in path.read_bytes().splitlines():
        with suppress(ValueError, KeyError):  # a damaged line, or a record that is no message
            yield json.loads(line)["message"]["content"]


def texts(content):
    if isinstance(content, str):
        yield content
    for block in content if isinstance(content, list) else []:
        if block["type"] == "text":
            yield block["text"]
        elif block["type"] == "tool_use" and block["name"] == "Bash":
            yield block["input"].get("command", "")
        elif block.get("is_error"):
            yield from texts(block["content"])


def report(what, wrong, total, verbose):
    print(f"{what}: {len(wrong)} of {total}")
    for text in wrong if verbose else []:
        print(f"  {redact(text)!r}")


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("secrets", type=Path)
parser.add_argument("not_secrets", type=Path)
parser.add_argument("transcripts", type=Path, nargs="*")
parser.add_argument("--verbose", action="store_true")
args = parser.parse_args()

planted, harmless = [line.rsplit("\t", 1) for line in lines(args.secrets)], lines(args.not_secrets)
report("secrets missed", [text for text, secret in planted if secret in redact(text)], len(planted), args.verbose)
report("harmless lines changed", [text for text in harmless if redact(text) != text], len(harmless), args.verbose)
if args.transcripts:
    real = {text for path in args.transcripts for content in contents(path) for text in texts(content)}
    changed = sorted(text for text in real if redact(text) != text)
    print(f"texts of transcripts changed: {len(changed)} of {len(real)}")
    for text in changed:
        print(*(f"  {line[:300]}" for line in redact(text).splitlines() if REDACTED in line), sep="\n")
