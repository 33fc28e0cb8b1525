"""Reads an agent's shell command, without running it."""

import re

HEREDOC = r"""(?s)(<<-?[ \t]*(['"\\]?)(\w+)['"]?[^\n]*)\n.*?(?:\n[ \t]*\3(?=\s|$|\))|\Z)"""
MAX_READ = 4000  # characters, after the heredocs
SEPARATORS = ";&|()`\n"
RUNNERS = {"sudo", "time", "env", "nohup", "timeout", "exec", "command", "npx", "do", "then", "if", "!"}


def without_heredocs(command: str) -> str:
    return re.sub(HEREDOC, r"\1 …", command) if "<<" in command else command


def _from_program(step: list[str]) -> list[str]:
    for at, word in enumerate(step):
        if not (word in RUNNERS or "=" in word or word[0] == "-" or word[0].isdigit()):
            return [word.rstrip("/").rpartition("/")[2] or word, *step[at + 1 :]]
    return []


def whole_steps(command: str) -> list[list[str]]:
    """The words of each step. Quoted text is one word, and a heredoc's body is none."""
    import shlex

    text = without_heredocs(command)[:MAX_READ].replace("\\\n", " ").replace("\0", "")
    lexer = shlex.shlex(text, posix=True, punctuation_chars=SEPARATORS + "<>")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    steps: list[list[str]] = [[]]
    try:
        for word in filter(None, lexer):
            if word.strip(SEPARATORS):
                steps[-1].append(word)
            else:
                steps.append([])
    except ValueError:
        pass  # a quote is left open, and what came before it stands
    return list(filter(None, steps))


def steps_of(command: str) -> list[list[str]]:
    """Each from its program's name on, without the variables and runners before it."""
    return list(filter(None, map(_from_program, whole_steps(command))))
