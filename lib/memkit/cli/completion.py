"""Print the completion script for bash or zsh.

  mem completion bash > ~/.local/share/bash-completion/completions/mem
  echo 'source <(mem completion zsh)' >> ~/.zshrc

One script completes all four commands.
"""

from argparse import ArgumentParser, Namespace

from ..clients import CLIENTS
from ..memory import FIELDS
from . import VERBS, load
from .parsing import build
from .reply import Reply

COMMANDS = "mem mem-store mem-recall mem-capture"
VALUES = {field.flag[0]: field.choices for field in FIELDS.values() if field.flag}
# Prints what may follow a verb and the word before the cursor. Both shells read it.
WORDS = """_memkit_words() {{
  case "$1 $2" in
    "mem mem") echo {verbs} --help --version ;;
{cases}
  esac
}}"""
SHELLS = {
    "bash": f"""_memkit() {{
  local command=${{1##*/}} verb
  verb=${{command#mem-}}
  if [ "$command" = mem ] && [ "$COMP_CWORD" -gt 1 ]; then verb=${{COMP_WORDS[1]}}; fi
  COMPREPLY=($(compgen -W "$(_memkit_words "$verb" "${{3##*/}}")" -- "$2"))
}}
complete -o default -F _memkit {COMMANDS}""",
    "zsh": f"""_memkit() {{
  local verb=${{${{words[1]:t}}#mem-}}
  if [[ $verb == mem && $CURRENT -gt 2 ]]; then verb=$words[2]; fi
  compadd -- $(_memkit_words "$verb" "${{words[CURRENT-1]:t}}") || _files
}}
(( $+functions[compdef] )) || {{ autoload -Uz compinit && compinit }}
compdef _memkit {COMMANDS}""",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=SHELLS, help="the shell")


def _cases(verb: str) -> list[str]:
    cases: list[str] = []
    words: list[str] = []
    for action in build(verb, load(verb))._actions:
        flags = [flag for flag in action.option_strings if flag.startswith("--")]
        choices = list(action.choices or (VALUES.get(flags[0], ()) if flags else ()))
        words += flags or choices or ([*CLIENTS, "all"] if action.dest == "agents" else [])
        if flags and action.nargs != 0:
            cases.append(f'    "{verb} {flags[0]}") echo {" ".join(choices)} ;;')
    return [*cases, f'    "{verb} "*) echo {" ".join(words)} ;;']


def main(args: Namespace) -> int:
    cases = "\n".join(case for verb in VERBS for case in _cases(verb))
    script = WORDS.format(verbs=" ".join(VERBS), cases=cases) + "\n" + SHELLS[args.shell]
    return Reply({"script": script}, answer=[script]).emit(args)
