"""The order of a column's answers: by number, as declared, or by the usual English wording of rating scales."""

import re
from collections.abc import Callable, Mapping, Sequence

from dnml.io.spelling import fold
from dnml.io.tables.columns import Column

Scale = dict[str, float]
"""The number of each answer, by its key. An answer such as "Don't know" is off the scale, and has none."""

MOST_STEPS = 30

_OFF_SCALE = re.compile(
    r"((i )?(don'?t|do not|can'?t|cannot) (know|say|choose|remember)|dk|refus|declin|not applic|does(n't| not) apply|"
    r"no (answer|opinion|response)|not (sure|asked|answered)|unsure|(i )?prefer not|skipped|inapplicable)"
)
_NUMBERED = re.compile(r"\(?(-?\d{1,2})(?:$|\s*[-.):=]\s*(?=[^\W\d])| )|.*\((-?\d{1,2})\)$")
_MIDDLE = re.compile(r"neutral|neither|undecided|uncertain|mixed|(about )?the same|no change|average|in between")
_STRENGTHS = {
    "not at all": -6, "not very": -1.2, "not too": -1.1, "not so": -1, "not": -3, "slightly": 1, "a little": 1.1,
    "a bit": 1.2, "mildly": 1.3, "tend to": 1.4, "somewhat": 1.5, "partly": 1.6, "probably": 1.7, "rather": 1.8,
    "moderately": 2, "fairly": 2.2, "mostly": 2.4, "quite": 2.6, "quite a bit": 2.7, "a lot": 3.7, "much": 3.8,
    "very": 4, "very much": 4.1, "highly": 4.2, "strongly": 4.3, "definitely": 4.4, "a great deal": 4.5,
    "very strongly": 5, "extremely": 5.1, "completely": 5.2, "totally": 5.3, "entirely": 5.4, "fully": 5.5,
}  # fmt: skip
_PLAIN = 3
_STRENGTH = re.compile(r"\b(" + "|".join(sorted(_STRENGTHS, key=len, reverse=True)) + r")\b")
_OPPOSITES = {
    "oppose": ("support", "favor", "favour"), "bad": ("good",), "false": ("true",), "no": ("yes",),
    "difficult": ("easy",), "hard": ("easy",), "negative": ("positive",), "worse": ("better",), "less": ("more",),
    "liberal": ("conservative",),
}  # fmt: skip
_LADDERS = [
    ladder.split(", ")
    for ladder in (
        "never, almost never, hardly ever, very rarely, rarely, seldom, once in a while, occasionally, sometimes, "
        "about half the time, fairly often, often, frequently, usually, very often, very frequently, "
        "most of the time, almost always, always",
        "none of the time, a little of the time, some of the time, a good bit of the time, most of the time, "
        "all of the time",
        "not at all, several days, more than half the days, nearly every day",
        "never, yearly, less than monthly, monthly, once a month, a few times a month, weekly, once a week, "
        "a few times a week, several times a week, almost daily, daily, every day, several times a day",
        "terrible, very bad, very poor, bad, poor, below average, fair, average, ok, satisfactory, above average, "
        "good, very good, excellent, outstanding",
        "none, absent, minimal, very mild, slight, mild, moderate, marked, severe, very severe, extreme",
        "none, very low, low, medium, moderate, high, very high",
        "none, not at all, very little, a little, some, a moderate amount, quite a lot, a lot, a great deal",
        "no, maybe, sometimes, partly, yes",
    )
]


def worded_scales(columns: Sequence[Column], declared: Sequence[str] = ()) -> list[Scale | None]:
    """For each column of words, its scale if it has one. `declared` lists answers from lowest to highest."""
    places = [_places(column, declared) for column in columns]
    # An answer that nobody gave to one item still has its step, if a like item shows it.
    whole = sorted({tuple(sorted(own.values())) for own in places if own}, key=len, reverse=True)
    scales: list[Scale | None] = []
    for column, own in zip(columns, places, strict=True):
        if own and not _numbered(column):
            steps = next(steps for steps in whole if set(own.values()) <= set(steps))
            own = {key: steps.index(place) + 1.0 for key, place in own.items()}
        scales.append(own)
    return scales


def numbered_scale(column: Column) -> Scale | None:
    """For a column of numbers, with or without value labels."""
    if not column.is_numeric or column.distinct > MOST_STEPS:
        return None
    return {key: float(key) for key in _answers(column) if re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", key)}


def _answers(column: Column) -> dict[str, str]:
    """The wording of those on the scale, by key."""
    _, keys, names = column.categories
    return {key: fold(name) for key, name in zip(keys, names, strict=True) if not _OFF_SCALE.match(fold(name))}


def _places(column: Column, declared: Sequence[str]) -> Scale | None:
    if column.is_numeric or column.distinct > 3 * MOST_STEPS:
        return None
    answers, (_, keys, names) = _answers(column), column.categories
    words = [word.removesuffix(".") for word in answers.values()]
    if declared:
        places = {fold(word): float(place) for place, word in enumerate(declared)}
        own = {key: places[fold(name)] for key, name in zip(keys, names, strict=True) if fold(name) in places}
        if 2 * len(own) > len(answers) and len(own) > 1:
            return own
    readers: list[Callable[[Sequence[str]], Sequence[float] | None]] = [
        lambda words: _on_ladder(words, [fold(word).removesuffix(".") for word in column.order]),
        lambda _: _numbered(column),
        *(lambda words, ladder=ladder: _on_ladder(words, ladder) for ladder in _LADDERS),
        _by_strength,
    ]
    found = next((steps for read in readers if (steps := read(words)) and len(set(steps)) == len(words)), None)
    return dict(zip(answers, found, strict=True)) if found and len(found) > 1 else None


def _on_ladder(words: Sequence[str], ladder: Sequence[str]) -> list[float] | None:
    return [float(ladder.index(word)) for word in words] if set(words) <= set(ladder) else None


def _numbered(column: Column) -> list[float] | None:
    """Such as "3 Not too well", or "Agree (4)"."""
    found = [_NUMBERED.match(word) for word in _answers(column).values()]
    return [float(each[1] or each[2]) for each in found if each] if all(found) and not column.order else None


def _by_strength(words: Sequence[str]) -> list[float] | None:
    """Degrees of one quality, or of two opposite ones about a middle."""
    parts: dict[str, tuple[float, str]] = {}
    for word in words:
        if not _MIDDLE.match(word):
            plain = re.sub(r"^not (.+) at all$", r"not at all \1", word)
            found = _STRENGTH.search(plain)
            parts[word] = _STRENGTHS[found[1]] if found else _PLAIN, " ".join(_STRENGTH.sub("", plain, 1).split())
    if not (signs := _poles({quality for _, quality in parts.values()})):
        return None
    return [parts[word][0] * signs[parts[word][1]] if word in parts else 0.0 for word in words]


def _poles(qualities: set[str]) -> Mapping[str, int]:
    if len(qualities) == 1:
        return {quality: -1 if quality in _OPPOSITES or quality.startswith("dis") else 1 for quality in qualities}
    if len(qualities) == 2:
        for low, high in (sorted(qualities), sorted(qualities, reverse=True)):
            if high in _OPPOSITES.get(low, ()) or re.fullmatch(f"(dis|un|in|im|ir){re.escape(high)}", low):
                return {low: -1, high: 1}
    return {}
