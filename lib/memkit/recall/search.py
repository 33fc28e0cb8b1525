"""Searches memories. Keyword and semantic hits make one ranking, from notes that are checked to be current."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import partial

from .. import errors
from ..errors import UsageError
from ..index import ranking, words
from ..index.english import DEV_TALK
from ..index.filters import Filters
from ..index.freshness import URGENT
from ..index.passages import Reasons, idf
from ..index.query import telling
from ..index.ranking import THRESHOLD
from ..memory import Memory
from ..state.usage import UNUSED
from ..workspace import Store, Workspace
from .hit import Hit
from .strength import strength

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .semantic import Question


MAX_QUERY = 1_000_000
STRENGTH_SHARE = 0.2  # how far age, use and importance can move a score: enough to reorder near-equals
STALE_SHARE = 0.25  # what a memory loses once it has expired, or a file of its is gone
HABIT = 0.07  # a word that was typed in this share of the sessions counts for half
AROUND_A_WORD = "`'\".,;:!?()"
MAX_WARNINGS, MAX_HELD_BACK = 3, 5
MAX_WORDS = 20  # of a query, that are looked up to see if they are new
WHOLE = ("meaning", "the text itself")  # the reasons that match a query as a whole


def warn_of_problems(workspace: Workspace) -> None:
    """Names what could not be read, in the vault and among the shared notes."""
    _warn_of_problems(workspace)
    workspace.ask_shared(_warn_of_problems)


def _warn_of_problems(store: Store) -> None:
    if outage := store.index.outage:
        errors.warn(f"answering without the vault: {outage}")
    problems = list(store.index.problems().items())
    for path, problem in problems[:MAX_WARNINGS]:
        errors.warn(f"{store.vault.shown(path)}: {problem}")
    if len(problems) > MAX_WARNINGS:
        errors.warn(f"{len(problems) - MAX_WARNINGS} more notes have problems; mem doctor lists them")


def checked_query(query: str) -> str:
    if len(query) > MAX_QUERY:
        raise UsageError(f"the query is longer than the limit of {MAX_QUERY:,} characters")
    return query.encode(errors="replace").decode()


def search(workspace: Workspace, query: str, filters: Filters, *, limit: int = 10, count_use: bool = True) -> list[Hit]:
    """Returns the best memories for a query. A strong hit counts as use."""
    query = checked_query(query)
    question = _question(workspace, query, filters)
    warn_of_problems(workspace)
    hits = _search(workspace, workspace, query, filters, limit, question)
    found = workspace.ask_shared(lambda shared: _search(workspace, shared, query, filters, limit))
    if workspace.shared and workspace.shared.index.is_behind:
        errors.warn("not all of the shared notes are indexed yet; mem list finishes that")
    if theirs := _only_shared(found or [], hits):
        hits = _merged(workspace, hits, theirs, strong(query, hits)[: (limit + 1) // 2])[:limit]
    good = strong(query, hits)
    for hit in hits:
        hit.is_weak = hit not in good
    if count_use:
        workspace.usage.count([hit.memory.id for hit in good])
    return hits


def _question(workspace: Workspace, query: str, filters: Filters, *, is_prompt: bool = False) -> Question | None:
    """Starts asking the semantic layers, unless there are none, or a prompt is as empty as "yes, go on"."""
    has_layer = workspace.is_mirrored or workspace.settings.get("MEM_EMBED_URL")
    if not (has_layer and (telling(query[:2000]) if is_prompt else query.strip())):
        return None
    from .semantic import Question

    return Question(workspace, query, filters)


def _only_shared(shared: list[Hit], own: list[Hit]) -> list[Hit]:
    """Returns the shared hits that were not already found through their author's copy."""
    ids = {hit.memory.id for hit in own}
    return [hit for hit in shared if hit.memory.id not in ids]


def _search(
    workspace: Workspace, store: Store, query: str, filters: Filters, limit: int, question: Question | None = None
) -> list[Hit]:
    find = partial(_keyword_hits, store, query, filters, limit, 40 if question else 10)
    hits = _current(store, find)
    if _may_miss_an_edit(store, query, hits) and store.index.check_all():
        hits = _current(store, find)
    if question:
        hits = question.fuse(hits)
    return _by_strength(workspace, store, hits)[:limit]


def _merged(workspace: Workspace, own: list[Hit], shared: list[Hit], ahead: list[Hit]) -> list[Hit]:
    """Ranks own and shared hits together, scaled by a unique word's score in each. Those `ahead` stay in front."""
    own_size, shared_size = (sum(store.index.sizes().values()) for store in workspace.stores)
    scale = idf(1, own_size) / idf(1, shared_size) if own and shared else 1
    if ahead and shared and shared[0].score > 0:
        scale = min(scale, 0.99 * ahead[-1].score / shared[0].score)
    for hit in shared:
        hit.reasons = {reason: part * scale for reason, part in hit.reasons.items()}
    return sorted(own + shared, key=lambda hit: -hit.score)


def strong(query: str, hits: list[Hit]) -> list[Hit]:
    """Returns the hits near the best that hold half of the query's main words, or three, or match its meaning."""
    asked = telling(query[:1000])
    enough = min(len(asked) / 2, 3)
    return [
        hit
        for hit in hits
        if hit.score >= hits[0].score / 2
        and (len(asked.intersection(hit.reasons)) >= enough or any(why.startswith(WHOLE) for why in hit.reasons))
    ]


def relevant(
    workspace: Workspace, prompt: str, filters: Filters, *, limit: int, seen: Collection[str] = ()
) -> list[Hit]:
    """Returns the memories worth injecting for a prompt, often none, less the `seen` ids. It counts no use."""
    prompt = checked_query(prompt)
    question = _question(workspace, prompt, filters, is_prompt=True)
    warn_of_problems(workspace)
    hits = _relevant(workspace, workspace, prompt, filters, limit, seen, question)
    if len(hits) < limit:  # shared notes take only the places that are left
        found = workspace.ask_shared(lambda shared: _relevant(workspace, shared, prompt, filters, limit, seen))
        hits = [*hits, *_only_shared(found or [], hits)][:limit]
    return [hit for hit in hits if hit.memory.id not in seen]


def _relevant(
    workspace: Workspace,
    store: Store,
    prompt: str,
    filters: Filters,
    limit: int,
    seen: Collection[str],
    question: Question | None = None,
) -> list[Hit]:
    index = store.index

    def find() -> list[Hit]:
        scores = ranking.relevance(index, prompt, filters)
        for n in index.withheld(filters) if scores else ():
            scores.pop(n, None)
        if not question:  # nothing can lift the others, so they need not be read
            scores = {n: reasons for n, reasons in scores.items() if sum(reasons.values()) >= THRESHOLD}
        return _best(store, scores, 2 * limit + len(seen))

    hits = _current(store, find)
    if question:
        hits = [hit for hit in question.add_relevance(hits) if hit.memory.may_inject]
    hits = [hit for hit in hits if hit.score >= THRESHOLD and (_has_two_words(hit) or _is_enough_alone(hit, prompt))]
    if any(hit.memory.id not in seen for hit in hits):
        _discount_habits(workspace, hits)
    hits = [hit for hit in hits if hit.score >= THRESHOLD]
    return _by_strength(workspace, store, hits)[:limit]


def held_back(workspace: Workspace, prompt: str, filters: Filters, given: Collection[str]) -> list[tuple[Memory, str]]:
    """Returns the best matches of a prompt that are not among the `given` ids, each with the reason."""
    scores: dict[str, Hit] = {}
    for store in workspace.stores:
        hits = _best(store, ranking.relevance(store.index, prompt, filters), 1000)
        shown = workspace.as_seen(store, (hit.memory for hit in hits))
        scores.update((shown[hit.memory.id].id, hit) for hit in hits if hit.memory.id in shown)

    def reason(memory: Memory) -> str:
        hit = scores.get(memory.id) or Hit(memory, {})
        if not memory.may_inject:
            return f"it expired after {memory.expires}" if memory.is_expired else "it is muted"
        if memory.id in filters.excluded:
            return "the file that it was imported from no longer says it"
        if hit.score < THRESHOLD:
            matched = f"it matches only {', '.join(hit.reasons)}" if hit.reasons else "it matches no main word"
            return f"{matched}, for a relevance of {hit.score:.2f} where {THRESHOLD:.2f} is needed"
        if not (_has_two_words(hit) or _is_enough_alone(hit, prompt)):
            return f"it matches only {', '.join(hit.reasons)}, and one word is enough only if it is a name"
        _discount_habits(workspace, [hit])
        if hit.score < THRESHOLD:
            return f"it matches only {', '.join(hit.reasons)}, which you type so often that they tell little"
        return "better matches took every place"

    everything = Filters(filters.projects, category=filters.category, tags=filters.tags, since=filters.since)
    found = search(workspace, prompt, everything, limit=len(given) + MAX_HELD_BACK, count_use=False)
    return [(hit.memory, reason(hit.memory)) for hit in found if hit.memory.id not in given][:MAX_HELD_BACK]


def _has_two_words(hit: Hit) -> bool:
    """Says whether two words matched. Overlapping pairs of characters count as one, unless three are Chinese."""
    pairs = [stem for stem in hit.reasons if words.is_unspaced(stem[0])]
    ends = {pair[1:] for pair in pairs}
    overlapping = sum(pair[0] in ends for pair in pairs)
    return len(hit.reasons) - overlapping > 1 or sum(pair >= words.FIRST_HAN for pair in pairs) > 2


def _is_enough_alone(hit: Hit, prompt: str) -> bool:
    """Says whether a hit's only reason is its meaning or a name. One ordinary word is never enough.

    A name is a word that the prompt writes as one. It is also a word that an English memory opens with or writes as
    one, whatever its case in the prompt.
    """
    reason, text = next(iter(hit.reasons)), hit.memory.text
    if reason.startswith("meaning") or reason in words.stems([" ".join(_names_in(prompt))])[0]:
        return True
    if words.foreignness(text, is_stored=True) > 0:
        return False
    typed = {word.strip(AROUND_A_WORD) for word in prompt[:2000].lower().split()}
    names = (word.strip(AROUND_A_WORD).lower() for word in (*text.split()[:1], *_names_in(text)))
    return reason not in DEV_TALK and any(name in typed and reason in words.stems([name])[0] for name in names)


def _names_in(text: str) -> list[str]:
    """Returns the words that a text has in backticks, or with a capital that does not just open a sentence."""
    written = text[:2000].split()
    if words.foreignness(text) > 0:
        from ..index import languages

        written = languages.with_english_capitals(text[:2000]).split()
    after = zip([".", *written], written)
    return [word for before, word in after if (word[0].isupper() and before[-1] not in ".!?:") or word[0] == "`"]


def _discount_habits(workspace: Workspace, hits: list[Hit]) -> None:
    """Lowers the scores of words that this person types all the time."""
    if history := workspace.history():
        shares = history.typed_shares({stem for hit in hits for stem in hit.reasons if " " not in stem})
        for hit in hits:
            hit.reasons.update({stem: part / (1 + shares.get(stem, 0) / HABIT) for stem, part in hit.reasons.items()})


def projects_that_match(workspace: Workspace, query: str, filters: Filters) -> list[str]:
    """Returns the other projects in which a query finds something, best first."""
    if filters.projects is None:
        return []
    hits = workspace.index.read(lambda: _keyword_hits(workspace, checked_query(query), filters.everywhere(), 10))
    return list(dict.fromkeys(hit.memory.project for hit in hits if not filters.in_scope(hit.memory.project)))


def _current(store: Store, find: Callable[[], list[Hit]]) -> list[Hit]:
    """Searches again for as long as a hit turns out to have been edited, so that old text is never served."""
    for _ in range(50):
        hits = store.index.read(find)
        if store.index.verify([hit.memory for hit in hits]):
            break
    return hits


def _may_miss_an_edit(store: Store, query: str, hits: list[Hit]) -> bool:
    """Says whether the hits are poor enough that an unindexed edit is likely, so that every note should be checked."""
    index = store.index
    if index.checked_all or index.outage or index.is_behind:
        return False
    if not hits or index.last_full_check() == URGENT:
        return True
    stems = list(dict.fromkeys(words.stems([query[:1000]])[0]))[:MAX_WORDS]
    found = {stem for hit in hits for stem in hit.reasons}
    new = index.read(lambda: index.unknown([stem for stem in stems if stem not in found]))
    return bool(new) and (3 * len(new) >= len(stems) or index.is_full_check_due())


def _keyword_hits(store: Store, query: str, filters: Filters, limit: int, spare: int = 10) -> list[Hit]:
    scores = ranking.search(store.index, query, filters, limit)
    literal = query.strip().lower()
    if literal and (scores is None or (len(literal) == 1 and words.is_unspaced(literal))):
        # The index has no stop words, punctuation or single Chinese characters, so look for the text itself.
        found = store.index.containing(literal)
        needed = set() if scores is not None else set(words.split(literal))
        return [
            Hit(memory, {"the text itself": 1})
            for memory in found
            if memory.recallable and filters.accepts(memory) and needed <= set(words.split(memory.text.lower()))
        ][: 2 * limit]
    hidden = store.index.unconfirmed_in(filters.above)
    return _best(store, {n: reasons for n, reasons in (scores or {}).items() if n not in hidden}, limit + spare)


def _best(store: Store, scores: dict[int, Reasons], count: int) -> list[Hit]:
    numbers = sorted(scores, key=lambda n: -sum(scores[n].values()))[:count]
    memories = store.index.numbered(numbers) if numbers else {}
    return [Hit(memories[n], scores[n]) for n in numbers if n in memories]


def _by_strength(workspace: Workspace, store: Store, hits: list[Hit]) -> list[Hit]:
    shown = workspace.as_seen(store, (workspace.against_code(hit.memory) for hit in hits))
    hits = [Hit(shown[hit.memory.id], hit.reasons) for hit in hits if hit.memory.id in shown]
    uses = workspace.usage.of([hit.memory.id for hit in hits]) if hits else {}
    for hit in hits:
        if hit.memory.is_stale:
            hit.reasons["being stale"] = -hit.score * STALE_SHARE
        weakness = 1 - strength(hit.memory, uses.get(hit.memory.id, UNUSED))
        hit.reasons["age, use and importance"] = -hit.score * STRENGTH_SHARE * weakness
    return sorted(hits, key=lambda hit: (-hit.score, hit.memory.id))
