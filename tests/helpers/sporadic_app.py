#!/usr/bin/python3 -IS
"""This stand-in is a sporadic app. It speaks the protocol itself, since Debian's API cannot.

It does what its arguments say, in order, and writes each heartbeat to the file `boinc_heartbeats`.
"""
import mmap
import os
import sys
import threading
import time
from typing import Callable

CONTROL, HEARTBEAT, STATUS = 0, 4, 5
CHANNEL_BYTES = 1024
IDLE, WANTS_TO_COMPUTE = 1, 2
MAY_ASK, MAY_COMPUTE = 2, 3


class App:
    def __init__(self) -> None:
        with open("boinc_mmap_file", "r+b") as file:
            self.memory = mmap.mmap(file.fileno(), 0)
        self.heartbeat = ""
        self.wish = 0
        self.fraction = 0.0
        self.answers = True

    def receive(self, channel: int) -> str:
        start = channel * CHANNEL_BYTES
        if not self.memory[start]:
            return ""
        self.memory.seek(start + 1)
        text = self.memory.read(CHANNEL_BYTES - 1).split(b"\0")[0].decode()
        self.memory[start] = 0
        return text

    def send_status(self) -> None:
        start = STATUS * CHANNEL_BYTES
        if self.memory[start]:
            return
        text = f"<current_cpu_time>{time.process_time()}</current_cpu_time>"
        text += f"<fraction_done>{self.fraction}</fraction_done>" if self.fraction else ""
        text += f"<sporadic_ac>{self.wish}</sporadic_ac>" if self.wish else ""
        self.memory.seek(start + 1)
        self.memory.write(text.encode() + b"\0")
        self.memory[start] = 1

    def exchange_messages(self) -> None:
        with open("boinc_heartbeats", "a", buffering=1) as heard:
            while self.answers:
                if heartbeat := self.receive(HEARTBEAT):
                    self.heartbeat = heartbeat
                    print(heartbeat, file=heard)
                self.send_status()
                if "<quit/>" in self.receive(CONTROL):
                    os._exit(0)
                time.sleep(0.05)

    def wait_for(self, answer: int) -> None:
        while f"<sporadic_ca>{answer}<" not in self.heartbeat:
            time.sleep(0.02)

    def idle(self, seconds: str) -> None:
        self.wish = IDLE
        sleep(seconds)

    def ask(self, _: str) -> None:
        self.wait_for(MAY_ASK)
        self.wish = WANTS_TO_COMPUTE
        self.wait_for(MAY_COMPUTE)

    def advance(self, seconds: str) -> None:
        for _ in range(round(10 * float(seconds or 1e6))):
            self.fraction += 0.001
            time.sleep(0.1)

    def chatter(self, _: str) -> None:
        for number in range(1000000):
            log("heard " + "".join(chr(ord("k") + int(digit)) for digit in str(number)))
            time.sleep(0.1)

    def fall_silent(self, _: str) -> None:
        self.answers = False
        sleep("")


def sleep(seconds: str) -> None:
    time.sleep(float(seconds or 1e6))


def log(line: str) -> None:
    with open("stderr.txt", "a") as file:
        print(line, file=file)


def finish(_: str) -> None:
    log("called boinc_finish(0)")
    with open("boinc_finish_called", "w") as file:
        print(0, file=file)
    os._exit(0)


def main() -> None:
    app = App()
    log("starting")
    threading.Thread(target=app.exchange_messages, daemon=True).start()
    actions: dict[str, Callable[[str], None]] = {
        "idle": app.idle,
        "hear": lambda _: app.wait_for(MAY_ASK),
        "ask": app.ask,
        "advance": app.advance,
        "chatter": app.chatter,
        "fall-silent": app.fall_silent,
        "sleep": sleep,
        "finish": finish,
    }
    for word in sys.argv[1:]:
        name, _, value = word.partition("=")
        if name in actions:
            actions[name](value)


if __name__ == "__main__":
    main()
