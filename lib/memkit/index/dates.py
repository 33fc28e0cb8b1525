"""Finds the day, month or year that a query names, and says how near a day is to it."""

from datetime import date, timedelta

from . import words

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
DAYS_AGO = {"today": (0, 0), "yesterday": (1, 1), "this week": (0, 6), "last week": (3, 13), "last month": (14, 60)}
LAG = 14  # people tell of things in the days after them


def _number(token: str) -> int:
    digits = token[:-2] if token[-2:] in ("st", "nd", "rd", "th") else token
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) <= 4 else 0


class NamedDate:
    """Holds a query's date, and is false if it names none. A part that the query leaves out is 0, and matches any."""

    def __init__(self, query: str) -> None:
        tokens = [token for token in words.split(query[:500].lower()) if token != "of"]
        self.year = next((number for number in map(_number, tokens) if 1990 <= number < 2100), 0)
        self.month = self.day = 0
        for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""]):
            if token in MONTHS and (token != "may" or before == "in" or _number(before) or _number(after)):
                self.month = MONTHS.index(token) + 1
                self.day = next((number for number in map(_number, (before, after)) if 0 < number <= 31), 0)
                break
            if self.year and f"{self.year}-{token}-{after}" in query[:500] and _number(token) and _number(after):
                self.month, self.day = _number(token), _number(after)
                break
        line = f" {' '.join(tokens)} "
        spans = (span for name, span in DAYS_AGO.items() if f" {name} " in line)
        self.ago = None if self.year or self.month else next(spans, None)

    def __bool__(self) -> bool:
        return bool(self.year or self.month or self.ago)

    def nearness(self, day: str) -> float:
        """Returns 1 for a day that the date covers, 0.5 for one soon after, and otherwise 0."""
        try:
            then = date.fromisoformat(day)
            if self.ago:
                return float(self.ago[0] <= (date.today() - then).days <= self.ago[1])
            for lag in range(LAG + 1):
                earlier = then - timedelta(lag)
                if self.year in (0, earlier.year) and self.month in (0, earlier.month) and self.day in (0, earlier.day):
                    return 0.5 if lag else 1
        except (ValueError, OverflowError):
            pass
        return 0
