"""We declare the CUDA driver's interface ourselves. This compares it with NVIDIA's header."""
import re
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, need

FOLDERS = ["/usr/local/cuda/include", "/usr/include"]
OURS = ROOT / "runner/cuda_image"
SIGNATURES = """
#include "cuda_image/driver_functions.h"
#define SAME(name, ...) _Static_assert( \\
    __builtin_types_compatible_p(__typeof__(name), CUresult(__VA_ARGS__)), #name);
#define SAME_PTDS(name, ...) SAME(name##_ptds, __VA_ARGS__)
#define SAME_PTSZ(name, ...) SAME(name##_ptsz, __VA_ARGS__)
CUDA_FUNCTIONS(SAME) CUDA_PTDS_FUNCTIONS(SAME_PTDS) CUDA_PTSZ_FUNCTIONS(SAME_PTSZ)
"""


@pytest.fixture(name="theirs")
def nvidia_header():
    """Gives the start of a C file that declares every version of each function."""
    for header in (Path(folder) / "cuda.h" for folder in FOLDERS):
        if header.exists() and re.search(r"define CUDA_VERSION 13\d{3}", header.read_text()):
            return f'#define __CUDA_API_VERSION_INTERNAL\n#include "{header}"\n'
    return pytest.skip("the header of CUDA 13 was not found")


def source_of(name):
    return re.sub(r"/\*.*?\*/", "", (OURS / name).read_text(), flags=re.S)


def members(tokens):
    """Takes tokens up to the closing brace, and gives the paths of the members among them."""
    found, inner, previous = [], [], ""
    while (token := next(tokens)) != "}":
        if token == "{":
            inner = members(tokens)
        elif token in ",;":
            found += [previous, *(f"{previous}.{name}" for name in inner)]
            inner = []
        previous = token
    return found


def layout_numbers(source):
    types = re.sub(r"\[[^]]*\]|\([^()]*\)", "", source)
    tokens = iter(re.findall(r"\w+|[{},;]", types))
    for token in tokens:
        if token == "{":
            fields = members(tokens)
            name = next(tokens)
            yield from (f"sizeof({name})", f"_Alignof({name})")
            for field in fields:
                # Ours has these bytes directly, and theirs in a structure.
                if field != "res.reserved":
                    yield from (f"offsetof({name}, {field})", f"sizeof((({name} *)0)->{field})")
    for names in re.findall(r"typedef (?:int|unsigned long long) ([^;]*);", types):
        yield from (f"sizeof({name})" for name in re.findall(r"\w+", names))


def numbers_to_compare():
    yield from layout_numbers(source_of("driver_types.h"))
    yield from re.findall(r"\bCU_\w+", source_of("driver_constants.h"))
    yield from (
        f"CUDA_ERROR_{name}" for name in re.findall(r"X\((\w+),", source_of("driver_errors.h"))
    )


def compile_c(source, *options):
    command = [need("gcc"), f"-I{ROOT}/runner", "-w", "-xc", "-", *options]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def values_with(header, expressions, program):
    lines = "".join(f'printf("%lld\\n", (long long)({each}));' for each in expressions)
    start = f"{header}#include <stddef.h>\n#include <stdio.h>\n"
    compile_c(f"{start}int main(void) {{{lines}}}", "-o", program)
    return dict(zip(expressions, subprocess.check_output([program], text=True).split()))


def test_functions_have_nvidias_signatures(theirs):
    compile_c(theirs + SIGNATURES, "-fsyntax-only")


def test_constants_and_layouts_are_nvidias(theirs, tmp_path):
    expressions = list(numbers_to_compare())
    assert "offsetof(CUDA_RESOURCE_DESC, res.linear.sizeInBytes)" in expressions
    ours = values_with('#include "cuda_image/driver_api.h"\n', expressions, tmp_path / "ours")
    assert ours == values_with(theirs, expressions, tmp_path / "theirs")


def test_a_reproducer_declares_the_same(theirs, tmp_path):
    headers = sorted((ROOT / "runner/snapshot/fixed_text").glob("*driver.h"))
    source = "".join(map(source_of, headers))
    functions = re.findall(r"^CUresult cu[^;]*;", source, re.M)
    assert len(functions) > 30
    checked = "#define DECLARE(name, ...) CUresult name(__VA_ARGS__);\nCUDA_FUNCTIONS(DECLARE)\n"
    uses = "".join(f"void *to_{name} = {name};" for name in re.findall(r" (cu\w+)\(", source))
    start = '#include "cuda_image/driver_api.h"\n'
    compile_c(start + checked + uses + "".join(functions), "-fsyntax-only")
    types = re.sub(r"^enum {[^}]*};|^CUresult cu[^;]*;", "", source, flags=re.M)
    expressions = [*layout_numbers(types), *re.findall(r"\b(CU\w+)(?: =| \(\()", source)]
    includes = "".join(f'#include "{header}"\n' for header in headers)
    ours = values_with(includes, expressions, tmp_path / "ours")
    assert ours == values_with(theirs, expressions, tmp_path / "theirs")
