"""A request to remember in a language other than English, which is all that the rules know of those languages."""

from __future__ import annotations

import re

COULD_YOU = r"(?:kannst|könntest) du dir (?:bitte )?merken|puedes recordar|peux[- ]tu retenir"
# The request. Most of these verbs also say "remember to" or describe a feature, so what follows must be a statement.
REQUEST = (
    rf"{COULD_YOU}|merke? dir|merken sie sich|notiere? dir|(?:zum|bitte) merken"  # de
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
# What may stand around it: "this"; and "please", "and" or "for the future".
THIS = (
    r"das|dies|esto|eso|(?:de )?(?:ceci|cela|ça)|d?is[st]o|questo|dit|to|o tym|это|це|bunu|هذا|ذلك|את זה|यह|ये|इसे"
    r"|这一?点|这个|これ[をは]|このことを|이거|이것을|이걸"
)
AROUND = (
    rf"{THIS}|bitte|und|also|übrigens|folgendes|eins|gut|mal|für (?:die zukunft|später|immer)|por favor|porfa|y"
    r"|lo siguiente|para el futuro|s['’]il (?:te|vous) pla[iî]t|stp|et|bien|e|per favore|bene|alsjeblieft|proszę"
    r"|пожалуйста|и|кстати|на будущее|будь ласка|lütfen|şunu|tolong|hãy|من فضلك|رجاءً?|בבקשה|कृपया"
    r"|请|請|帮我|幫我|你要|你|吧|ください|下さい|ね|꼭|줘|둬|주세요|두세요|ok"
)
THAT = r"(?:que|che|[żz]e|что|що|att?(?= (?:vi|j[ae]g) )|että|bahwa|rằng|ότι|ki|ب?[أا]نّ?َ?(?! ت)|कि)\s|qu['’]"
# After these the verb moves, or the next word is joined to them, so the statement cannot stand without the request.
BINDING = r"(?:dass|dat|أن(?:نا|ني|ه|ها))\s|ש(?=\w)"
# Where the verb comes last, the statement leads into the request with no break.
LEADING_IN = r"[ğg][ıiuü](?:n|m|m[ıiuü]z)[ıiuü] |(?:と|を|って|こと[はも]?)、?|(?:[걸거]|것을|점을?|다고|라고) "
# These need no mark after them, since they say nothing else.
UNMISTAKABLE = (
    rf"(?<=merk dir) (?!(?:{AROUND}|nichts?|kein\w*)\b)|(?<=запомни) (?=мы |у нас |я )"
    rf"|(?<=[请請我][记記]住)(?!{AROUND})|(?<=[记記]住)(?=我[们們]|以[后後]|不要|永[远遠]|所有)"
)
BREAK = r"[,:;.!，：；。！、،।]|\s[-–—]|——"
# A question, or something that holds only for now.
DOUBT = (
    r"[?？؟吗]\W*$|\b(?:heute|vorerst|erstmal|hoy|por ahora|aujourd['’]hui|pour l['’]instant|hoje|por enquanto|oggi"
    r"|per ora|vandaag|dzisiaj|na razie|сегодня|пока что|сьогодні|bugün|şimdilik|اليوم|היום|आज)\b|今天|暂时|今日|오늘"
)
LIKING = (
    r"ich (?:bevorzuge|mag)|(?:yo )?prefiero|je préfère|(?:eu )?prefiro|(?:io )?preferisco|wolę|(?:я )?предпочитаю"
    r"|我更?喜[欢歡]"
)
PROJECT = r"pro(?:je|yec|get)|repo|проект|репо|项目|專案|仓库"

ASKS = rf"(?:(?:{AROUND})[,，]?\s*){{0,3}}(?:{REQUEST})(?:[,，]?\s*(?:{AROUND})){{0,3}}"
JOINT = rf",?\s+(?P<bound>{BINDING})|,?\s+(?:{THAT})|\s*(?:{BREAK})+\s*|{UNMISTAKABLE}"
EARLIER_CLAUSES = r"(?:[^.!?。！？:：\"“„«]{1,200}?[,，、]\s*)??"
OPENS = rf"{EARLIER_CLAUSES}(?P<request>¿?{ASKS})(?:{JOINT})"
CLOSES = rf"(?:(?:{BREAK})\s*|(?P<bound>{LEADING_IN})){ASKS}[.,!。，！।\s]*$"
SENTENCE_END = r"(?<=[.!?।؟])\s+|(?<=[。！？])"


def requested(line: str) -> tuple[str, str] | None:
    """What a paragraph asks to have remembered, and the words that show it."""
    if not re.search(REQUEST, line, re.I):
        return None
    starts = [0, *(found.end() for found in re.finditer(SENTENCE_END, line)), len(line)]
    for before, start, end in zip([0, *starts], starts, starts[1:]):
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
        is_polite = re.match(rf"¿?(?:{COULD_YOU})", evidence, re.I)
        if not re.search(DOUBT, evidence.rstrip("?") if is_polite else evidence, re.I):
            return _as_sentence(text.rstrip("? ")), evidence
    return None


def _points_back(opening: re.Match[str], end: int) -> bool:
    """After other words, "Remember that." and "remember that, and now ..." mean those words."""
    joint = opening.string[opening.end("request") : opening.end()].strip()
    has_this = re.search(rf"\b(?:{THIS})\b", opening["request"], re.I)
    stands_alone = opening.end() >= end and not joint.endswith((":", "："))
    return opening.start("request") > 0 and (stands_alone or bool(has_this and joint in (",", "，")))


def is_liking(text: str) -> bool:
    """Whether it is plainly a preference of the person's, in any project."""
    return bool(re.match(LIKING, text, re.I)) and not re.search(PROJECT, text, re.I)


def _as_sentence(text: str) -> str:
    text = text.strip()
    first = text.split(" ")[0]
    return text[:1].upper() + text[1:] if first.isalpha() and first.islower() else text
