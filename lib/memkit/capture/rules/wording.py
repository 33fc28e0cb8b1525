"""A statement as a memory: its text, its scope and its cues."""

import re

from ..candidate import MAX_CUES
from .english import CLAUSE_BREAK, ERRAND, FILLER, MANNER, RULE_FILE, WHOLE, plain_form
from .weight import any_strong_sign

LEAD_IN = (
    rf"(?i)^(?:(?:{FILLER}(?=[,:]| (?:i|we|the|our|always|never|note|remember|{FILLER})\b)|also|btw"
    rf"|fyi|by the way|heads.up"
    r"|(?:can you |could you )?(?:please )?(?:remember|keep in mind|note)(?: that| this(?=:))?|for future reference"
    r"|for the record|for context|one more thing)\b[\s,:-]+)+"
)
AFTERWARDS = r"(?:now|then|can you|could you|whats?|why|how|go ahead|carry on|\w+ (?:it|that|this))\b"
# "I moved the config" and "my staging database" are about the project, for all their first person.
ONESELF = (
    r"i (?:\w+ly |always |never |only |dont |do not |cant )?(?:am|prefer|like|love|hate|dislike|want|use|work|live"
    r"|write|read|speak|type|code)\b|im |id rather |my (?:\w+ )?(?:name|pronouns|time ?zone|language|background|job"
    r"|role|machine|laptop|computer|keyboard|shell|terminal|editor|os|email|username|preferences?|preferred|favou?rite)\b"
)
# A memory that has a word of the first list gets the second as cues.
TOPICS = [
    ("commit commits branch main master rebase squash merge push pr prs", "git commit push branch merge pr"),
    ("test tests pytest jest vitest mock mocks fixtures", "test testing spec coverage"),
    ("npm pnpm yarn bun pip uv poetry cargo dependency dependencies", "install package dependency upgrade"),
    ("database db postgres postgresql mysql sqlite migration migrations tables", "database schema table migration sql"),
    ("deploy deploys staging production prod release releases", "deploy release ship environment"),
    ("tabs spaces indent indentation quotes semicolons lint", "format style lint indentation"),
    ("utc timezone timestamps dates", "date time timestamp timezone"),
    ("docs readme documentation docstrings", "docs documentation readme guide"),
    ("cents money currency prices", "money price amount payment"),
    ("mac macos windows wsl linux ubuntu debian fedora zsh powershell", "install shell command terminal"),
]


def trimmed(evidence: str) -> str:
    """The statement without the errands around it."""
    aside = re.fullmatch(r"([^()]+)\(([^()]+)\)[^()]*", evidence)
    if aside and _is_errand(aside[1]) and _has_strong_sign(aside[2]):
        evidence = aside[2]
    clauses = re.split(rf"({CLAUSE_BREAK}| so (?=what|how|can |why))", evidence)
    if not re.search(rf"(?i){RULE_FILE}", evidence):
        while len(clauses) > 2 and _is_errand(clauses[0]):
            del clauses[:2]
    while len(clauses) > 2 and _is_errand(clauses[-1]) and re.match(AFTERWARDS, plain_form(clauses[-1])):
        del clauses[-2:]
    text = re.sub(LEAD_IN, "", "".join(clauses).lstrip("-* "))
    first = text.split(" ")[0]
    return text[:1].upper() + text[1:] if first.replace("'", "").isalpha() and first.islower() else text


def _is_errand(clause: str) -> bool:
    return bool(re.match(ERRAND, plain_form(clause))) and not _has_strong_sign(clause)


def _has_strong_sign(clause: str) -> bool:
    return bool(any_strong_sign().search(plain_form(clause)))


def is_personal(text: str, category: str, *, by_sign: bool) -> bool:
    """Whether it holds in all of the person's projects."""
    plain = plain_form(text)
    if re.search(rf"\b(?:all|any|every) (?:of )?(?:my )?{WHOLE}s?\b", plain):
        return True
    if re.search(rf"\b(?:we|our|here|{WHOLE})\b|{RULE_FILE}", plain):
        return False
    return by_sign or bool(re.match(ONESELF, plain) or (category == "preference" and re.search(MANNER, plain)))


def cues_for(text: str) -> str:
    words = set(re.findall(r"\w+", plain_form(text)))
    cues = [cue for keys, cues in TOPICS if words & set(keys.split()) for cue in cues.split() if cue not in words]
    return " ".join(list(dict.fromkeys(cues))[:MAX_CUES])
