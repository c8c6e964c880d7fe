"""Several devices, named GPUs and their files, and CUDA_VISIBLE_DEVICES."""

import json
import re

import pytest
from support import ROOT, assert_one_message, nvcc, script

T4 = json.loads((ROOT / "data/devices/t4.json").read_text())


@pytest.fixture(scope="module")
def probe():
    return nvcc("devices.cu")


@pytest.mark.parametrize(
    ("visible", "buses"),
    [
        (None, "1 2 3"),
        ("2,0", "3 1"),
        ("0, 2", "1 3"),
        ("0,2,-1,1", "1 3"),
        ("1,3,0", "2"),
        ("1,1", "2"),
        ("{1:.6},{0}", "2 1"),
        ("2,GPU-,1", "3"),
        ("", ""),
        ("-1", ""),
    ],
)
def test_visible_devices(heddle, probe, monkeypatch, visible, buses):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    uuids = re.findall(r"GPU-\S+", heddle("info", "--devices=3").stdout)
    env = {} if visible is None else {"CUDA_VISIBLE_DEVICES": visible.format(*uuids)}
    done = heddle("run", "--devices=3", probe, "list", env=env)
    assert (done.stdout, done.stderr) == (f"cudaSuccess {buses}" if buses else "cudaErrorNoDevice", "")


def test_hiding_the_device_by_accident_is_explained(heddle, probe):
    done = heddle("run", probe, "list", env={"CUDA_VISIBLE_DEVICES": "3"})
    assert done.stdout == "cudaErrorNoDevice"
    assert_one_message(done, "CUDA_VISIBLE_DEVICES is '3'", "--devices")


# From the programming guide's table of compute capabilities, and each GPU's data sheet.
@pytest.mark.parametrize(
    ("name", "limits"),
    [
        ("t4", "T4: 7.5, 40 multiprocessors, 4 blocks, 64 KiB shared, 16 GiB"),
        ("A100", "40GB: 8.0, 108 multiprocessors, 8 blocks, 163 KiB shared, 40 GiB"),
        ("rtx-a6000", "A6000: 8.6, 84 multiprocessors, 6 blocks, 99 KiB shared, 48 GiB"),
        ("rtx4090", "4090: 8.9, 128 multiprocessors, 6 blocks, 99 KiB shared, 24 GiB"),
        ("h100", "HBM3: 9.0, 132 multiprocessors, 8 blocks, 227 KiB shared, 80 GiB"),
    ],
)
def test_a_named_gpu_has_its_limits(heddle, probe, name, limits):
    assert heddle("run", "--device", name, probe, "limits").stdout.endswith(limits)


def test_info_lists_gpus_that_all_load(heddle):
    names = re.search(r"known GPUs +(.*)", heddle("info").stdout)[1].split(", ")
    assert "v100" in names
    assert len({heddle("info", "--device", name).stdout for name in names}) == len(names)


@pytest.mark.parametrize(("engine", "threads"), [("interp", 1), ("jit", 3)])
def test_a_named_gpu_holds_all_its_blocks_at_once(heddle, probe, engine, threads):
    done = heddle("run", "--device=h100", f"--engine={engine}", f"--threads={threads}", probe, "fill", timeout=120)
    assert done.stdout == str(132 * 32)


def test_the_clock_has_the_models_rate(heddle, probe):
    assert float(heddle("run", "--device=t4", probe, "clock").stdout) == pytest.approx(1590000, rel=0.1)


@pytest.mark.usefixtures("others_may_leak")
def test_a_users_file_is_found_from_any_folder(heddle, probe, tmp_path):
    own = {"format": 1, "name": "Mine", "compute_capability": "8.0", "memory_mebibytes": 1024, "multiprocessors": 1}
    text = json.dumps(own | {"notes": "half a GPU"}, indent=2)
    (tmp_path / "My GPU.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    elsewhere = script(tmp_path / "elsewhere", f"cd / && {probe} limits && {probe} fill")
    printed = heddle("run", "--device", "My GPU.json", "--threads=4", elsewhere, cwd=tmp_path).stdout
    assert printed == "Mine: 8.0, 1 multiprocessors, 8 blocks, 163 KiB shared, 1 GiB" + "32"


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        (json.dumps(T4 | {"format": 2}), '"format" must be the number 1'),
        (json.dumps({"format": 1}), '"name" is missing'),
        (json.dumps(T4 | {"compute_capability": 75}), '"compute_capability" must be'),
        (json.dumps(T4 | {"multiprocessors": 0}), '"multiprocessors" must be a whole number from 1'),
        (json.dumps(T4 | {"clock_kilohertz": 1.5}), '"clock_kilohertz" must be'),
        (json.dumps(T4 | {"multiprocesors": 4}), '"multiprocesors" is no key'),
        (json.dumps(T4 | {"reserved_shared_bytes": 1}), '"shared_bytes_per_multiprocessor" must be at least'),
        ('{\n"format": 1,\n}', ":3: this is not JSON"),
        (json.dumps(T4 | {"memory_kilohertz": 5}), "check their units"),
        pytest.param(" " * 2**20, "too large", id="large"),
        pytest.param('{"notes":' * 5000, "depth", id="deep"),
        ("[]", "one JSON object"),
        (None, "cannot read"),
    ],
)
def test_a_bad_file_is_refused_by_its_key(heddle, tmp_path, text, phrase):
    path = tmp_path / "bad.json"
    if text:
        path.write_text(text)
    assert_one_message(heddle("run", "--device", path, "true", status=2), str(path), phrase)


def test_bad_choices_are_refused(heddle):
    assert_one_message(heddle("run", "--device=z9", "true", status=2), "'z9'", "a100, a100-80gb, h100")
    assert_one_message(heddle("run", "--devices=17", "true", status=2), "--devices is '17'", "1 to 16")
