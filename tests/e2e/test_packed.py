"""These tests cover packed programs. Debian 12 has no UPX, so a stand-in is used."""
import struct

import pytest
from harness import BIN, PASS

# Like UPX, it has no loader and no dynamic segment, and maps fresh memory over a part of its own.
# It spins there, and then in memory that lies elsewhere.
UNPACKS_ITSELF = """
char room[65536] __attribute__((aligned(65536)));
static long call(long number, long a, long b, long c, long d) {
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = -1, r9 __asm__("r9") = 0;
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}
static void spin_twice(long where, long flags) {
    long code = call(9, where, sizeof room, 7, flags);
    for (long at = code + 0x1000; at < code + 0xa000; at += 0x8000) {
        *(volatile long *)at = 0xc3fb75cfff48; /* This counts its argument down to 0. */
        ((void (*)(long))at)(150000000);
    }
}
void _start(void) {
    spin_twice((long)room, 0x32);
    spin_twice(0, 0x22);
    call(60, 0, 0, 0, 0);
}
"""


@pytest.fixture
def packed(replay):
    """Gives the address of `room` in ./app."""
    (replay.directory / "app.c").write_text(UNPACKS_ITSELF)
    flags = ["-O1", "-nostdlib", "-static-pie", "-fno-stack-protector", "-fvisibility=hidden"]
    built = replay.shell("cc", *flags, "app.c", "-o", "app")
    if "syscall" in built.stderr or "register" in built.stderr:
        pytest.skip("the stand-in is written for x86-64")
    symbols = replay.shell("nm", "app").stdout.splitlines()
    image = bytearray((replay.directory / "app").read_bytes())
    image[9:13] = b"UPX!"
    for segment in range(64, 64 + 56 * image[56], 56):
        if struct.unpack_from("<I", image, segment) == (2,):
            struct.pack_into("<I", image, segment, 0)
    (replay.directory / "app").write_bytes(image + b"API_VERSION_7.2\xff" + bytes(99))
    return next(int(line.split()[0], 16) for line in symbols if line.endswith(" room"))


def test_a_packed_program_runs_and_its_profile_goes_by_address(replay, packed):
    report = replay.run("--plain", "--app", "./app", "--cpu-profile")
    assert report.outcome == PASS
    if report.warns("no CPU profile"):
        pytest.skip("this host forbids CPU sampling")
    places = [(found["module"], found["name"]) for found in report["cpu"]["functions"][:4]]
    assert sorted(name for module, name in places if module == "app") == [
        f"+{packed + 0x1000:#x}",
        f"+{packed + 0x9000:#x}",
    ]
    assert sum(module == "[anonymous]" for module, _ in places) == 2


def test_a_stack_names_the_packed_program(replay, packed):
    app = replay.directory / "app"
    app.write_bytes(app.read_bytes().replace(b"\x48\xff\xcf\x75\xfb", b"\xeb\xfe\x90\x90\x90"))
    done = replay.raw("--plain", "--app", app, "--startup-timeout", "1", "--stall-timeout", "1")
    assert f"app+{packed + 0x1000:#x}" in done.stdout


def test_what_survives_packing_is_not_taken_for_a_fact(replay, packed):
    (found,) = replay.json("doctor", "--app", "./app")["apps"]
    assert found["packer"] == "UPX"
    assert (found["api_version"], found["compiler"], found["obstacle"]) == (None, None, None)


def test_a_packers_name_among_a_programs_texts_means_nothing(replay):
    app = replay.directory / "app"
    app.write_bytes((BIN / "misbehave").read_bytes() + b"UPX!" + bytes(99))
    assert replay.json("doctor", "--app", app)["apps"][0]["compiler"] in ("GCC", "Clang")


def test_a_program_without_a_list_of_sections_still_names_its_libraries(replay):
    image = bytearray((BIN / "misbehave").read_bytes())
    image[40:48], image[60:64] = bytes(8), bytes(4)
    (replay.directory / "app").write_bytes(image)
    (found,) = replay.json("doctor", "--app", "./app")["apps"]
    assert "libc.so.6" in found["libraries"]
    assert (found["packer"], found["missing"]) == (None, [])
