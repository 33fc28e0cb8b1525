"""Reads a memory's first clause as answers to questions. "CI runs on Jenkins" answers "ci run on ?" with "jenkins"."""

from collections.abc import Iterator

Claim = tuple[str, str, str]  # a question, its answer, and what to say if another text answers differently

MAX_WORDS = 24  # a longer clause is hardly ever said again word for word
PUNCTUATION = ".,:;!?()*\"'`“”"
IGNORED = frozenset(("a", "an", "the", "our", "we", "i", "always", "please", "do", "does", "now", "should", "must"))
NEGATIONS = frozenset(("not", "no", "never", "dont", "doesnt", "shouldnt", "mustnt", "cannot", "cant", "avoid"))
ASIDES = frozenset(("because", "since", "instead", "rather", "but"))
BEING = frozenset(("is", "are"))
PREPOSITIONS = frozenset(("on", "with", "in", "to", "by"))
CHOICES = frozenset(("use", "prefer"))
ROLES = frozenset(("for", "as", "to"))
RANKING = frozenset(("over", "than"))
GIVING_UP = ("dropped", "replaced", "stopped using", "longer use", "switched from", "migrated from", "moved from")
# One of a group rules out the others, wherever it stands.
RIVALS = {
    word: group
    for group in (
        *("npm pnpm yarn bun", "pip uv poetry pipenv conda", "jest vitest mocha", "postgresql mysql sqlite mongodb"),
        *("tab space", "single double", "on off", "enabled disabled", "true false", "before after"),
    )
    for word in group.split()
}
TELLING = RANKING.union(RIVALS)


class Clause:
    """Holds a text's words up to its first full stop or aside, without negations, articles or a final "s".

    A name is quoted or has a capital in mid-sentence, and counts as one word. `names` has the places of the names,
    and `pauses` those of the words before a comma or a colon.
    """

    def __init__(self, text: str) -> None:
        self.words: list[str] = []
        self.names: set[int] = set()
        self.pauses: set[int] = set()
        self.is_denied = False
        typed = text.replace("’", "'").replace("n't", "nt").split(maxsplit=MAX_WORDS)
        for before, written in zip((":", *typed), typed):
            word, mark = written.strip(PUNCTUATION).lower(), before[-1]
            if mark in ".;!" and not (len(before) == 2 and before[0].isdigit()):  # "1." numbers a list
                return
            if written in ASIDES or (mark == "," and word in NEGATIONS):
                return
            if word in NEGATIONS:
                self.is_denied = True
            elif word and word not in IGNORED:
                stem = word.removesuffix("s") if len(word) > 2 else word
                if written != word and _is_name(written, opens=mark == ":"):
                    self._add_name(stem)
                else:
                    self.words.append(stem)
                if written[-1] in ",:":
                    self.pauses.add(len(self.words) - 1)
        if len(typed) > MAX_WORDS:
            self.words = []

    def _add_name(self, word: str) -> None:
        if len(self.words) - 1 in self.names:
            self.words[-1] += " " + word
        else:
            self.names.add(len(self.words))
            self.words.append(word)


def _is_name(written: str, *, opens: bool) -> bool:
    return written[0] in "'\"" or "`" in written or (not opens and written != written.lower())


def claims_of(text: str) -> Iterator[Claim]:
    """Yields what a text claims. Two bans never contradict each other, so a ban claims no value."""
    clause = Clause(text)
    words = clause.words
    if len(words) < 2:
        return
    yield " ".join(words), str(clause.is_denied), "one of them is negated"
    for at, word in enumerate(words):
        if not (at in clause.names or word in TELLING or (not word.isalpha() and word.lstrip("v$")[:1].isdigit())):
            continue
        before, after = words[:at], words[at + 1 :]
        if before and (at in clause.names or word in RIVALS):
            # "Dropped Redis for sessions" gives it up only in part.
            is_wholly = at in clause.pauses or not after or after[0] in ("to", "with")
            if is_wholly and " ".join(before).endswith(GIVING_UP):
                yield word, "given up", "one of them tells of a change"
            elif before[-1] in PREPOSITIONS | CHOICES and not clause.is_denied:
                yield word, "in use", "one of them tells of a change"
        if not clause.is_denied and (kind := _kind_of_value(clause, at)):
            yield " ".join((*before, f"<{kind}>", *after)), word, "they give different values"
        if word in RANKING and before and after:
            both = sorted((before[-1], after[0]))
            yield " ".join((*before[:-1], *both, *after[1:], word)), after[0], "they rank two things differently"


def _kind_of_value(clause: Clause, at: int) -> str:
    """Returns the kind of value that a word is, or "" if another word in its place would be no contradiction."""
    word, before, after = clause.words[at], clause.words[:at], clause.words[at + 1 :]
    if word in RIVALS:
        return RIVALS[word]
    if word.lstrip("v$")[:1].isdigit():  # in "Step 1" and "Ticket ENT 12 is open", it names the subject
        return "number" if len(before) > 1 and BEING.isdisjoint(after[:1]) else ""
    if not before or at not in clause.names:
        return ""
    if after:  # "Use Zod for validation"
        return "name" if before[-1] in CHOICES and after[0] in ROLES else ""
    # A fact has one value, as in "CI runs on Jenkins", whereas an order can hold "on Linux" and "on macOS" alike.
    if len(before) > 2 and before[-1] in PREPOSITIONS:
        return "name" if before[-1] == "with" or before[-2] in ("run", "live") or before[-3] in BEING else ""
    return "name" if before[-1] in BEING else ""
