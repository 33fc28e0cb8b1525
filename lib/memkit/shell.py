"""Reads an agent's shell command, without running it."""

HEREDOC = r"""(?s)(<<-?[ \t]*(['"\\]?)(\w+)['"]?[^\n]*)\n.*?(?:\n[ \t]*\3(?=\s|$|\))|\Z)"""
MAX_READ = 4000  # characters, after the heredocs
SEPARATORS = ";&|()`\n"
# Words that come before a step's program, and are no part of the step.
RUNNERS = {"sudo", "doas", "time", "env", "nohup", "timeout", "exec", "command", "npx", "do", "then", "if", "!"}
# The first words of a step that runs another.
WRAPPERS = {
    *("nice", "ionice", "xargs", "stdbuf", "watch", "setsid", "caffeinate", "runuser"),
    *(f"{tool} run" for tool in ("uv", "poetry", "pipenv", "pdm", "hatch", "pipx", "rye", "conda")),
    *(f"{tool} exec" for tool in ("bundle", "pnpm", "npm", "yarn", "mise")),
    *("python -m", "python3 -m", "pnpm dlx", "yarn dlx"),
}
# Their flags that take the next word as a value, which is then not the program.
VALUE_FLAGS = {
    "sudo": "-u -g -h -p -r -t -C -D -R -T -U --user --group --host --prompt --role --type --chdir --chroot",
    "doas": "-u -a -C",
    "runuser": "-u -g -G --user --group",
    "env": "-u -C -P --unset --chdir",
    "time": "-f -o --format --output",
    "timeout": "-s -k --signal --kill-after",
    "exec": "-a",
    "ionice": "-c --class",
    "xargs": "-I -J -E -a -d -n -L -P --arg-file --delimiter",
    "stdbuf": "-i -o -e",
    "npx": "-p -w --package --workspace",
    "npm exec": "-w --package --workspace",
    "uv run": "-p -w --python --with --extra --group --package --project --directory --env-file",
    "pipx run": "--spec --python",
    "conda run": "-n -p --name --prefix --cwd",
}
SHELLS = ("sh", "bash", "zsh")


def without_heredocs(command: str) -> str:
    if "<<" not in command:
        return command
    import re

    return re.sub(HEREDOC, r"\1 …", command)


def _takes_value(runner: str, word: str) -> bool:
    """Says whether the next word is a flag's value: it is after `sudo -iu`, but not after `sudo -upostgres`."""
    flags = VALUE_FLAGS.get(runner, "").split()
    if word[0] != "-" or word.startswith("--"):
        return word in flags
    return [f"-{letter}" in flags for letter in word[1:]] == [False] * (len(word) - 2) + [True]


def _from_program(words: list[str], runner: str) -> list[str]:
    """Returns the words from the program's name on. `runner` is the wrapper that came before them, if any."""
    rest = iter(words)
    for word in rest:
        name = word.rstrip("/").rpartition("/")[2] or word
        if _takes_value(runner, word):
            next(rest, "")
        elif not ("=" in word or word[0] == "-" or word[0].isdigit()):
            if name not in RUNNERS:
                return [name, *rest]
            runner = name
    return []


def whole_steps(command: str) -> list[list[str]]:
    """Returns the words of each step, which is a simple command. Quoted text is one word, and a heredoc is dropped."""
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
    """Returns each step's words, starting at its program. What `uv run` or `bash -c` runs is one more step."""
    steps = []
    for words in whole_steps(command):
        wrapper = ""
        while step := _from_program(words, wrapper):
            steps.append(step)
            wrapper = step[0] if step[0] in WRAPPERS else " ".join(step[:2])
            words = step[len(wrapper.split()) :] if wrapper in WRAPPERS else []
            if depth and step[0] in SHELLS and len(step) > 2 and step[1][0] == "-" and step[1][-1] == "c":
                steps += steps_of(step[2], depth - 1)
    return steps
