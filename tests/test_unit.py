import pytest
from support import ROOT, call


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "tests/unit").glob("*_test.c")))
def test_unit(build_folder, name):
    call(build_folder / "tests" / name)
