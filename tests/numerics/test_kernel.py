"""The cache of compiled code follows whatever was compiled into it."""

import subprocess
import sys

KERNELS = """
import constants
from constants import FACTOR
from dnml.numerics.kernel import kernel

@kernel
def outer(x):
    return inner(x) + constants.OFFSET

@kernel
def inner(x):
    return FACTOR * x

print(outer(1))
"""


def test_an_edit_to_an_imported_constant_is_noticed(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)
    for factor, offset in ((2, 10), (3, 10), (3, 20)):
        (tmp_path / "constants.py").write_text(f"FACTOR, OFFSET = {factor}, {offset}")
        ran = subprocess.run([sys.executable, "-B", tmp_path / "kernels.py"], capture_output=True, text=True)
        assert ran.stdout.strip() == str(factor + offset), ran.stderr
