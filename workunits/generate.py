#!/usr/bin/env python3
"""Writes the stand-in pulsar search's input: noise with a weak pulse train at 123.4375 Hz."""
import gzip
import random
from pathlib import Path

RATE = 1024
SAMPLES = 16384
PULSAR_HZ = 123.4375


def main() -> None:
    noise = random.Random(1)
    lines = [str(RATE)]
    for index in range(SAMPLES):
        pulse = 1.5 if (index * PULSAR_HZ / RATE) % 1 < 0.1 else 0
        lines.append(str(round(noise.gauss(pulse, 3))))
    target = Path(__file__).parent / "pulsar/files/planted-123Hz.samples.gz"
    target.write_bytes(gzip.compress(("\n".join(lines) + "\n").encode(), mtime=0))


if __name__ == "__main__":
    main()
