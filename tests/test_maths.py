"""The device maths of programs that `heddle cc` builds."""

import pytest
from support import FIXTURES


@pytest.fixture
def built(heddle, tmp_path):
    def build(name, *flags):
        heddle("cc", FIXTURES / "maths" / f"{name}.cu", *flags, "-o", tmp_path / name)
        return tmp_path / name

    return build


def test_functions_keep_their_bounds_and_engines_agree(heddle, built):
    program = built("accuracy", "-lmpfr")
    checked = heddle("run", "--engine=interp", program, 800).stdout
    assert "sin 4 " in checked
    assert heddle("run", "--engine=jit", program, 800, "digests").stdout == checked


def test_standard_complex_numbers(heddle, built):
    heddle("run", built("complex"))


def test_fast_math_substitutes_intrinsics(heddle, built):
    assert heddle("run", built("fast", "--use_fast_math")).stdout == "9\n"
