"""Topics against other columns."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from support import answer, refusal, write_csv

from dnml import TopicModel
from dnml.datasets import make_texts
from dnml.errors import InputError
from dnml.families.topics.prevalence import DocumentGroups, Findings, add_prevalence, grouping_of
from dnml.io.tables.columns import Column

TEXTS, SHARES = make_texts(120, 2, length=30)
MAIN = SHARES.argmax(axis=1)
DAYS = [datetime.date(2020, 1, 13) + datetime.timedelta(int(days)) for days in 300 * SHARES[:, 0]]


def prevalence(codes, share, values=None):
    findings, names = Findings(), [str(code) for code in range(max(codes) + 1)]
    add_prevalence(findings, DocumentGroups("x", codes, names, values), np.column_stack([share, 1 - share]), ["a", "b"])
    return findings.keys["prevalence"][0]


def test_shares_by_group_and_over_time(tmp_path):
    rows = zip(TEXTS, np.array(["left wing", "right wing"])[MAIN], DAYS, strict=True)
    file = write_csv(tmp_path / "a.csv", ["text", "party", "day"], rows)
    result = answer(
        "topics", file, "--k", 2, "--covariates", "party,day", "--compare", "party", "--out", tmp_path / "o"
    )
    party, day = result["prevalence"]
    assigned = pd.read_csv(tmp_path / "o" / "assignments.csv").groupby(pd.read_csv(file).party).topic_0.mean()
    assert [row[0] for row in party["shares"]] == pytest.approx(assigned[party["groups"]].tolist())
    assert day["groups"][:2] == ["2020-01", "2020-02"]
    assert abs(day["slopes"][0]) == pytest.approx(365.25 / 300, rel=0.1)
    assert result["comparison"]["adjusted_rand_index"] > 0.8
    assert "over time" in (tmp_path / "o" / "report.html").read_text()
    assert "Did you mean 'party'" in refusal("topics", file, "--covariates", "partie")


def test_columns_of_a_frame():
    frame = pd.DataFrame({"text": TEXTS, "age": 20 + 50 * SHARES[:, 0], "same": 1})
    model = TopicModel(2, covariates="age").fit(frame)
    assert len(model.selection_.keys["prevalence"][0]["groups"]) > 2
    assert np.array_equal(model.predict(frame[["text"]]), model.labels_)
    with pytest.raises(InputError, match="does not vary"):
        TopicModel(2, covariates="same").fit(frame)
    with pytest.raises(InputError, match="not a table"):
        TopicModel(2, covariates="age").fit(TEXTS)


def test_tests_slopes_and_intervals_agree_with_scipy():
    rng = np.random.default_rng(0)
    codes = np.arange(600) % 3
    share = rng.beta(2 + codes / 5, 3)
    found = prevalence(codes, share, codes * 2.0)
    line = stats.linregress(codes * 2.0, share)
    assert found["p"][0] == pytest.approx(stats.f_oneway(*(share[codes == g] for g in range(3))).pvalue)
    assert found["slopes"][0] == pytest.approx(line.slope)
    assert found["slopes_high"][0] - line.slope == pytest.approx(1.96 * line.stderr, rel=0.1)
    assert (found["high"] - found["low"])[0, 0] == pytest.approx(3.92 * stats.sem(share[codes == 0]), rel=0.05)


@pytest.mark.parametrize("prior", [0.05, 5.0])
def test_intervals_cover_the_true_share(prior):
    found = prevalence(np.arange(40_000) % 1_000, np.random.default_rng(0).beta(prior, 4 * prior, 40_000))
    assert 0.93 < np.mean((found["low"][:, 0] <= 0.2) & (found["high"][:, 0] >= 0.2)) < 0.99


@pytest.mark.parametrize(
    "spelling", ["%Y/%m/%d", "%Y-%m-%dT10:00:00Z", "%d.%m.%Y", "%m/%d/%y 9:30", "%d %b %Y", "%B %d, %Y", "%a, %d %b %Y"]
)
def test_dates_however_they_are_spelled(spelling):
    found, true = (grouping_of(Column("d", pl.Series(own))) for own in ([f"{d:{spelling}}" for d in DAYS], DAYS))
    assert np.array_equal(found.values, true.values)


def test_dates_that_read_two_ways_are_refused():
    with pytest.raises(InputError, match="day or the month first"):
        grouping_of(Column("d", pl.Series(["01/02/2020", "03/04/2020"])))
