"""Memory and synchronisation instructions that end a launch, or that need a real cluster."""

import pytest
from support import FIXTURES, assert_one_message, nvcc

HEADER = ".version 8.6\n.target sm_90\n.address_size 64\n.entry k() {\n.reg .b32 r; .reg .b64 d; .reg .b16 h;\n"


@pytest.mark.parametrize("engine", ["interp", "jit"])
@pytest.mark.parametrize(("kernel", "phrase"), [("0", "stack"), ("1", "barrier")])
def test_misuse_ends_the_launch(heddle, engine, kernel, phrase):
    done = heddle("run", "--engine", engine, nvcc(FIXTURES / "misuse.cu"), kernel)
    assert_one_message(done, phrase)
    assert done.stdout.startswith("cudaError")


@pytest.mark.parametrize(
    "instruction",
    [
        "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [d, {r}], [r]",
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [r], [d], 16, [r], h",
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [r], r, [r]",
        "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [r], r, [r]",
        "fence.proxy.tensormap::generic.release.gpu",
        "multimem.st.b32 [d], r",
        "redux.sync.min.f32 r, r, -1",
    ],
)
def test_what_needs_more_is_refused_by_name(heddle, tmp_path, instruction):
    source = tmp_path / "kernel.ptx"
    source.write_text(f"{HEADER}{instruction};\n}}\n")
    assert f"does not support '{instruction.split()[0]}'" in heddle("dump", "--ir", source, status=1).stderr
