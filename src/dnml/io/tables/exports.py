"""What survey tools and lab programs add to the data: further header rows, and columns for their own bookkeeping."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from dnml.io.spelling import words_of


class _Tool(NamedTuple):
    name: str
    signs: str
    """Names that together give the tool away. "Status" or "Length" alone is data."""
    least: int
    """How many of them it takes."""
    others: str = ""
    """Its further columns."""


_TOOLS = (
    _Tool(
        "Qualtrics",
        "start date|end date|progress|duration in seconds|finished|recorded date|response id|distribution channel|"
        "user language|location (latitude|longitude)",
        4,
        r"status|response type|response set|ip ?address|recipient .*|external (data )?reference|location accuracy|"
        r"q (recaptcha|relevant|ballot|duplicate|total|data policy|unanswered|straightlining).*|(.* )?do( \w+)*|"
        r".* (first click|last click|page submit|click count|browser|version|operating system|resolution)",
    ),
    _Tool(
        "SurveyMonkey",
        "respondent id|collector id|date created|date modified|start date|end date|custom data 1",
        3,
        r"ip address|email address|first name|last name|custom (data )?\d+",
    ),
    _Tool("Microsoft Forms", "start time|completion time|email", 3, "name|last modified time|total points|language"),
    _Tool("Google Forms", "timestamp", 1, "email address|username"),
    _Tool(
        "LimeSurvey",
        "submitdate|lastpage|startlanguage",
        2,
        "seed|token|startdate|datestamp|ipaddr|refurl|interviewtime",
    ),
    _Tool("featureCounts", "geneid|chr|start|end|strand", 4, "length"),
)
_REDCAP_SIGN = re.compile(r"record[_ ]id|redcap_\w+|.+___\w+|.+\(choice=.*\)", re.IGNORECASE)
FORM_STATUS = re.compile(r"\w+_complete|Complete\?( \(\d+\))?")
"""REDCap ends each form with this column."""
_REDCAP_OWN = re.compile(r"redcap_\w+|\w+_timestamp|Event Name|Repeat Inst\w+|Data Access Group|Survey (Ident|Time)\w+")
_MOST_OWN = 30
"""A tool puts its own columns first."""
_PLAIN_PARTS = ("", "response", "open ended response")


def bookkeeping(names: Sequence[str]) -> dict[str, str]:
    """The columns that a program wrote for itself, each with the reason to set it aside."""
    words, found = {name: words_of(name) for name in names}, dict[str, str]()
    for tool in _TOOLS:
        is_sign = re.compile(tool.signs.replace(" ", " ?")).fullmatch
        signs = [name for name, own in words.items() if is_sign(own)]
        if len(signs) >= tool.least:
            others = [name for name, own in words.items() if re.fullmatch(tool.others, own) and _is_code(name, own)]
            # A timestamp alone is common in other files, and is set aside as a date.
            found |= dict.fromkeys(others + signs * (tool.least > 1), f"bookkeeping of {tool.name}")
    if is_redcap(names):
        own = (name for name in names if FORM_STATUS.fullmatch(name) or _REDCAP_OWN.fullmatch(name))
        found |= dict.fromkeys(own, "bookkeeping of REDCap")
    return found


def is_redcap(names: Sequence[str]) -> bool:
    return any(map(FORM_STATUS.fullmatch, names)) and any(map(_REDCAP_SIGN.fullmatch, names))


def _is_code(name: str, words: str) -> bool:
    """Qualtrics marks the order of display with _DO, and a question may well hold the word."""
    return "do" not in words.split() or bool(re.search(r"_DO(_|$)|^DO-", name))


class SurveyHeader(NamedTuple):
    names: Sequence[str]
    rows: int
    wording: Sequence[str] = ()


def survey_header(head: Sequence[Sequence[str]]) -> SurveyHeader | None:
    """For a file that starts with the two or three header rows of Qualtrics or SurveyMonkey."""
    if len(head) < 3 or sum(map(bool, head[0])) < 2:
        return None
    names, under = head[0], head[1]
    if any(cell.startswith('{"ImportId"') for cell in under):
        return SurveyHeader(names, 2)
    if any(cell.startswith('{"ImportId"') for cell in head[2]):
        return SurveyHeader(names, 3, under)
    kept = bookkeeping(names[:_MOST_OWN])
    below = [cell for name, cell in zip(names, under, strict=False) if name in kept]
    if (len(below) >= 3 and not any(below) and any(under)) or _PLAIN_PARTS[1] == _only_word(names, under):
        return SurveyHeader(_joined(names, under), 2)
    if sum(name in kept and words_of(name) == words_of(cell) for name, cell in zip(names, under, strict=False)) >= 2:
        return SurveyHeader(names, 2, under)
    return None


def _only_word(names: Sequence[str], under: Sequence[str]) -> str:
    """The one word of a row, if it stands under at least two names."""
    words = [words_of(cell).removeprefix("open ended ") for name, cell in zip(names, under, strict=False) if cell]
    return words[0] if len(words) > 1 and len(set(words)) == 1 else ""


def _joined(questions: Sequence[str], parts: Sequence[str]) -> list[str]:
    """SurveyMonkey names a question once, over the first of its parts."""
    names, question = [], ""
    for j in range(max(len(questions), len(parts))):
        own, part = "".join(questions[j : j + 1]), "".join(parts[j : j + 1])
        question = own or question
        names.append(own if words_of(part) in _PLAIN_PARTS else f"{question} [{part}]")
    return names
