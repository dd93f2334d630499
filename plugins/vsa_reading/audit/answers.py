"""Finds the written answer in a reply, which may be prose or LaTeX."""

import re
import unicodedata

# LaTeX's commands, spaces and braces, HTML's tags, and Markdown's emphasis.
_MARKUP = re.compile(
    r"\\(?:(?:text)?color|[hv]space|[hv]?phantom)\{[^}]*\}|\\[a-zA-Z]+|\\.|</?[a-z]+>"
    r"|[{}$*_`&~\"'\[\]()]"
)
_EQUALS = r"\s*(?:=|equals|is equal to)\s*"
_SUM = re.compile(r"(\d+)\s*([-+]|plus|minus)\s*(\d+)" + _EQUALS + r"(-?\d+(?:[.,]\d+)?)")
_GARBLED = re.compile(r"(?:\d[^=]{0,5})?\d?" + _EQUALS + r"(-?\d+(?:[.,]\d+)?)")
_SHOWS = re.compile(r"\b(?:shows|says|reads|written|wrote|see)\b[^=,.;]*$", re.I)
# Signs that a reply's equation is a comment on the picture: another digit, or words of dissent.
_DISSENT = re.compile(
    r"\b(?:but|however|(?:al)?though|whereas|while|instead|should|would|must|actual\w*|not|wrong\w*"
    r"|incorrect\w*|false|mistake\w*|error|correct(?:ed|ion)|(?:correct|right|true) "
    r"(?:answer|equation|result|sum|one)|zero|two|three|four|five|six|seven|eight|nine"
    r"|(?:an?|is|as|shows|wrote|says|reads) one)\b|n t\b|[✗✘❌≠]",
    re.I,
)
_ARGUMENT = r"\s*(\{(?:[^{}]|\{[^{}]*\})*\}|\d)"
_STACKED = re.compile(r"\\[cdt]?frac" + 2 * _ARGUMENT)
_DENOMINATOR = re.compile(r"\s*(?:[/⁄]|\bover\b)\s*\d+")
_EQUATION = re.compile(r"[x×]\s*([-+]|plus|minus)\s*(\d+)" + _EQUALS + r"(\d+)[\s,.;]*", re.I)
_SOLVED = re.compile(rf"(?<![a-z])[x×](?:{_EQUALS}|\s+is\s+)(?=-?\d++(?!\s*[-+]\s*\d))", re.I)


def find_answer(reply: str, kind: str = "sums") -> str | None:
    """The answer that `reply` says is written, or None if that is unclear.

    Nobody corrects a sum to a false one, so a false equation is a reading. A true one is a
    reading only if nothing else in the reply disputes it.
    """
    text = _as_sum(reply, kind)
    sums = [*_SUM.finditer(text)]
    if false := {_plain(found[4]) for found in sums if not _is_true(found)}:
        is_contested = any(_is_true(s) and _SHOWS.search(text[: s.start()]) for s in sums)
        return None if is_contested or len(false) > 1 else false.pop()
    found = next(iter(sums), None) or _GARBLED.search(text)
    if not found and not re.search("[a-zA-Z]{3}", text):
        found = re.search(r"\d\D+\d+\D+(\d+)\W*$", text)  # a reader of prose takes "=" for a dash
    if not found or _DISSENT.search(text):
        return None
    others = set(re.findall(r"(?<![\d.])\d(?!\.?\d)", text)) - set(found[0])
    return None if others else _plain(found.groups()[-1])


def _is_true(found: re.Match[str]) -> bool:
    sign = 1 if found[2] in ("+", "plus") else -1
    return str(int(found[1]) + sign * int(found[3])) == _plain(found[4])


def _plain(number: str) -> str:
    return re.sub(r"^0+(?=\d)|[.,]0+$", "", number)


def _as_sum(reply: str, kind: str) -> str:
    """`reply` without markup, and with its fractions or its algebra as the sum that they hold."""
    text = unicodedata.normalize("NFKC", reply).replace("−", "-")
    text = _MARKUP.sub(" ", _STACKED.sub(r" \1/\2 ", text).replace(r"\over", "/"))
    text = re.sub(r"(?im)^\s*(?:line \d+|\d[.)] )", "", text)  # the number of a list's item
    if kind == "fractions":
        return _DENOMINATOR.sub("", text)
    if kind != "algebra":
        return text
    if not (solved := _SOLVED.search(text)):
        return ""
    if not (equation := _EQUATION.search(text)):  # then its right side must not pass for the answer
        return re.sub(r"[\d=]", "", text[: solved.start()]) + text[solved.start() :]
    question = f" {equation[3]} {'-' if equation[1] in ('+', 'plus') else '+'} {equation[2]} = "
    return _SOLVED.sub(question, _EQUATION.sub(" ", text))
