"""Reads a decision record, with headings or with labels: what was decided, when, and whether it still holds."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from itertools import takewhile

from ..memory import calendar_day, shorten
from .blocks import CODE, HEADING, PARAGRAPH, TABLE, Block, blocks_of

SHORT = 100  # characters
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
    r"|rejected|discarded|not chosen|why not|pros and cons|verworfen|альтернатив|вариант|备选|替代方案|代替案|대안).*"
)
STATUS = r"status|statut|estado|stato|durum|статус|状态|狀態|状態|ステータス|상태"
DATE = r"date|datum|fecha|data|tarih|дата|日期|日付|날짜"
ACCEPTED = re.compile(
    r"(?i)\W*(?:accept|approv|adopt|akzeptiert|angenommen|acept|aceit|accett|принят"
    r"|zaakceptowan|przyjęt|kabul edil|已?接受|已?采纳|承認|採用|승인|채택)\w*\W*"
)
REPLACED = re.compile(
    r"(?i)(?:super[sc]e+ded|replaced) by|(?:ersetzt|abgelöst) durch|remplacée? par|(?:reemplaz|sustitu|substitu)\w+ por"
    r"|zastąpion\w+ przez|vervangen door|sostituit\w da"
)
ENDED = re.compile(
    r"(?i)\W*(?:super[sc]e+ded|replaced|deprecated|obsol[eè]t|rejec?t|withdrawn|retired|ersetzt|abgelöst|veraltet"
    r"|überholt|abgelehnt|verworfen|remplacé|déprécié|reemplazad|sustituid|substituíd|rechazad|rejeitad|superat"
    r"|zastąpion|przestarzał|wycofan|odrzucon|kullanımdan kaldırıl|reddedil|vervangen|verouderd|sostituit|deprecat[oa]"
    r"|замен[её]н|устарел|отклон[её]н|отмен[её]н|已?废弃|已?弃用|已?被.*(?:取代|替代)|已?拒绝|廃止|却下|폐기|대체됨)"
)
# After "accepted", a word such as "replaced" is about this record only with no object: "replaced ADR 3" is not.
NO_OBJECT = re.compile(r"(?i)\w*[*_ ]*(?:$|[(\[—–-]|(?:19|20)\d\d|(?:by|in|on|since|as of|seit|am|en|le)\b)")
CLAUSE = re.compile(
    r"(?i)[\n,;.:()\[\]→>，。、]|~~|\s[-–—/]\s|\d\b|\b(?:now|later|then)\b"
    r"|\bthis (?:adr|decision|record|document) (?:is|was|has been)\b"
)
IN_PART = re.compile(r"(?i)\bpart|teilweise|parcial|部分")


@dataclass
class Decision:
    title: str
    status: str
    day: str
    decided: list[Block]  # all of the record, if no section is known to hold the decision
    reasons: list[Block]

    @property
    def has_ended(self) -> bool:
        return has_ended(self.status)

    @property
    def mark(self) -> str:
        """Any status but a plain "accepted" is shown, which also serves a language whose words we lack."""
        return "" if not self.status or ACCEPTED.fullmatch(self.status) else f" ({shorten(self.status, 150)})"


def has_ended(status: str) -> bool:
    """Of a history, such as "Accepted (2019), deprecated (2021)", the latest state counts."""
    has_years = len(years := re.findall(r"\b(?:19|20)\d\d\b", status)) > 1
    states = _states(status)
    latest = states[:1] if has_years and years[0] > years[-1] else states[-1:]
    is_ended = REPLACED.search(status) or latest == [True] or (ENDED.match(status) and not has_years)
    return bool(is_ended) and not IN_PART.search(status.partition(" by ")[0])


def _states(text: str) -> list[bool]:
    """For each clause that states one, whether it is an end."""
    states = []
    for clause in filter(str.strip, CLAUSE.split(text)):
        ended = ENDED.match(clause)
        if ended and NO_OBJECT.match(clause, ended.end()):
            states.append(True)
        elif ACCEPTED.match(clause):
            states.append(False)
    return states


def sections(blocks: list[Block], name: re.Pattern[str]) -> list[Block]:
    """The blocks under each heading of this name, with the heading."""
    found, level = [], 0
    for block in blocks:
        if block.kind == HEADING and not 0 < level < len(block.mark):
            level = len(block.mark) if name.fullmatch(block.text) else 0
        found += [block] if level else []
    return found


def _column(table: Block, names: str) -> str:
    """The cells under a header of this name, unless that header is a name and its value, as `| Status | Draft |`."""
    head, *rows = ([cell.strip("*_: ") for cell in line.strip("| ").split("|")] for line in table.text.split("\n"))
    rows = rows[1:]
    at = next((at for at, cell in enumerate(head) if re.fullmatch(f"(?i){names}", cell)), None)
    if at is None or not rows:
        return ""
    cells = "\n".join(" ".join(row[at : at + 1]) for row in rows)
    is_value = _states(rows[0][0]) or re.match(r"(?i)\d|propos|draft", rows[0][0])
    is_column = at or len(head) != 2 or is_value or re.fullmatch(f"(?i){STATUS}|{DATE}", head[1])
    return cells if is_column else ""


def _value(blocks: list[Block], names: str) -> tuple[str, list[Block]]:
    """What a section, a line, or a table's row or column of this name says, and the blocks that say it."""
    line = re.compile(rf"(?im)^[\W_]{{0,6}}(?:{names})[*_ ]*[:：|][*_ ]*([^|\n]+)")
    section = sections(blocks, re.compile(rf"(?i)[\W\d]*(?:{names})\W*"))
    if section:
        said = (block.kind == TABLE and _column(block, names) or block.text for block in section[1:])
        return "\n".join(said), section
    for block in blocks[:12]:
        if block.kind == TABLE and (cells := _column(block, names)):
            return cells, [block]
        if found := line.search(block.text):
            return found[1], [block]
    return "", []


def _notice(blocks: list[Block], title: str) -> str:
    """What says, in the title or above the first section, that the record has ended."""
    notices = [found[1] for found in re.finditer(r"[(\[]([^()\[\]]+)[)\]]", title) if _states(found[1]) == [True]]
    for block in takewhile(lambda block: block.kind != HEADING, blocks):
        is_field = re.search(r"(?m):[*_ ]*(?i:no|none|n/a|-|)\W*$", block.text.rpartition("\n")[2])
        is_set_off = block.kind == PARAGRAPH and block.text.startswith((">", "*", "_", "!!!", ":::"))
        if block.kind == PARAGRAPH and not is_field and (is_set_off or len(block.text) <= SHORT):
            opening = re.sub(r"^[\W_]*(?i:warning|note|important|caution)\b", "", block.text)
            first = next((clause for clause in CLAUSE.split(opening) if re.search(r"[^\W\d_]", clause)), "")
            is_list = not block.text.startswith(">") and re.match(r"[\W_]*\w+[*_]*:", opening)  # as "Rejected: Gulp"
            notices += [opening] if _states(first) == [True] and has_ended(opening) and not is_list else []
    return notices[0] if notices else ""


def _likely_status(blocks: list[Block], known: set[Block]) -> str:
    """In a language whose words we lack: the short lines above the sections, and the short sections at either end."""
    starts = [at for at, block in enumerate(blocks) if block.kind == HEADING]
    parts = [blocks[start:end] for start, end in zip(starts, [*starts[1:], len(blocks)])]
    lines = [[block] for block in blocks[: starts[0] if starts else 1] if re.search("[:：|>]", block.text)]
    ends = parts[:2] + ([] if known & {part[0] for part in parts} else parts[2:][-1:])
    short = (
        ": ".join(block.text for block in part)
        for part in (*lines, *(part for part in ends if len(part) == 2))
        if len(part[-1].text) <= SHORT * 2 // 3 and not (known & {*part} or CONTEXT.match(part[0].text))
    )
    return "; ".join(text for text in short if not text.endswith((".", "。")) or len(text) <= SHORT // 3)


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
    return [Block(PARAGRAPH, block.number, f"{block.text}:") if block.mark == AS_LABEL else block for block in blocks]


def read(blocks: list[Block], path: str, status: str, title: str) -> list[Decision]:
    """Gives the decisions of a record, or of a log with a heading for each record. `status` is the header's."""
    level = min((len(block.mark) for block in blocks if block.kind == HEADING), default=0)
    starts = [at for at, block in enumerate(blocks) if block.kind == HEADING and len(block.mark) == level]
    entries = [blocks[start:end] for start, end in zip(starts, [*starts[1:], len(blocks)])]
    has_own = [entry for entry in entries if sections(_with_labels_as_headings(entry[1:]), DECISION)]
    whole = _record(blocks, path, status, title)
    if not whole or len(has_own) < 2 or any(DECISION.fullmatch(entry[0].text) for entry in entries):
        return [whole] if whole else []
    log = [_record(entry[1:], path, status, f"{title} › {entry[0].text}") for entry in has_own]
    others = [*blocks[: starts[0]], *(block for entry in entries if entry not in has_own for block in entry)]
    return [replace(each, reasons=[*each.reasons, *others]) for each in log if each]


def _record(blocks: list[Block], path: str, status: str, title: str) -> Decision | None:
    """Reads one record, or gives None if these blocks are none."""
    written, status_blocks = _value(blocks, STATUS)
    parts = _with_labels_as_headings(blocks)
    lost = set(sections(parts, OPTIONS))
    decided = sections([block for block in parts if block not in lost], DECISION)
    status = written if has_ended(written) else status or written
    date, date_blocks = _value(blocks, DATE)
    is_placed, notice = PLACE.search(path), _notice(blocks, title)
    is_numbered = re.search(r"\d", os.path.basename(path))
    if is_placed and is_numbered and not status:
        status = _likely_status(blocks, {*decided, *lost, *date_blocks})
    status = status if has_ended(status) else notice or status
    has_context = lost or any(block.kind == HEADING and CONTEXT.match(block.text) for block in parts)
    if not ((decided and (status or has_context)) or (is_placed and (status or decided or lost or is_numbered))):
        return None
    successor = _value(blocks, "super[sc]eded by")[0]
    status = f"superseded by {successor}" if re.search(r"\d|\]\(", successor) else status
    status = re.sub(r"\]\([^)]*\)|[\[\]*]|(?m:^>)", "", status).strip()
    day = calendar_day(found[0]) if (found := re.search(r"\d{4}[-/]\d\d?[-/]\d\d?", date)) else ""
    left_out = {*lost, *status_blocks, *date_blocks}
    decided = decided[1:] or [block for block in parts if block not in left_out]
    taken = set(decided)
    return Decision(title, status, day, _as_written(decided), _as_written([b for b in parts if b not in taken]))
