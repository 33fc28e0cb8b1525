"""Reads a decision record, in Nygard's form or MADR's: what was decided, when, and whether it still holds."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..memory import calendar_day, shorten
from .blocks import HEADING, Block

PLACE = re.compile(r"(?i)/(?:adrs?|[\w-]*decisions?(?:[-_]records)?)/(?:[^/]+/)?[^/]+$|\badr[-_ ]?[^/]*\d[^/]*$")
DECISION = re.compile(
    r"(?i)[\W\d]*(?:the |final )?(?:decisi[oó]n[es]?|décision|decisão|entscheidung|beschluss|besluit|decyzja"
    r"|решение|决[策定]|決[策定](?:事項|内容)?|결정(?: 사항)?)(?: outcome| made)?\W*(?:\(.*\))?"
)
CONTEXT = re.compile(r"(?i)[\W\d]*(?:[ck]onte[xk]?s?t|контекст|背景|上下文|コンテキスト|배경|맥락)")
STATUS = r"status|statut|estado|stato|статус|状态|狀態|状態|ステータス|상태"
DATE = r"date|datum|fecha|data|дата|日期|日付|날짜"
ACCEPTED = re.compile(
    r"(?i)\W*(?:accept|approv|adopt|akzeptiert|angenommen|acept|aceit|accett|принят|已?接受|已?采纳|承認|採用|승인|채택)\w*\W*"
)
REPLACED = re.compile(
    r"(?i)(?:super[sc]e+ded|replaced) by|(?:ersetzt|abgelöst) durch|remplacée? par|(?:reemplaz|sustitu|substitu)\w+ por"
)
ENDED = re.compile(
    r"(?i)\W*(?:super[sc]e+ded|replaced|deprecated|obsol[eè]t|rejec?t|withdrawn|retired|ersetzt|abgelöst|veraltet"
    r"|überholt|abgelehnt|verworfen|remplacé|déprécié|reemplazad|sustituid|substituíd|rechazad|rejeitad|superat"
    r"|замен[её]н|устарел|отклон[её]н|отмен[её]н|已?废弃|已?弃用|已?被.*(?:取代|替代)|已?拒绝|廃止|却下|폐기|대체됨)"
)
IN_PART = re.compile(r"(?i)\bpart|teilweise|parcial|部分")


@dataclass
class Decision:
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
        return "" if not self.status or ACCEPTED.fullmatch(self.status) else f" ({shorten(self.status, 100)})"


def has_ended(status: str) -> bool:
    return bool(ENDED.match(status) or REPLACED.search(status)) and not IN_PART.search(status.partition(" by ")[0])


def sections(blocks: list[Block], name: re.Pattern[str]) -> list[Block]:
    """The blocks under each heading of this name, with the heading."""
    found, level = [], 0
    for block in blocks:
        if block.kind == HEADING and not 0 < level < len(block.mark):
            level = len(block.mark) if name.fullmatch(block.text) else 0
        found += [block] if level else []
    return found


def _value(blocks: list[Block], names: str) -> tuple[str, list[Block]]:
    """What a section, a line or a table's row of this name says, and the blocks that say it."""
    line = re.compile(rf"(?im)^[\W_]{{0,6}}(?:{names})[*_ ]*[:：|][*_ ]*([^|\n]+)")
    if section := sections(blocks, re.compile(rf"(?i)[\W\d]*(?:{names})\W*")):
        return " ".join(block.text for block in section[1:]), section
    return next(((found[1], [block]) for block in blocks[:12] if (found := line.search(block.text))), ("", []))


def read(blocks: list[Block], path: str, status: str) -> Decision | None:
    """`status` is the header's. None if the note is no decision record."""
    written, status_blocks = _value(blocks, STATUS)
    decided, status = sections(blocks, DECISION), status or written
    has_context = any(block.kind == HEADING and CONTEXT.match(block.text) for block in blocks)
    if not ((decided and (status or has_context)) or (PLACE.search(path) and (status or decided))):
        return None
    successor = _value(blocks, "super[sc]eded by")[0]
    status = f"superseded by {successor}" if re.search(r"\d|\]\(", successor) else status
    status = " ".join(re.sub(r"\]\([^)]*\)|[\[\]*]", "", status).split())
    date, date_blocks = _value(blocks, DATE)
    day = calendar_day(found[0]) if (found := re.search(r"\d{4}[-/]\d\d?[-/]\d\d?", date)) else ""
    if len(decided) > 1:
        taken = set(decided)
        return Decision(status, day, decided[1:], [block for block in blocks if block not in taken])
    about = {*status_blocks, *date_blocks}
    rest = [block for block in blocks if block not in about]
    return Decision(status, day, rest or blocks, [block for block in blocks if block in about])
