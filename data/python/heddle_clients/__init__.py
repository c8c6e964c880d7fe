"""Adjusts Python's CUDA clients as they are imported. Every Python under Heddle runs this, so it loads little."""

from __future__ import annotations

import importlib
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

# Each of these modules of ours has a function `adjust`, which is given the client's once that has run.
ADAPTERS = {"cupy": "for_cupy", "numba.cuda.decorators": "for_numba", "pycuda.compiler": "for_pycuda"}


class Watcher:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in ADAPTERS:
            return None
        # Python passes over a finder of the older kind too.
        later = [finder for finder in sys.meta_path[sys.meta_path.index(self) + 1 :] if hasattr(finder, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_adjust(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:  # An archive's modules share one loader.
                    importlib.import_module(f"{__name__}.{ADAPTERS[name]}").adjust(module)

            spec.loader.exec_module = execute_and_adjust  # type: ignore[method-assign]
        return spec


def watch_imports() -> None:
    # The setting is part of the key of CuPy's cache, so Heddle and a GPU never meet each other's entries.
    os.environ["CUPY_COMPILE_WITH_PTX"] = "1"
    sys.meta_path.insert(0, Watcher())
