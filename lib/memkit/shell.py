"""Reads an agent's shell command, without running it."""

HEREDOC = r"""(?s)(<<-?[ \t]*(['"\\]?)(\w+)['"]?[^\n]*)\n.*?(?:\n[ \t]*\3(?=\s|$|\))|\Z)"""
MAX_READ = 4000  # characters, after the heredocs
SEPARATORS = ";&|()`\n"
RUNNERS = {"sudo", "time", "env", "nohup", "timeout", "exec", "command", "npx", "do", "then", "if", "!"}


WRAPPERS = {  # with the word after which they name what they run
    *((tool, "run") for tool in ("uv", "poetry", "pipenv", "pdm", "hatch", "pipx", "rye", "conda")),
    *((tool, "exec") for tool in ("bundle", "pnpm", "npm", "yarn", "mise")),
    *(("python", "-m"), ("python3", "-m"), ("pnpm", "dlx"), ("yarn", "dlx")),
}
SHELLS = ("sh", "bash", "zsh")


def without_heredocs(command: str) -> str:
    if "<<" not in command:
        return command
    import re

    return re.sub(HEREDOC, r"\1 …", command)


def _from_program(step: list[str]) -> list[str]:
    for at, word in enumerate(step):
        if not (word in RUNNERS or "=" in word or word[0] == "-" or word[0].isdigit()):
            return [word.rstrip("/").rpartition("/")[2] or word, *step[at + 1 :]]
    return []


def whole_steps(command: str) -> list[list[str]]:
    """The words of each step. Quoted text is one word, and a heredoc's body is none."""
    import shlex

    lines = without_heredocs(command)[:MAX_READ].replace("\\\n", " ").replace("\0", "").split("\n")
    text = "\n".join(line for line in lines if not line.lstrip().startswith("#"))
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


def steps_of(command: str, depth: int = 3) -> list[list[str]]:
    """Each from its program's name on. What a step such as `uv run` or `bash -c` runs follows it as another."""
    steps = []
    for words in whole_steps(command):
        while step := _from_program(words):
            steps.append(step)
            words = step[2:] if tuple(step[:2]) in WRAPPERS else []
            if depth and step[0] in SHELLS and len(step) > 2 and step[1][0] == "-" and step[1][-1] == "c":
                steps += steps_of(step[2], depth - 1)
    return steps
