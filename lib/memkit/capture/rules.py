"""The extractor that needs no model: English sentences whose form shows that they outlast the task."""

from __future__ import annotations

import re
from functools import cache

from memkit.capture import MAX_CANDIDATES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memkit.capture import Candidate, Turn

MAX_TURN = 4000  # characters; more than this was pasted, not typed
LONG_TURN = 900  # a brief for one task is full of rules, so past this only a request to remember counts
MAX_TEXT = 400
ENOUGH = 3  # the weight that makes a sentence a memory
ASKED = 9  # the weight of a request to remember, which other signs don't add up to
RETRACTABLE = 3  # "scratch that" reaches this many prompts back

# Patterns see lower case with no apostrophes, since people type both "don't" and "dont".
FILLER = (
    r"(?:and|but|so|also|oh|ah|ok|okay|yeah|yes|no|nope|hm+|well|actually|please|pls|just|btw|fyi"
    r"|anyway|right|wait|ugh)"
)
START = rf"(?:^|[,;:(] ?|[.!?] | [-–—] | (?:and|but|so|because|since|btw|fyi) )(?:{FILLER},? ){{0,4}}"  # of a clause
POINTER = (
    r"(?:it|its|this|that|these|those|them|the|your|yours|option|number|both|either|one|here|what|how|[a-d]|\d+)\b"
)
RULE_FILE = r"(?:(?:agents|claude|gemini)\.md|(?:your|long.term) (?:memory|notes))"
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
PLURAL = r"(?!(?:this|its|lets|thats|yes|pls)\b)[\w-]{2,}s"

# (weight, category, whether it is about the person, pattern). Weights add up; the heaviest sign names the category.
SIGNS = [
    # A request to remember
    (ASKED, "", False, rf"(?:{START}|(?:can|could|will|would) you (?:please )?|you to )(?:remember|memori[sz]e)\b"
     r"(?! (?:to|when|how|what|where|why|if|me|earlier|youre|(?:i|we|you) (?:said|told|did|had|were"
     r"|just|\w+[^e]ed))\b)"),
    (ASKED, "", False, r"\bfor (?:future (?:reference|sessions?)|(?:the )?next time)\b(?!.? (?:lets|we can|we sh))"
     r"|\bnote to self\b|\bworth (?:remembering|knowing)\b"
     r"|\b(?:make a (?:mental )?note|(?:write|note|jot) (?:this|that) down)\b(?! (?:in|on|to) )"),
    (ASKED, "", False, rf"\b(?:add|put|stick|note|record|save|write) (?:that|this|it)\b.{{0,80}}{RULE_FILE}"
     rf"|{RULE_FILE}(?::|,? (?:to (?:say|note|mention)|saying|that|should say|with the (?:fact|rule))\b)"),
    # A standing instruction
    (4, "preference", False, rf"\bfrom (?:now|here) on\b|\bgoing forwards?(?:[,:.]|$| (?:i|we"
     rf"|please|always|never|{ACT}))"
     r"|\bin (?:the future,|future\b)|\bas a rule\b|\b(?:house|ground|general|golden|hard|standing|team) rule\b"
     r"|\brule of thumb\b|\bno exceptions\b|\bever again\b|\bnot ever\b"),
    (3, "preference", False, rf"(?:{START}|\byou (?:should|must) )(?:always|never(?: ever)?|(?:dont"
     rf"|do not) ever) {ACT}"),
    (3, "preference", False, rf"\bwe (?:always|never|dont ever) {ACT}|\bno [\w -]{{2,30}},? ever\b"),
    (3, "preference", True, r"\bi (?:always|never|generally|usually) (?:want|prefer|like|use|work|write|review)\b"
     r"|\bhow i (?:like to )?work\b|\bpet peeve\b|\b(?:for|in|on|across) (?:all|any|every) (?:of )?my\b"),
    (3, "preference", False, rf"{START}(?:whenever|any ?time|every time|each time) you {ACT}(?! (?:it|this|that)\b)"),
    (2, "preference", False, rf"\bwhen you {ACT}(?! (?:it|this|that)\b)"
     rf"|{START}(?:by default|next time|for (?:anything|any|every|all)|(?:ask|check with) (?:me )?(?:first|before))\b"),
    (2, "preference", False, r"\bin general\b|\bgenerally\b|\bgeneral (?:thing|preference)\b|\bas a habit\b"),
    (1, "", False, rf"{MANNER}|\b(?:i want|id like) you to\b"),
    (3, "preference", True, rf"\bi (?:\w+ly |much )?(?:prefer|hate|dislike|cant stand"
     rf"|despise) (?!{POINTER}|to (?:keep|say|ask|be))"),
    (2, "preference", True, rf"\bi (?:dont )?(?:like|love) (?!{POINTER}|where)|\b(?:im not a fan of|id rather)\b"
     rf"|{START}(?:stop|quit) \w+ing (?!{POINTER})|\byour (?:answers|replies|responses|messages|explanations)\b"),
    # The person and their machine
    (3, "fact", True, rf"\b(?:im|i am|i (?:work|develop|code)) (?:on|in|using|running) (?:an? )?{PLATFORM}"
     rf"|\b(?:i (?:use|run)|my (?:\w+ )?(?:machine|laptop|box|shell|editor|os) (?:is|runs)) (?:an? |on )?{PLATFORM}"),
    (3, "fact", True, r"\b(?:im|i am) (?:(?:\w+ )?new to (?!th)|(?:[\w-]+ )?colou?r.?blind\b|dyslexic|deaf|based in"
     r"|(?:not )?an? (?:[\w-]+ ){0,2}(?:dev|developer|engineer|programmer|coder|designer|\w{4,}ist|analyst|student"
     r"|beginner|researcher|teacher|manager|speaker)\b)|\bmy (?:name|time ?zone|background|(?:first"
     r"|native) language) is"
     r"|\bi (?:live in|come from an? )"),
    (2, "preference", True, rf"{START}i (?:only |dont )?(?:use|write|work|read) (?!{POINTER})"),
    # A name for something, or who answers for it
    (3, "entity", False, r"\b(?:when|if|whenever) (?:i|we) say\b.{1,60}\b(?:mean|means|thats)\b|\bwhat we call(?:ed)?\b"
     r"|\b(?:stands for|is short for|code ?name)\b|\b(?:called|named) [\w-]+, (?:an?|its an?) "
     r"|\bwe (?:have|keep) our own\b"
     rf"|{START}(?!{POINTER}|where|which)[\w`\"/.-]+(?: \w+)? (?:is|are) our (?!(?:\w+ )?(?:problem"
     rf"|priority|goal|bet))"),
    (2, "entity", False, r"\b(?:is|are|its|be) (?:called|known as) (?!(?:from|by|when|twice|on|in"
     r"|with|before|after|once)\b)"
     rf"|\bwe call (?:it|that|this|them)\b|\bour (?:internal|in.house)\b|{START}(?!{POINTER})[\w-]+ is (?:the|my) \w+ "
     r"(?:in|that|who|we|for|at)\b"),
    (3, "entity", False, r"\b(?:owns|maintains|looks after|is in charge of|is responsible for"
     r"|signs? off on|is owned by)\b"
     r".{0,60}\b(?:team|ask|ping|her|him|she|he)\b|\bteam (?:owns|maintains)\b"),
    # A settled choice
    (3, "decision", False, r"\b(?:we|weve|we have|team) (?:all |already )?(?:decided|agreed|settled"
     r"|opted|standardi[sz]ed"
     rf"|chose) (?!(?:that )?you|to \w+ (?:it|this|that)\b)|{START}(?:final )?decision(?: made| is|:)"),
    (2, "decision", False, r"\b(?:(?:well|we will|were|we are|lets) (?:go|going|stick|sticking|stay"
     r"|staying) (?:with|on)"
     r"|(?:well|we will) use|we (?:went with|picked|(?:moved|switched|migrated) (?:it )?(?:to|from|off)|dropped)"
     rf"|i(?:ve)? (?:decided|settled) on) (?!{POINTER})"),
    (3, "decision", False, rf"{START}(?!{POINTER}|there|where|whatever|as|if)[\w.+#-]+ it is(?: then)?[,.] (?!{ERRAND})"
     r"\w+(?: \S+){4}"),
    (2, "decision", False, r"\b(?:on purpose|deliberate(?:ly)?|intentional(?:ly)?|by design|for good|permanently)\b"),
    (2, "decision", False, rf"{START}(?:all |new )?{PLURAL} (?:go|belong|live) (?:in|into|under|through)\b"),
    # How things are done here
    (3, "fact", False, rf"{START}we (?:only |dont |do not )?(?:use|deploy|host|target|follow|squash) (?!{POINTER})"
     r"|\b(?:our|the team) (?:convention|policy|rule|standard|practice) is\b|\bby convention\b"
     rf"|\b(?:this|our|the) {WHOLE} (?:only |doesnt )?(?:uses?|follows|targets|is (?:built"
     rf"|written) (?:on|in|with)) \w"),
    (2, "fact", False, rf"{START}we (?:only |dont |do not |cant )?(?:(?!call){ACT}|(?:release|version|track|ship|allow"
     rf"|support|do)\b)|\b(?:stuck|pinned|locked) (?:on|to|at) \w+ v?\d"),
    (2, "fact", False, rf"\b(?:in|for|across|throughout|on) (?:this|our|the whole|the entire) {WHOLE}\b"
     rf"|\b(?:project|repo|company|team).wide\b|{START}(?:in )?our \w+ |\baround here\b"
     rf"|\b(?:across|throughout) the {WHOLE}\b|\bonly ever\b|\bon (?:this|my) (?:work )?(?:machine|laptop)\b"),
    (2, "fact", False, rf"{START}(?:any|every|all|nothing|no|everything) (?:[\w-]+ ){{0,4}}?"
     r"(?:needs?|has to|have to|must|goes|go|gets? (?:\w+ )?\w+ed)\b(?! to be)"),
    (2, "fact", False, r"\b(?:is|are) (?:always |all )?(?:stored|kept|measured|expressed) (?:in|as)\b"),
    (2, "fact", False, rf"{START}(?:the )?(?:prod|production|staging|ci)(?: \w+)? (?:is (?:still |only )?(?:on |\w+ \d)"
     r"|runs|uses|has no|only|gets)|\b(?:only (?:supports?|accepts?|allows?|speaks?|talks?|has)"
     r"|allows|limited to|capped at) \w*\d"),
    (2, "fact", False, r"\b(?:our|the) (?:users|customers|clients|audience) (?:are|all|mostly)\b|\bsource of truth\b"
     r"|\b(?:app|tool|site|project|library|product) is (?:for|aimed at|used by)\b|\b(?:lives|(?:is|are) hosted) "
     r"(?:in|on|at|under)\b|\b(?:runs|listens) on port\b|\b(?:is|are|its) (?:auto.?generated|generated (?:from|by))\b"),
    (2, "fact", False, r"\b(?<!\bit )(?:has to|have to|must) (?:still |always )?(?:run|work|support|stay|remain)\b"
     r"|\b(?:not allowed|forbidden|banned|off.limits|append.only)\b"),
    (2, "other", False, r"\b(?:gotcha|the trick is|lesson learn\w+|(?:got|been) (?:burn\w+|bitten)|the hard way)\b"
     r"|\b(?:have to|need to|needs?|must)\b.{1,80}\b(?:first|before)\b.{0,80}\b(?:otherwise|or else|or it|or they)\b"),
    # Something said for the listener's information, rather than to get something done
    (2, "fact", False, rf"^(?=.*{STATE}).*?(?:{START}(?:note|nb|heads.up|keep in mind|bear in mind|for context"
     r"|(?:some|bit of|for) background|so you know|for the record)\b|\bfyi\b|\b(?:thing|good) to know\b)"),
    (1, "", False, r"\b(?:btw|by the way)\b"),
    # A correction
    (1, "", False, r"^(?:no|nope|wrong|careful)[,.!] |\b(?:i told you|as i said|you (?:keep \w+ing|used|forgot))\b"),
    # What makes any of those likelier to be general: a quantifier, a reason, a consequence, a contrast
    (1, "", False, r"\b(?:always|never|ever|everywhere|anywhere|everything|anything|every"
     r"|(?<!at )all|any|only|most|nobody)\b"),
    (1, "", False, r"\b(?:because|cause|since|otherwise|thats (?:why|what))\b|, [\w ]{3,30} (?:needs?|requires?) "),
    (1, "", False, rf"\bso (?:dont|no|never|keep|use|avoid)\b|{START}(?:(?:dont|do not) (?:edit"
     rf"|touch|use)|stick to|avoid) "),
    (1, "", False, r"\b(?:instead of|rather than)\b|, not \w|\b(?:is|are|use) \w+ not \w"),
]  # fmt: skip

PASSING = (
    r"\b(?:for now|for the (?:moment|time being|demo)|at the moment|right now|today|tonight"
    r"|tomorrow|yesterday|currently"
    r"|this (?:time|once|morning|afternoon|week|one)|temporar\w+|in this case|for a (?:sec|bit|while)|until (?:i|we)"
    r"|(?:to|by|till|until|next|last) (?:mon|tues|wednes|thurs|fri|satur|sun)day|next week"
    r"|while (?:doing|you|we)|(?:just now|(?:minute|hour|moment)s? ago)"
    r"|(?:for|in|on|during) this (?:task|run|pr|change|fix|session|test|commit|refactor|ticket|file"
    r"|function|page|step))\b"
)
UNSURE = (
    r"\b(?:maybe|perhaps|might|probably|not sure|dunno|i (?:think|guess|wonder|thought)|wondering|what if|suppose"
    r"|some ?day|at some point|eventually|if we|havent decided|kidding|jk|lol|haha|says|claims?|suggests?)\b"
)
# A fault, an event or a wish for the product: the task itself.
TASK = (
    r"\b(?:should(?:nt)?|would be|broken|failing|fails|crash\w*|again|wrong(?! about)|not working|doesnt work|happens"
    r"|is (?:down|red|missing|empty|slow|already|off(?!.limits))|\d+ ?px|seems?|looks? (?:like|good|bad|off|better)"
    r"|the (?:error|bug|issue|problem|fix)|(?:is|are|im|its) (?:still |not |now |just "
    r"|already )?(?!\w*thing|missing|staging)\w{3,}ing|was|i just"
    r"|when (?:the|a) user|when i (?!ask|say|write)|i get|run into|buttons?|modal|sidebar|spinner"
    r"|tooltip|dropdown|banner"
    r"|navbar|footer|icons?|logo|toast|padding|border)\b"
)
QUESTION = (
    rf"(?:{FILLER},? ){{0,4}}(?:whats?(?! we call)|why|how|wheres?|which|who|is|are|does|did|should"
    rf"|shall|would|could|can"
    r"|do (?:we|you|i|they))\b"
)
RETRACTION = r"\b(?:(?:ignore|forget) what i (?:said|told)|take (?:it|that) back|scra(?:tch|p) that|changed my mind)\b"
# Lines that nobody typed as speech: quotes, tables, code, prompts, logs and stack traces.
NOT_SPEECH = (
    r"^(?:\s{4}|\t|\s*(?:[>|$#+@{}<\[]|//|/\*|--|\d\d[:/-]\d\d|\d{4}-\d\d|at \S+ ?\(|File \"|npm (?:ERR|WARN)"
    r"|(?:ERROR|WARN\w*|INFO|DEBUG|FAIL\w*|error|warning|hint|help|fatal|remote|\w+(?:Error|Exception))\b[:\s\[]"
    r"|\S+:\d+))|[;{}]\s*$"
)
PASTE = (
    r"(?i)\b(?:review\w*|feedback|comments?|log|output|error|says?|said|wrote|email|message|docs?"
    r"|issue|ticket|text|prompt|rules|this)\b"
)
LEAD_IN = (
    rf"(?i)^(?:(?:{FILLER}(?=[,:]| (?:i|we|the|our|always|never|note|remember|{FILLER})\b)|also|btw"
    rf"|fyi|by the way|heads.up"
    r"|(?:can you |could you )?(?:please )?(?:remember|keep in mind|note)(?: that| this(?=:))?|for future reference"
    r"|for the record|for context)\b[\s,:-]+)+"
)
SENTENCE = r'\S(?:"[^"]*"|.)*?(?:(?<!e\.g)(?<!i\.e)(?<!\bvs)[.!?]+(?=\s)|$)'
CLAUSE_BREAK = r"[,;.] (?:and )?| and also "
AFTERWARDS = r"(?:now|then|can you|could you|whats?|why|how|go ahead|carry on|\w+ (?:it|that|this))\b"
# A sentence that only points at what is to be kept.
LEANING = (
    rf"^(?:(?:{FILLER}|can you|could you),? )*(?:(?:add|put|stick|note|save|write|jot|remember|record) (?:that|this|it)"
    r"(?: (?:down|in|to|into|for|please)\b[^:]*|[.!?]?)$|make a note of|(?:thats|that is|its|this is)(?: \S+){1,7}$"
    r"|(?:always|never|dont ever) \w+ (?:it|that|this|them|those|one)\b(?!.* before))"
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


def extract(turns: Iterable[Turn]) -> list[Candidate]:
    """At most three candidates from the human turns, best first, and no more than one a paragraph."""
    found: list[tuple[int, int, Candidate]] = []
    prompts = (turn["content"] for turn in turns if turn["role"] == "user" and len(turn["content"]) <= MAX_TURN)
    for number, content in enumerate(prompts):
        if found and number - found[-1][1] <= RETRACTABLE and re.search(RETRACTION, _plain(content)):
            found.pop()
        brief = len(content) > LONG_TURN or re.search(r"(?m)^(?:#+ |\*\*|\d+[.)] )", content)
        # What follows "write a ..." is likely to specify that one thing, so it takes more to count.
        building = bool(re.match(rf"(?:(?:{FILLER}|now|can you),? )*{BUILD}", _plain(content)))
        for line in _speech(content):
            best = _best(line, ASKED if brief else ENOUGH + building)
            if best:
                found.append((best[0], number, best[1]))
    unique: dict[str, Candidate] = {}
    for _, _, candidate in sorted(found, key=lambda entry: entry[:2], reverse=True):  # a later one may be a correction
        unique.setdefault(_plain(candidate["text"]).rstrip(".!"), candidate)
    return list(unique.values())[:MAX_CANDIDATES]


def _speech(content: str) -> list[str]:
    """The lines of a turn that are in the writer's own voice."""
    lines: list[str] = []
    for line in re.sub(r"(?s)```.*?(?:```|\Z)|<(\w[\w-]*)[^<>\n]*>\n.*?</\1>", "\n", content).splitlines():
        intro, colon, _ = line.partition(": ")
        if (colon or line.rstrip().endswith(":")) and re.search(PASTE, intro) and _weigh(intro)[0] < ENOUGH:
            return lines  # the rest is someone else's
        if line.strip() and not re.search(NOT_SPEECH, line):
            lines.append(line)
    return lines


def _best(line: str, enough: int) -> tuple[int, Candidate] | None:
    """The weightiest statement in a paragraph, with the neighbouring sentences that it needs."""
    if enough == ASKED and not any(re.search(sign[3], _plain(line)) for sign in SIGNS if sign[0] == ASKED):
        return None  # saves weighing every sentence of a long brief
    spans = [found.span() for found in re.finditer(SENTENCE, line)]
    sentences = [line[start:end] for start, end in spans]
    weights = [_weigh(sentence)[0] for sentence in sentences]
    first = last = weights.index(max(weights))
    if not weights[first]:
        return None
    leans = re.search(LEANING, _plain(sentences[first]))
    if first and (weights[first - 1] or (leans and _words(sentences[first - 1]) > 3)):
        first -= 1
    if last + 1 < len(spans) and (weights[last + 1] or (leans and first == last)):
        last += 1
    evidence = line[spans[first][0] : spans[last][1]].strip()
    weight, category, personal = _weigh(evidence)
    text, afterthought = _trim(evidence), _plain(" ".join(sentences[last + 1 :]))
    if weight < enough or (_words(afterthought) < 7 and re.search(rf"{PASSING}|kidding|\bjk\b", afterthought)):
        return None
    if _words(text) < 3 or len(text) > MAX_TEXT or (leans and first == last):
        return None
    plain = _plain(text)
    personal = personal or bool(
        re.match(r"(?:i|im|my) ", plain) or (category == "preference" and re.search(MANNER, plain))
    )
    here = re.search(rf"\b(?:we|our|here|{WHOLE})\b|{RULE_FILE}", plain)
    words = set(re.findall(r"\w+", plain))
    cues = [cue for keys, cues in TOPICS if words & set(keys.split()) for cue in cues.split() if cue not in words]
    return weight, {
        "text": text,
        "category": category or "fact",
        "importance": "high" if weight >= ASKED or (category == "preference" and weight > ENOUGH) else "medium",
        "personal": bool(
            (personal and not here) or re.search(rf"\b(?:all|any|every) (?:of )?(?:my )?{WHOLE}s?\b", plain)
        ),
        "cues": " ".join(list(dict.fromkeys(cues))[:15]),
        "evidence": evidence,
        "supersedes": None,
    }


def _weigh(statement: str) -> tuple[int, str, bool]:
    """A statement's weight (0 if there is reason to doubt it), its category, and whether it is about the person."""
    plain = re.sub(r'"[^" ]+(?: [^" ]+){3,}"', "quote", _plain(statement[: 2 * MAX_TEXT]))
    if not _any_strong_sign().search(plain):
        return 0, "", False
    found = sorted(((sign, at) for sign in SIGNS if (at := re.search(sign[3], plain))), key=lambda pair: -pair[0][0])
    if re.search(PASSING, plain):
        return 0, "", False
    signs = [sign for sign, _ in found]
    (top, kind, own, _), at = found[0]
    # Doubt is sought in the clause of the heaviest sign: people put a lasting remark and a complaint in one sentence.
    end = len(plain[: at.end()].rstrip(",. "))
    clause = re.split(CLAUSE_BREAK, plain[:end])[-1] + re.split(CLAUSE_BREAK, plain[end:])[0]
    asks = re.match(QUESTION, plain) or clause.endswith("?")
    if top == ASKED:
        doubtful = asks and not re.search(r"\b(?:can|could|will|would) you\b", plain)
    elif own and kind == "fact":
        doubtful = re.search(r"\bif i", clause)
    else:
        errand = top < ENOUGH and re.match(ERRAND, clause)
        doubtful = asks or errand or re.search(UNSURE, plain) or (top <= ENOUGH and re.search(TASK, clause))
    # "Always" is a sign and a quantifier, and must not count as both.
    weight = sum(sign[0] for sign, other in found if sign[0] > 1 or not at.start() <= other.start() < at.end())
    category = next((sign[1] for sign in signs if sign[1]), "")
    return 0 if doubtful else min(weight, max(top, ASKED - 1)), category, any(sign[2] for sign in signs)


@cache
def _any_strong_sign() -> re.Pattern[str]:
    """The signs that count by themselves as one pattern, with their common openings tried once.

    Few sentences have any, and this finds that out several times faster than trying each sign.
    """
    branches: dict[str, list[str]] = {r"\b": [], START: [], "": []}
    for pattern in (sign[3] for sign in SIGNS if sign[0] > 1):
        depth = start = 0
        for token in re.finditer(r"\\.|\[[^]]*\]|[()|]", pattern + "|"):
            depth += {"(": 1, ")": -1}.get(token[0], 0)
            if token[0] == "|" and not depth:
                branch, start = pattern[start : token.start()], token.end()
                opening = next(opening for opening in branches if branch.startswith(opening))
                branches[opening].append(branch.removeprefix(opening))
    at_word, at_clause, others = ("|".join(each) for each in branches.values())
    return re.compile(rf"(?!\B\w)(?:\b(?=\w)(?:{at_word})|{START}(?:{at_clause})|{others})")


def _trim(evidence: str) -> str:
    """The statement without the errands around it."""
    clauses = re.split(rf"({CLAUSE_BREAK}| so (?=what|how|can |why))", evidence)

    def errand(clause: str) -> bool:
        plain = _plain(clause)
        return bool(re.match(ERRAND, plain)) and not any(sign[0] > 1 and re.search(sign[3], plain) for sign in SIGNS)

    if not re.search(rf"(?i){RULE_FILE}", evidence):
        while len(clauses) > 2 and errand(clauses[0]):
            del clauses[:2]
    while len(clauses) > 2 and errand(clauses[-1]) and re.match(AFTERWARDS, _plain(clauses[-1])):
        del clauses[-2:]
    text = re.sub(LEAD_IN, "", "".join(clauses).lstrip("-* "))
    first = text.split(" ")[0]
    return text[:1].upper() + text[1:] if first.isalpha() and first.islower() else text


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("'", "").replace("’", "").replace("“", '"').replace("”", '"').split())


def _words(text: str) -> int:
    return len(text.split())
