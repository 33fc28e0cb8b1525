"""The pieces of English that the rules are written in. Patterns see text as `plain_form` gives it."""

FILLER = (
    r"(?:and|but|so|also|oh|ah|ok|okay|yeah|yes|no|nope|hm+|well|actually|please|pls|just|btw|fyi"
    r"|anyway|right|wait|ugh)"
)
START = rf"(?:^|[,;:(] ?|[.!?] | [-–—] | (?:and|but|so|because|since|btw|fyi) )(?:{FILLER},? ){{0,4}}"  # of a clause
POINTER = (
    r"(?:it|its|this|that|these|those|them|the|your|yours|option|number|both|either|one|here|what|how|[a-d]|\d+)\b"
)
RULE_FILE = r"(?:(?:agents|claude|gemini|qwen)\.md|(?:your|long.term) (?:memory|notes))"
WHOLE = r"(?:repo|repository|monorepo|project|codebase|code base|team|company|org|shop|stack)"
ACT = (
    r"(?:use|run|commit|push|merge|rebase|squash|force|amend|add|write|put|keep|make|ask|check|edit|touch|modify|change"
    r"|delete|remove|call|import|install|deploy|log|print|include|prefix|name|create|open|give|show|tell|answer|reply"
    r"|respond|explain|store|mock|hard.?code|skip|pin|format|sign|bump|update|leave|start|test|wrap|prefer|send|go)\b"
)
STATE = (
    r"\b(?:is|are|isnt|arent|has|have|uses?|needs?|requires?|lives?|runs?|goes|go|gets?|comes?|means?|takes?|expects?"
    r"|supports?|accepts?|returns?|belongs?|must|only|cant|cannot|doesnt|dont|never|always)\b"
)
PLATFORM = (
    r"(?:mac(?:os|book)?|osx|windows|wsl2?|linux|ubuntu|debian|fedora|arch|nixos|(?:open)?suse|gentoo|manjaro|\w+bsd"
    r"|apple silicon|m[1-9]|arm64|chromebook|zsh|fish|nushell|powershell|(?:neo|n)?vim|emacs|helix|vs ?code|zed|tmux"
    r"|jetbrains|intellij|pycharm|screen ?reader|dvorak|colemak)\b"
)

MANNER = (
    r"\b(?:answers?|repl(?:y|ies)|responses?|explanations?|apologi\w+|recaps?|summar\w+|emojis?"
    r"|call me|ask me|tell me)\b"
)
BUILD = r"(?:add|make|write|create|implement|build|refactor|generate|draft)\b"
ERRAND = (
    rf"(?:(?:{FILLER}|good|great|thanks),? )*(?:{BUILD}|(?:now|then|fix|redo|retry|try|convert|rename|find|search|grep"
    r"|replace|look|list|check|update|remove|delete|change|undo|revert|run|do (?:that|it)|go ahead"
    r"|carry on|have another"
    r"|can you|could you|whats?|why|how)\b)"
)
CLAUSE_BREAK = r"[,;.] (?:and )?| and also "
PLURAL = r"(?!(?:this|its|lets|thats|yes|pls)\b)[\w-]{2,}s"


def plain_form(text: str) -> str:
    """Lower case with no apostrophes, since people type both "don't" and "dont"."""
    return " ".join(text.lower().replace("'", "").replace("’", "").replace("“", '"').replace("”", '"').split())
