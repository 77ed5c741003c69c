import shutil

import numpy as np
import pytest
from support import dnml_command, write_csv


@pytest.fixture(scope="session")
def nested(tmp_path_factory):
    """A table of four clusters in two pairs, the folder of its result, and what the command printed."""
    folder, sizes = tmp_path_factory.mktemp("nested"), [70, 60, 50, 40]
    values = np.repeat([[0, 0], [0, 9], [30, 0], [30, 9]], sizes, axis=0) + np.random.default_rng(0).normal(
        size=(220, 2)
    )
    rows = [[f"<i>s{row}</i>", *own] for row, own in enumerate(values.round(3).tolist())]
    file = write_csv(folder / "my samples.csv", ["id", "height_cm", "50% & more"], rows)
    ran = dnml_command("clusters", file, "--id", "id", "--out", folder / "out")
    assert ran.status == 0, ran.err
    return file, folder / "out", ran.out


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing is most of the cost of writing a folder."""
    monkeypatch.setattr("dnml.report.page.svg_of", lambda picture: "<svg/>")


@pytest.fixture
def out(nested, tmp_path):
    return shutil.copytree(nested[1], tmp_path / "out")
