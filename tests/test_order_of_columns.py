"""Neither the order of a table's columns nor that of its rows changes an answer."""

import numpy as np
import pandas as pd
import pytest
from support import answer

from dnml.datasets import make_classes, make_factors, make_regression

TABLES = {
    "classes": lambda seed: make_classes(200, 8, 3, random_state=seed)[0],
    "rank": lambda seed: make_factors(150, 12, random_state=seed),
    "regress --target v0": lambda seed: np.column_stack(make_regression(80, 12, 4, random_state=seed)[1::-1]),
}


@pytest.mark.parametrize("command", TABLES)
@pytest.mark.parametrize("seed", range(2))
def test_a_shuffled_table_gives_the_same_answer(tmp_path, command, seed):
    frame, rng, found = pd.DataFrame(TABLES[command](seed)).add_prefix("v"), np.random.default_rng(seed), []
    for own in (frame, frame.iloc[rng.permutation(len(frame)), rng.permutation(frame.shape[1])]):
        own.to_csv(tmp_path / "x.csv", index=False)
        result = answer(*command.split(), tmp_path / "x.csv")
        found.append((result["k"], set(result.get("selected") or ())))
    assert found[0] == found[1]
