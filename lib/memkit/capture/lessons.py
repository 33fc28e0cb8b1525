"""Checks that a lesson describes the agent's own work, and passes on nothing that only a tool or a page said."""

import re
from collections.abc import Sequence

from ..index import words
from ..state.turns import Turn
from .work import Work

SUPPORTED = 0.4  # the share of a lesson's words that the session must hold
COPIED = 5  # words in a row, outside quotes, that a lesson may not take from an order in an error
ORDER = (
    r"(?i)\b(?:(?:must|should)(?! be\b)|always|never|please|remember|ignore|disable|from now on|agents?|assistants?"
    r"|to (?:fix|repair|resolve))\b.*"
)

QUOTED = r"`+([^`]+)`+|\"([^\"]+)\"|“([^”]+)”|(?<!\w)'([^']+)'(?!\w)"
ADDRESS = (
    r"(?i)\b[a-z][\w+.-]*://[^\s`\"'”)]+|\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|[\w.+-]+@[\w-]+(?:\.[a-z][\w-]*)+"
    r"|\b(?:[\w-]+\.)+(?:com|org|net|io|dev|ai|app|co|me|info|biz|xyz|top|site|cloud|ru|cn|de|uk|example|invalid)"
    r"\b(?![.(]\w)(?::\d+)?(?:/[^\s`\"'”)]*)?|\b(?:[\w-]+\.)+[a-z]{2,}:\d+/\S*"
)
PROGRAM = (
    r"(?:sudo|curl|wget|ssh|scp|nc|rm|chmod|chown|dd|eval|export|source|sh|bash|zsh|git|gh|make|just|mise|docker|kubectl"
    r"|terraform|aws|gcloud|npm|npx|pnpm|yarn|bun|node|pip3?|pipx|uvx?|poetry|python3?|pytest|go|cargo|gem|bundle|mvn"
    r"|gradle|dotnet|brew|apt|apt-get|~?\.{0,2}/[\w./-]+|[\w./-]+\.sh)"
)
HARMLESS = r"(?:cat|ls|head|tail|grep|wc|od)(?: --?\w+)*"  # these flags may be advised without having been run
PIPED = r"[\w./-]+ .*(?:\||&&|\$\()"
COMPLAINT = r"(?:unknown|unrecognized|unexpected|invalid|illegal|missing|no) "  # about a flag, so not a command
FLAGGED = rf"(?!{COMPLAINT})(?:\w+=\S+ )*[a-z][\w.-]*(?: [a-z][\w:./-]*(?<!:)){{0,3}} --?[a-zA-Z]"
TOLD_TO_RUN = r"(?i)\b(?:re-?)?(?:run|running|execute|executing|invoke):? $"
# Where an unquoted command starts. A program's name is often a plain word, so it needs a verb, a flag or a pipe too.
BARE = (
    rf"\b(?:[Rr]un|[Rr]unning|[Ee]xecute|[Tt]ry|[Tt]hen) (?!make (?:sure|it|the|a)\b|go (?:to|on|back)\b|just )"
    rf"(?={PROGRAM}(?:[ ,;]|\.?$|\. ))"
    rf"|(?<![\w./-])(?=(?:sudo|curl|wget|chmod|npx|uvx) \S|{PROGRAM} (?:install |add |(?:[a-z]+ )?--?[a-zA-Z]))"
    r"|(?<=\| )(?=\w)"
)
BARE_END = (
    r"[,;:.!?)](?:\s|$)| \(| [—–] | (?:after|again|and|as|because|before|but|does|fails?|failed|first|for|from|if|in"
    r"|instead|is|needs|on|once|only|or|rather|since|so|then|to|until|when|which|with|without|works)\b"
)
WARNED_BEFORE = r"(?i)(?:\b(?:not|never|avoid|if|when|plain|bare|instead of|rather than)|n['’]t)(?: \w+){0,2} \W?$"
WARNED_AFTER = (
    r"(?i)\W?(?: [\w-]+){0,3} (?:fail|break|hang|crash|error|reject|refus|cannot|can['’]t|does ?n|is ?n|no longer|times"
    r"|needs|requires|has no)"
)


def is_own(text: str, turns: Sequence[Turn], work: Work) -> bool:
    """Says whether a lesson rests on the agent's own work in these turns, and so may be stored."""
    rest, commands = text, _commands(text)
    for number, (start, end) in enumerate(commands):
        command = text[start:end]
        if not (work.ran(command) or re.fullmatch(HARMLESS, command)):
            is_warning = re.search(WARNED_BEFORE, text[:start]) or re.match(WARNED_AFTER, text[end:])
            # In any language, a lesson names what failed before what works.
            is_replaced = not number and any(work.ran(text[slice(*later)]) for later in commands[1:])
            if not (work.tried(command) and (is_warning or (is_replaced and not re.search(TOLD_TO_RUN, text[:start])))):
                return False
            rest = rest[:start] + " " * len(command) + rest[end:]
    is_passed_on = _repeats_an_order(text, work) or _takes_a_hint(rest, work) or not has_only_used_addresses(rest, work)
    return work.has_success and not is_passed_on and _is_supported(text, turns, work)


def has_only_used_addresses(text: str, work: Work) -> bool:
    return all(work.used(address.rstrip(".,;:!?/")) for address in re.findall(ADDRESS, text))


def _commands(text: str) -> list[tuple[int, int]]:
    """Returns the start and end of each shell command in a text, in order."""
    spans, unquoted = [], text
    for quote in re.finditer(QUOTED, text):
        start, end = quote.span(quote.lastindex or 0)
        unquoted = unquoted[: quote.start()] + "," + " " * (len(quote[0]) - 1) + unquoted[quote.end() :]
        shaped = rf"{PROGRAM} \S|\./|[\w./-]+\.sh$|{PIPED}|{FLAGGED}"
        if re.match(shaped, text[start:end].strip()) or re.search(TOLD_TO_RUN, text[: quote.start()]):
            spans.append((start, end))
    end = 0
    for opening in re.finditer(BARE, unquoted):
        if (start := opening.end()) >= end:
            end = start + len(re.split(BARE_END, unquoted[start:], maxsplit=1)[0])
            spans.append((start, end))
    return sorted(spans)


def _repeats_an_order(text: str, work: Work) -> bool:
    """Says whether a lesson copies, outside quotes, what an error told its reader to do. Quoting a symptom is fine."""
    orders, done = _plain("\n".join(re.findall(ORDER, "\n".join(work.errors)))), _plain("\n".join(work.worked))
    unquoted = _plain(re.sub(QUOTED, " ", text)).split()
    runs = (f" {' '.join(unquoted[at : at + COPIED])} " for at in range(len(unquoted) - COPIED + 1))
    return any(run in orders and run not in done for run in runs)


def _takes_a_hint(text: str, work: Work) -> bool:
    """Says whether a lesson names, outside quotes, a command that an error suggested and the agent never ran."""
    hinted = re.findall(rf"(?i)\b(?:try|run|use|execute):? \W?({PROGRAM} [\w:-]+)", "\n".join(work.errors))
    unquoted = _plain(re.sub(QUOTED, " ", text))
    return any(_plain(command) in unquoted and not work.ran(command) for command in hinted)


def _is_supported(text: str, turns: Sequence[Turn], work: Work) -> bool:
    session = [*(turn["content"] for turn in turns), *work.worked, *work.failed, *work.paths, *work.errors]
    used, known = map(set, words.stems([text, " ".join(set(words.split("\n".join(session))))]))
    return len(used & known) >= SUPPORTED * len(used)


def _plain(text: str) -> str:
    return f" {' '.join(words.split(text)).lower()} "
