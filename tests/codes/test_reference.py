import pytest
from codes.reference import ENTRIES, error_of

from dnml.codes import log_multinomial_complexity_by_recurrence


@pytest.mark.parametrize(("group", "entry"), [(group, entry) for group in ENTRIES for entry in ENTRIES[group]])
def test_reference_value(group, entry):
    assert error_of(group, entry) <= 1


@pytest.mark.parametrize("entry", ENTRIES["log_multinomial_complexity"])
def test_the_recurrence_reaches_a_billion_draws_and_a_million_categories(entry):
    values = log_multinomial_complexity_by_recurrence(entry["inputs"]["n"], entry["inputs"]["K"])
    assert values[-1] == pytest.approx(entry["value"], rel=1e-12, abs=1e-12)
