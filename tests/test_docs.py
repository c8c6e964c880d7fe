import sys

from support import ROOT, call


def test_the_lists_of_instructions_and_calls_are_current(build_folder):
    lists = call(sys.executable, ROOT / "scripts/list_features.py", build_folder).stdout
    assert all(f"`{name}`" in lists for name in ("wmma", "cudaGraphLaunch", "cuLinkCreate"))
    assert lists == (ROOT / "docs/supported.md").read_text(), "run `make docs`"
