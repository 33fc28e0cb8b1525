"""Recognises a request to remember something, in about 20 languages."""

from __future__ import annotations

import re

from ..prose import SENTENCE_END

COULD_YOU = (
    r"(?:can|could|will|would) you (?:please )?remember(?=:| that| this)"
    r"|(?:kannst|könntest) du dir (?:bitte )?merken|puedes recordar|peux[- ]tu retenir"
)
# The request. Most of these verbs also say "remember to" or describe a feature, so what follows must be a statement.
REQUEST = (
    rf"{COULD_YOU}|(?:i (?:want|need) you to )?(?:remember|memori[sz]e)|make a (?:mental )?note(?=:| that)"
    r"|(?:note to self|for future reference)(?=[,:] )|(?:add|save) (?:this |that )?to your memory"
    r"|merke? dir|merken sie sich|notiere? dir|(?:zum|bitte) merken"  # de
    r"|(?:denke? (?:daran|dran)|vergiss nicht)(?=:|,? dass)"
    r"|recuerd[ae](?:lo)?|recuérdalo|record[aá]|acu[eé]rdate(?: de)?|memoriza|no olvides|quiero que recuerdes"  # es
    r"|(?:souviens|rappelle)[- ]toi|(?:souvenez|rappelez)[- ]vous|retiens|retenez|mémorise|[àa] retenir"  # fr
    r"|n['’]oublie[sz]? pas|merci de retenir"
    r"|lembr[ae](?:-se)?(?: de)?|n[aã]o (?:se )?esque[cç]a(?: de)?"  # pt
    r"|ricorda(?:ti|lo|telo)?|memorizza|tieni a mente|non dimenticare"  # it
    r"|onthoudt?|kom ihåg|husk(?= at)|muista|zapamatuj si|(?:za)?pami[eę]taj(?: sobie)?|ingat(?:lah)?|(?:ghi )?nhớ"
    r"|запомни(?:те)?|помни(?:те)?|не забывай|запам['’ʼ]?ятай(?:те)?|θυμήσου"
    r"|unutma|hat[ıi]rla|akl[ıi]nda (?:tut|bulunsun|olsun)"  # tr
    r"|تذكّ?َ?ّ?ري?ْ?|لا تنسَ?ى?|احفظ|ת?זכו?רי?|याद रख(?:ना|ो|ें|िए|िये)"
    r"|[记記](?:住|一下|下来|好)|牢[记記]|[覚憶]えて(?:おいて|いて)?|覚えといて|記憶して(?:おいて)?|기억(?:해|하세요|하자)"
)
# The words that may surround a request, such as "this", "please" and "for the future".
THIS = (
    r"this|that"
    r"|das|dies|esto|eso|(?:de )?(?:ceci|cela|ça)|d?is[st]o|questo|dit|to|o tym|это|це|bunu|هذا|ذلك|את זה|यह|ये|इसे"
    r"|这一?点|这个|これ[をは]|このことを|이거|이것을|이걸"
)
AROUND = (
    rf"{THIS}|please|pls|and|but|so|oh|okay|just|always|btw|for (?:later|next time|the future)"
    r"|bitte|und|also|übrigens|folgendes|eins|gut|mal|für (?:die zukunft|später|immer)|por favor|porfa|y"
    r"|lo siguiente|para el futuro|s['’]il (?:te|vous) pla[iî]t|stp|et|bien|e|per favore|bene|alsjeblieft|proszę"
    r"|пожалуйста|и|кстати|на будущее|будь ласка|lütfen|şunu|tolong|hãy|من فضلك|رجاءً?|בבקשה|कृपया"
    r"|请|請|帮我|幫我|你要|你|吧|ください|下さい|ね|꼭|줘|둬|주세요|두세요|ok"
)
THAT = r"(?:that|que|che|[żz]e|что|що|att?(?= (?:vi|j[ae]g) )|että|bahwa|rằng|ότι|ki|ب?[أا]نّ?َ?(?! ت)|कि)\s|qu['’]"
# These change the word order or join the next word, so the request is stored together with its statement.
BINDING = r"(?:dass|dat|أن(?:نا|ني|ه|ها))\s|ש(?=\w)"
# Where the verb comes last, the statement leads into the request with no break.
LEADING_IN = r"[ğg][ıiuü](?:n|m|m[ıiuü]z)[ıiuü] |(?:と|を|って|こと[はも]?)、?|(?:[걸거]|것을|점을?|다고|라고) "
# These requests need no punctuation before their statement, since they can mean nothing else.
UNMISTAKABLE = (
    rf"(?<=merk dir) (?!(?:{AROUND}|nichts?|kein\w*)\b)|(?<=запомни) (?=мы |у нас |я )"
    r"|(?<=remember) to (?=always |never )"
    r"|(?<=remember) (?=(?:we|i) (?:always|never|only|use|prefer) |(?:our|my) [\w ]{1,30} is )"
    rf"|(?<=[请請我][记記]住)(?!{AROUND})|(?<=[记記]住)(?=我[们們]|以[后後]|不要|永[远遠]|所有)"
)
BREAK = r"[,:;.!，：；。！、،।]|\s[-–—]|——"
# These only remind: "Remember, I'm here to help" is a figure of speech, and "remember that bug we had" names a thing.
REMINDER = (
    r"(?:remember|recuerda|ricorda|lembre-se|(?:souviens|rappelle)[- ]toi|помни(?:те)?|pamiętaj), "
    rf"(?!{THAT}|(?:{AROUND})[,:])|remember (?:that|this) (?!when|if|here|now|\w+ly )\w+ (?:i|we|you) "
)
# A question, or something that holds only for now.
DOUBT = (
    r"[?？؟吗]\W*$|\b(?:for now|right now|today|tonight|tomorrow|yesterday|this time|for this (?:task|session|run|pr)"
    r"|heute|vorerst|erstmal|hoy|por ahora|aujourd['’]hui|pour l['’]instant|hoje|por enquanto|oggi"
    r"|per ora|vandaag|dzisiaj|na razie|сегодня|пока что|сьогодні|bugün|şimdilik|اليوم|היום|आज)\b|今天|暂时|今日|오늘"
)
LIKING = (
    r"i (?:\w+ly |always |never |don['’]?t |do not )?(?:prefer|like|love|hate|dislike)\b"
    r"|ich (?:bevorzuge|mag)|(?:yo )?prefiero|je préfère|(?:eu )?prefiro|(?:io )?preferisco|wolę|(?:я )?предпочитаю"
    r"|我更?喜[欢歡]"
)
ORDER = r"(?:from now on|(?:you (?:should|must) )?(?:always|never)|don['’]?t|do not)\b"
# "I moved the config" and "my staging database" are about the project, for all their first person.
ONESELF = (
    r"i(?: am|['’]m) (?:an?|on|new to|based in|colou?r.?blind) |i (?:always |never |only )?(?:use|live|speak) "
    r"|my (?:name|pronouns|time ?zone|(?:native )?language|machine|laptop|keyboard|shell|terminal|editor|os)\b"
)
PROJECT = r"\b(?:we|our|here|team|codebase)\b|pro(?:je|yec|get)|repo|проект|репо|项目|專案|仓库"

ASKS = rf"(?:(?:{AROUND})[,，]?\s*){{0,3}}(?:{REQUEST})(?:[,，]?\s*(?:{AROUND})){{0,3}}"
JOINT = rf",?\s+(?P<bound>{BINDING})|,?\s+(?:{THAT})|\s*(?:{BREAK})+\s*|{UNMISTAKABLE}"
EARLIER_CLAUSES = r"(?:[^.!?。！？:：\"“„«]{1,200}?[,，、]\s*)??"
OPENS = rf"{EARLIER_CLAUSES}(?P<request>¿?{ASKS})(?:{JOINT})"
CLOSES = rf"(?:(?:{BREAK})\s*|(?P<bound>{LEADING_IN})){ASKS}[.,!。，！।\s]*$"


def requested(line: str) -> tuple[str, str] | None:
    """Returns what a paragraph asks to have remembered, and the words that show it."""
    if not re.search(REQUEST, line, re.I):
        return None
    starts = [0, *(found.end() for found in re.finditer(SENTENCE_END, line)), len(line)]
    for before, start, end in zip([0, *starts], starts, starts[1:]):
        if line.count('"', 0, start) % 2:  # inside a quotation
            continue
        opening = re.compile(OPENS, re.I).match(line, start)
        if opening and _points_back(opening, end):
            end, opening = min(opening.end("request") + 1, end), None
        if opening:
            end = next((later for later in starts if later > opening.end()), end)
            start = opening.start("request")
            text = line[start:end] if opening["bound"] else line[opening.end() : end]
        elif closing := re.compile(CLOSES, re.I).search(line, before, end):
            start = before if closing.start() < start else start
            text = line[start:end] if closing["bound"] else line[start : closing.start()]
        else:
            continue
        evidence = line[start:end].strip()
        is_polite = re.search(COULD_YOU, evidence, re.I)
        is_doubtful = re.search(DOUBT, evidence.rstrip("?") if is_polite else evidence, re.I)
        if not (is_doubtful or (opening and re.search(REMINDER, evidence, re.I))):
            return _as_sentence(text.rstrip("? ")), evidence
    return None


def _points_back(opening: re.Match[str], end: int) -> bool:
    """Says whether a request means the words before it, as "Remember that." and "remember that, and now ..." do."""
    joint = opening.string[opening.end("request") : opening.end()].strip()
    has_this = re.search(rf"\b(?:{THIS})\b", opening["request"], re.I)
    stands_alone = opening.end() >= end and not joint.endswith((":", "："))
    return opening.start("request") > 0 and (stands_alone or bool(has_this and joint in (",", "，")))


def is_preference(text: str) -> bool:
    """Says whether a statement is a liking or a standing order."""
    return bool(re.match(f"{LIKING}|{ORDER}", text, re.I))


def is_personal(text: str) -> bool:
    """Says whether a statement is plainly about the person, and so holds in all their projects."""
    return bool(re.match(f"{LIKING}|{ONESELF}", text, re.I)) and not re.search(PROJECT, text, re.I)


def _as_sentence(text: str) -> str:
    text = text.strip()
    first = text.split(" ")[0]
    return text[:1].upper() + text[1:] if first.replace("'", "").isalpha() and first.islower() else text
