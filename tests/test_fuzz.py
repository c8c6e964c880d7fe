"""Replays the fuzzers' seeds and past findings. See fuzz/README.md."""

import pytest
from fuzz import targets
from support import call


@pytest.mark.parametrize("name", targets.NAMES)
def test_replay(build_folder, tmp_path, name):
    paths = targets.inputs(name, tmp_path)
    assert paths
    assert call(build_folder / "tests" / f"{name}_fuzzer", *paths).stdout.endswith(f"replayed {len(paths)}\n")
