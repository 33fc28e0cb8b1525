"""Reads a decision record: what was decided, when, and whether it still holds.

The memory is the decision, and then each section that may limit it: all but the context and the options that lost.
A record is retired only if its status plainly says so. Any other status but "accepted" is shown in the memory's text.
"""

import os
import re
from dataclasses import dataclass, replace
from itertools import dropwhile, takewhile

from ..memory import calendar_day, shorten
from .blocks import CODE, HEADING, PARAGRAPH, TABLE, Block, blocks_of, sections

AS_LABEL = "#" * 7  # the mark of a label that is read as a heading, below all real ones
LABELLED = re.compile(r"(\*\*|__)?([^*_:：|\n]{2,40}?)(?:[*_ ]*[:：](?:\*\*|__)?|[*_]*$)(.*)")
PLACE = re.compile(r"(?i)/(?:adrs?|[\w-]*decisions?(?:[-_]records)?)/(?:[^/]+/)?[^/]+$|\badr[-_ ]?[^/]*\d[^/]*$")
DECISION = re.compile(
    r"(?i)[\W\d]*(?:the |final )?(?:decisi[oó]n[es]?|décision|decisão|entscheidung|beschluss|besluit|decyzja|karar"
    r"|решение|决[策定]|決[策定](?:事項|内容)?|결정(?: 사항)?)(?: outcome| made)?\W*(?:\(.*\))?"
)
CONTEXT = re.compile(r"(?i)[\W\d]*(?:[ck]onte[xk]?s?t|bağlam|контекст|背景|上下文|コンテキスト|배경|맥락)")
OPTIONS = re.compile(
    r"(?i)[\W\d]*(?:(?:other|considered|possible|betrachtete|autres|otras) )?(?:alternati[vw]|options|optionen|opciones"
    r"|rejected|discarded|not chosen|why not|pros and cons|also (?:weighed|considered)|verworfen|альтернатив|вариант"
    r"|备选|替代方案|代替案|대안).*"
)
STATUS = r"status|statut|estado|stato|durum|статус|状态|狀態|状態|ステータス|상태"
DATE = r"date|datum|fecha|data|tarih|дата|日期|日付|날짜"
BACKGROUND = re.compile(rf"{CONTEXT.pattern}.*|[\W\d]*(?:{STATUS}|{DATE})\W*")
ACCEPTED = re.compile(
    r"(?i)[\W_]*\b(?:accept|approv|adopt|akzeptiert|angenommen|acept|aceit|accett|принят"
    r"|zaakceptowan|przyjęt|kabul edil|已?接受|已?采纳|承認|採用|승인|채택)\w*\W*"
)
ENDED = re.compile(
    r"(?i)\W*(?:super[sc]e+ded|replaced|deprecated|obsol[eè]t|rejec?t|withdrawn|retired|ersetzt|abgelöst|veraltet"
    r"|überholt|abgelehnt|verworfen|remplacé|déprécié|reemplazad|sustituid|substituíd|rechazad|rejeitad|superat"
    r"|zastąpion|przestarzał|wycofan|odrzucon|kullanımdan kaldırıl|reddedil|vervangen|verouderd|sostituit|deprecat[oa]"
    r"|замен[её]н|устарел|отклон[её]н|отмен[её]н|已?废弃|已?弃用|已?被.*(?:取代|替代)|已?拒绝|廃止|却下|폐기|대체됨)\w*\W*"
)
# A clause that opens with an ending word and names a successor by its number, as "Superseded by ADR 7" does.
SUCCEEDED = re.compile(rf"(?im)(?:^|[,;.(]){ENDED.pattern[4:]}(?:by|durch|par|por|przez|door|da)\b.{{0,12}}\d")
IN_PART = re.compile(r"(?i)\bpart|teilweise|parcial|部分")


@dataclass
class Decision:
    title: str
    status: str
    day: str
    decided: list[Block]
    reasons: list[Block]  # the rest of the record
    has_ended: bool

    @property
    def heading(self) -> str:
        is_plain = not self.status or ACCEPTED.fullmatch(self.status)
        return self.title if is_plain else f"{self.title} ({shorten(self.status, 250)})"


def read(blocks: list[Block], path: str, status: str, title: str) -> list[Decision]:
    """Returns the decisions of a record, or of a log with a heading for each record. `status` is the header's."""
    level = min((len(block.mark) for block in blocks if block.kind == HEADING), default=0)
    starts = [at for at, block in enumerate(blocks) if block.kind == HEADING and len(block.mark) == level]
    entries = [blocks[start:end] for start, end in zip(starts, [*starts[1:], len(blocks)])]
    records = [entry for entry in entries if sections(_with_labels_as_headings(entry[1:]), DECISION)]
    whole = _record(blocks, path, status, title)
    if not whole or len(records) < 2 or any(DECISION.fullmatch(entry[0].text) for entry in entries):
        return whole
    log = [each for entry in records for each in _record(entry[1:], path, status, f"{title} › {entry[0].text}")]
    others = [block for block in blocks if not any(block in entry for entry in records)]
    return [replace(each, reasons=[*each.reasons, *others]) for each in log]


def _record(blocks: list[Block], path: str, status: str, title: str) -> list[Decision]:
    """Returns a list of the one decision in these blocks, or an empty one if they are not a decision record."""
    parts = _with_labels_as_headings(blocks)
    lost = sections(parts, OPTIONS)
    kept = [block for block in parts if block not in lost]
    decided, stated = sections(kept, DECISION), _value(blocks, STATUS)
    has_context = lost or any(block.kind == HEADING and CONTEXT.match(block.text) for block in parts)
    is_marked = status or stated or decided or lost or re.search(r"\d", os.path.basename(path))
    if not ((decided and (status or stated or has_context)) or (PLACE.search(path) and is_marked)):
        return []
    # A line above the sections may overrule the status, as "> This decision is deprecated." does.
    above = (block.text for block in takewhile(lambda block: block.kind != HEADING, parts))
    notices = [line for text in above for line in text.split("\n") if ENDED.search(line)]
    said = dict.fromkeys([status, stated, *(line for line in notices if not (stated and stated in line))])
    is_ended = any(ENDED.match(each) and not ACCEPTED.search(each) for each in (status, stated))
    status = re.sub(r"\]\([^)]*\)|[\[\]*]|(?<!\S)> ", "", "; ".join(filter(None, said))).strip()
    is_ended = (is_ended or bool(SUCCEEDED.search(status))) and not IN_PART.search(status)
    day = calendar_day(found[0]) if (found := re.search(r"\d{4}[-/]\d\d?[-/]\d\d?", _value(blocks, DATE))) else ""
    placed = {*decided, *sections(kept, BACKGROUND)}
    others = [block for block in dropwhile(lambda block: block.kind != HEADING, kept) if block not in placed]
    decided = decided[1:] + others if decided[1:] else kept
    reasons = [block for block in parts if block not in decided]
    return [Decision(title, status, day, _as_written(decided), _as_written(reasons), is_ended)]


def _value(blocks: list[Block], names: str) -> str:
    """Returns the text of the section, labelled line or table cell whose name matches the pattern `names`."""
    if section := sections(blocks, re.compile(rf"(?i)[\W\d]*(?:{names})\W*")):
        return "\n".join(block.text for block in section[1:])
    for block in blocks[:12]:
        head, *rows = ([cell.strip("*_: ") for cell in line.strip("| ").split("|")] for line in block.text.split("\n"))
        for at, cell in enumerate(head if block.kind == TABLE else ()):
            if re.fullmatch(f"(?i){names}", cell):  # its value is under it or beside it
                near = [*(each for row in rows[1:] for each in row[at : at + 1]), *head[at + 1 : at + 2]]
                return "; ".join([each for each in near if ENDED.match(each) or ACCEPTED.match(each)] or near)
        if found := re.search(rf"(?im)^[\W_]{{0,6}}(?:{names})[*_ ]*[:：|][*_ ]*([^|\n]+)", block.text):
            return found[1].strip()
    return ""


def _with_labels_as_headings(blocks: list[Block]) -> list[Block]:
    """Makes a heading of each label that names a part of a record, as "**Decision:** Use Redis" does.

    If the decision itself has such a label, every bold label ends it.
    """
    found: list[Block] = []
    is_labelled = False
    for block in blocks:
        lines = block.text.split("\n")
        starts = {}
        for at, line in enumerate(lines if block.kind not in (HEADING, CODE, TABLE) else ()):
            if label := LABELLED.fullmatch(line):
                is_bold = is_labelled and label[1] and block.kind == PARAGRAPH and ":" in line
                is_named = DECISION.fullmatch(label[2]) or OPTIONS.match(label[2]) or CONTEXT.match(label[2])
                if is_bold or (is_named and (label[1] or label[3] or len(label[2].split()) <= 2)):
                    starts[at], is_labelled = label, is_labelled or bool(DECISION.fullmatch(label[2]))
        ends = [*starts, len(lines)]
        found += [replace(block, text="\n".join(lines[: ends[0]]))] if ends[0] else []
        for (at, label), end in zip(starts.items(), ends[1:]):
            found.append(Block(HEADING, block.number + at, label[2], AS_LABEL))
            found += blocks_of("\n".join([label[3], *lines[at + 1 : end]]), block.number + at)
    return found


def _as_written(blocks: list[Block]) -> list[Block]:
    """Turns the labels that were read as headings back into labels."""
    return [Block(PARAGRAPH, block.number, f"{block.text}:") if block.mark == AS_LABEL else block for block in blocks]
