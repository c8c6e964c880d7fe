"""Every implemented call of NVIDIA's libraries, with each of its handles and pointers wrong in turn.

The calls are those that the built libraries define, and their parameters are read from the headers.
"""

import re

import pytest
from support import FIXTURES, ROOT, call

LIBRARIES = ["cublas", "cublasLt", "cufft", "curand", "nvidia-ml"]
HEADERS = [["cublas_v2.h", "cublasLt.h", "cublasXt.h", "cufftXt.h", "curand.h", "nvml.h"], ["cublas.h"]]

DECLARATION = r'(\w+ \*?)((?:cublas|cufft|curand|nvml)\w+) ?\(([^()]*)\) ?(?:__asm__\("(\w+)"\))?;'

# For each type of handle, its role in sweep.h and the status that NVIDIA's manual gives for a wrong one.
HANDLES = {
    "cublasHandle_t": ("BLAS", 1),
    "cublasLtHandle_t": ("BLAS_LT", 1),
    "cublasXtHandle_t": ("BLAS_XT", 1),
    "cublasLtMatrixLayout_t": ("LAYOUT", 7),
    "cublasLtMatmulDesc_t": ("PRODUCT", 7),
    "cublasLtMatrixTransformDesc_t": ("TRANSFORM", 7),
    "cublasLtMatmulPreference_t": ("PREFERENCE", 7),
    "cufftHandle": ("PLAN", 1),
    "cudaLibXtDesc *": ("DIVIDED_ARRAY", 4),
    "curandGenerator_t": ("GENERATOR", 101),
    "curandDiscreteDistribution_t": ("DISTRIBUTION", 101),
    "nvmlDevice_t": ("DEVICE", 2),
}

# In the tables below, the first pattern that matches "CALL TYPE NAME" counts.
SOUND = {
    r"cufft(Make|XtMake|XtSetGPUs).* cufftHandle plan": "make_plan(0, 1)",
    r"cufftXtExecDescriptor(\w2\w) cufftHandle plan": r"make_plan(CUFFT_\1, 2)",
    r"cufftXt(ExecDescriptor|Malloc|Memcpy) cufftHandle plan": "make_plan(CUFFT_C2C, 2)",
    r"cufftExec(\w+) cufftHandle plan": r"make_plan(CUFFT_\1, 1)",
    r"cufftXtMemcpy .*destination": "make(DIVIDED_ARRAY)",
    r"cufftXtSetGPUs int count": "2",
    r"cufft.* cufftType .*": "CUFFT_C2C",
    r"cufft.* cufftProperty .*": "1",
    r"cufft.* cudaDataType .*": "CUDA_C_32F",
    r"curandGenerateLongLong curandGenerator_t .*": "make_generator(CURAND_RNG_QUASI_SOBOL64)",
    r"curandSetPseudo.* curandGenerator_t .*": "make_generator(CURAND_RNG_PSEUDO_DEFAULT)",
    r".* curandRngType_t .*": "CURAND_RNG_PSEUDO_DEFAULT",
    r".* curandOrdering_t .*": "CURAND_ORDERING_QUASI_DEFAULT",
    r"curandGetDirectionVectors(\d+) .* set": r"CURAND_DIRECTION_VECTORS_\1_JOEKUO6",
    r"nvmlDeviceGetHandleByUUID .*uuid": "uuid()",
    r"nvml.*busId": "bus_id()",
    r"nvml.* nvmlMemory_v2_t .*": "numbers(nvmlMemory_v2, 0)",
    r"nvml.* length|cublasLt.* size": "256",
    r"cublasLt.* place": "numbers(0, 0)",
    r"cublasLt.*Attribute size_t bytes": "4",
    r"cublasC.*Ex\w* cudaDataType .*": "CUDA_C_32F",
    r".* cublasComputeType_t .*": "CUBLAS_COMPUTE_32F",
    r".* char trans.*|.* char diag": "'N'",
    r".* char \w+": "'L'",
    r"cublasFree .*": "allocation()",
    r".*(devices\[\]|gpus|trans[ab]\[\])": "numbers(0, 1)",
    r".* (kl|ku)|cublas.[hst]b[ms]v\w* \w+ k": "0",
    r".*\*const \w+\[\]": "pointers()",
    r".*[*\[].*": "numbers(1, 0)",
    r"\w+ (cuComplex|cuDoubleComplex) .*": r"(\1){1, 0}",
    r"\w+ (int|int64_t|uint64_t|size_t|unsigned|float|double|(unsigned )?long long) .*": "1",
    r".*": "0",
}

# The status for a null pointer or handle, or ON_THE_DEVICE where, as on a GPU, only the routine's kernel finds out.
ON_THE_DEVICE = None
NULL = {
    r"cublas[GS]et(Vector|Matrix).*": 11,
    r"cublasGetVersion_v2 .*handle|cublasLt\w+Destroy .*descriptor|cublasFree .*": 0,
    r"cublas.*\*(workspace|function|written)|cublasLtMatmul .*algo|cublasLtMatmul.* Cdesc": 0,
    r"cublas\w*Grouped.*\[\]": 7,
    r"cublas.*[* ](A|B|C|D|AP|x|y|pivots|info|tau)(\[\])?": ON_THE_DEVICE,
    r"cufft.*(embed(\[\])?|workAreas?)|cufft(Make|XtMake|XtSetWorkAreaPolicy).*workSize": 0,
    r"cufftXtSetCallback void .*": 14,
    r"curandCreateGenerator.*": 203,
    r"curandCreatePoisson.*": 101,
}
NULL_BY_LIBRARY = {"cublas": 7, "cufft": 4, "curand": 104, "nvml": 2}

# Sound calls that are refused all the same: for want of a sensor, or of a compiler that adds the callback's kernel.
REFUSED = {
    r"nvml\w+(Utilization\w*|Power\w*|FanSpeed|MigMode|NvLinkState|Serial|TemperatureV?|Consumption)": 3,
    r"cufftXtSetCallback": 14,
}


def look_up(table, text):
    for pattern, value in table.items():
        if match := re.fullmatch(pattern, text):
            return match.expand(value) if isinstance(value, str) else value
    raise KeyError(text)


def read_prototypes():
    """For each name, its result and its parameters."""
    prototypes = {}
    for headers in HEADERS:
        source = "".join(f"#include <{header}>\n" for header in headers)
        text = " ".join(call("gcc", "-E", "-P", "-I", ROOT / "include", "-", input=source).stdout.split())
        for result, name, listed, symbol in re.findall(DECLARATION, text):
            parameters = [] if listed == "void" else [part.strip() for part in listed.split(",")]
            prototypes[symbol or name] = result.strip(), parameters
    return prototypes


def read_calls(folder):
    """Names that a library only refuses are weak. NVML's older names share the code of a declared one."""
    prototypes, calls = read_prototypes(), {}
    for library in LIBRARIES:
        table = call("nm", "-D", "--defined-only", "--without-symbol-versions", folder / f"lib{library}.so").stdout
        symbols = re.findall(r"(\w+) T ((?:cublas|cufft|curand|nvml)\w+)", table)
        declared = {address: prototypes[name] for address, name in symbols if name in prototypes}
        calls |= {name: prototypes.get(name) or declared[address] for address, name in symbols}
    return calls


def type_of(parameter):
    return re.sub(r"\w+(\[\])?$", lambda match: "*" if match[1] else "", parameter).strip()


def null_status(name, parameter):
    usual = HANDLES[type_of(parameter)][1] if type_of(parameter) in HANDLES else None
    usual = usual or next(status for prefix, status in NULL_BY_LIBRARY.items() if name.startswith(prefix))
    return look_up(NULL | {".*": usual}, f"{name} {parameter}")


def role_of(name, parameter):
    if type_of(parameter) in HANDLES and not parameter.endswith(" place"):
        return HANDLES[type_of(parameter)][0]
    is_pointer = "*" in type_of(parameter) or parameter.endswith(" place")
    return "POINTER" if is_pointer and null_status(name, parameter) is not ON_THE_DEVICE else "OTHER"


def write_call(name, result, parameters):
    """Arguments are made in order, since an array for several GPUs needs its plan."""
    lines = [f'{result} swept_{name}({", ".join(parameters) or "void"}) __asm__("{name}");']
    lines.append(f"static int call_{name}(int spoiled, uintptr_t bad) {{")
    for index, parameter in enumerate(parameters):
        sound, role, kind = look_up(SOUND, f"{name} {parameter}"), role_of(name, parameter), type_of(parameter)
        if role not in ("OTHER", "POINTER") and not sound.startswith("make"):
            sound = f"make({role})"
        spoiling = "" if role == "OTHER" else f"spoiled == {index} ? ({kind})bad : "
        lines.append(f"  {kind} a{index} = {spoiling}({kind}){sound};")
    invocation = f"swept_{name}({', '.join(f'a{index}' for index in range(len(parameters)))})"
    has_status = re.fullmatch(r"\w+(Status|Status_t|Result|Return_t)", result)
    lines.append(f"  return {invocation}{'' if has_status else ', cublasGetError()'};\n}}")
    return "\n".join(lines)


def write_source(calls):
    rows = [
        f'{{"{name}", call_{name}, {{{", ".join([*(role_of(name, each) for each in parameters), "END"])}}}}},'
        for name, (_, parameters) in calls.items()
    ]
    head = ['#include "sweep.h"', "typedef cublasStatus_t cublasStatus;", "cublasStatus cublasGetError(void);"]
    bodies = [write_call(name, *prototype) for name, prototype in calls.items()]
    return "\n".join([*head, *bodies, "const Swept swept[] = {", *rows, "{0}};\n"])


def expected_status(name, parameter, way):
    if way == "sound":
        return look_up(REFUSED | {".*": 0}, name)
    if way == "null":
        return null_status(name, parameter)
    return 0 if name == "cublasGetVersion_v2" else HANDLES[type_of(parameter)][1]


def link(folder, result, *sources):
    flags = ["-I", FIXTURES / "libraries", "-I", ROOT / "include", "-L", folder, f"-Wl,-rpath-link,{folder}"]
    call("gcc", *sources, *flags, *(f"-l{name}" for name in [*LIBRARIES, "cudart"]), "-o", result)
    return result


@pytest.mark.usefixtures("others_may_leak")
def test_each_handle_and_pointer_of_each_call(heddle, build_folder, tmp_path):
    folder = build_folder / "lib/heddle"
    calls = read_calls(folder)
    assert {"cublasSgemm", "cublasZgemm_v2_64", "cublasXtDgemm", "cublasLtMatmul", "nvmlInit"} <= calls.keys()
    (tmp_path / "calls.c").write_text(write_source(calls))
    sweep = link(folder, tmp_path / "sweep", tmp_path / "calls.c", FIXTURES / "libraries/sweep.c")

    done = heddle("run", "--devices=2", "--threads=1", sweep, status=None)
    lines = done.stdout.splitlines()
    assert done.returncode == 0, f"it ended after {lines[-1:]}"
    wrong = []
    for name, index, way, status in map(str.split, lines):
        parameter = calls[name][1][int(index)] if way != "sound" else ""
        expected = expected_status(name, parameter, way)
        if int(status) != expected:
            wrong.append(f"{name}, {way} {parameter}: {status}, not {expected}")
    assert not wrong, "\n".join(wrong)
    assert {line.split()[0] for line in lines} == calls.keys()
    assert heddle("run", "--devices=2", "--threads=1", sweep, "late").stdout.splitlines() == lines


@pytest.mark.parametrize("case", ["lent", "many", pytest.param("forks", marks=pytest.mark.unsanitised)])
def test_the_lives_of_handles(heddle, build_folder, tmp_path, case):
    heddle("run", link(build_folder / "lib/heddle", tmp_path / "lives", FIXTURES / "libraries/lives.c"), case)
