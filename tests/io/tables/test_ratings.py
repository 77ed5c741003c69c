import pandas as pd
import pytest

from dnml.io.tables.frames import table_from
from dnml.io.tables.ratings import worded_scales


def scales(*columns):
    rows = max(map(len, columns))
    frame = pd.DataFrame({j: [*own[::-1], *[None] * (rows - len(own))] for j, own in enumerate(columns)})
    return worded_scales(table_from(frame).columns)


@pytest.mark.parametrize(
    "ladder",
    [
        "Disagree strongly|Disagree a little|Neither agree nor disagree|Agree a little|Agree strongly",
        "Very dissatisfied|Dissatisfied|Somewhat satisfied|Very satisfied",
        "Not important at all|Not very important|Fairly important|Very important",
        "Not at all|A little|Moderately|Quite a bit|Extremely",
        "Strongly oppose|Oppose|Support|Strongly support",
        "Never|Rarely|Sometimes|Often|Always",
        "Poor|Fair|Good|Very good|Excellent",
        "1 - Top|2 - Middle|3 - Bottom",
    ],
)
def test_a_usual_scale_is_put_in_order(ladder):
    (scale,) = scales([*ladder.split("|"), "Don't know"])
    assert scale == {word: place for place, word in enumerate(ladder.lower().split("|"), 1)}


@pytest.mark.parametrize("words", ["red|green|blue", "Agree|Disagree|Teacher", "North|Central|South"])
def test_other_words_have_no_order(words):
    assert scales(words.split("|")) == [None]


def test_an_answer_that_nobody_gave_keeps_its_step():
    assert scales(["Never", "Sometimes", "Always"], ["Never", "Always"])[1] == {"never": 1, "always": 3}
