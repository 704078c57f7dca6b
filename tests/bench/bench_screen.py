"""How fast the screen answers a key, and what it sends through a real sshd on loopback."""

import fcntl
import getpass
import json
import os
import random
import select
import shlex
import socket
import struct
import subprocess
import sys
import tempfile
import termios
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Callable, Iterator, List, Sequence

from bench_monitor import ENVIRONMENT, running
from harness import BUILD, BUILT, PIPETOP, cpu_seconds, report

MEASURE_S = 10
TRACED = {"GST_TRACERS": "pipetop", "GST_PLUGIN_PATH": str(BUILD / "src" / "tracer")}
# Each changes the screen whenever it is pressed in this order.
KEYS = {"move": [b"\033OB", b"\033[6~", b"\033OF", b"\033OH"], "sort": [b"I", b"I"],
        "filter": [b"\\", b"c", b"r", b"\x7f", b"\x7f", b"\r"]}


class Terminal:
    """A program on a pseudo-terminal of 80x24."""

    def __init__(self, command: Sequence[str]) -> None:
        self.fd, line = os.openpty()
        self.resize(80, 24)
        self.process = subprocess.Popen(["setsid", "--ctty", *command], stdin=line, stdout=line,
                                        stderr=line, env={**ENVIRONMENT, "TERM": "xterm-256color"})
        os.close(line)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.fd)

    def resize(self, width: int, height: int) -> None:
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))

    def read(self, seconds: float, until: bytes = b"") -> bytes:
        data, end = b"", time.monotonic() + seconds
        while select.select([self.fd], [], [], max(0, end - time.monotonic()))[0]:
            data += os.read(self.fd, 65536)
            if until and until in data:
                return data
        if until:
            sys.exit(f"The screen never showed {until!r}, only {data[-500:]!r}")
        return data

    def answer_ms(self, key: bytes) -> float:
        """From the key to the last byte of the frame that answers it."""
        self.read(0.02)
        start = time.monotonic()
        os.write(self.fd, key)
        last, patience = float("nan"), 3.0
        while select.select([self.fd], [], [], patience)[0]:
            os.read(self.fd, 65536)
            last, patience = time.monotonic(), 0.02
        return (last - start) * 1000


def key_times(command: Sequence[str], prelude: bytes = b"") -> dict:
    """For each kind of key: the median time of its slowest key, and the mean CPU time."""
    times = {}
    with Terminal(command) as terminal:
        terminal.read(30, b"Quit")
        os.write(terminal.fd, prelude)
        terminal.read(1)
        for kind, keys in KEYS.items():
            cpu_s = cpu_seconds(terminal.process.pid)
            rounds = [[terminal.answer_ms(key) for key in keys] for _ in range(5)]
            cpu_ms = (cpu_seconds(terminal.process.pid) - cpu_s) * 1000 / (5 * len(keys))
            times[kind] = (max(map(median, zip(*rounds))), cpu_ms)
    return times


def keys_on_threads() -> None:
    with running([str(BUILT / "crowd"), "sleep=5000", "seconds=120"], 5000) as pid:
        ours = key_times([PIPETOP, "-d", "100", "-p", str(pid)])
        htop = key_times(["htop", "-d", "100", "-p", str(pid)])
    for kind, (wall_ms, cpu_ms) in ours.items():
        report(f"5000 threads: a key to {kind}", wall_ms, "ms",
               f"CPU {cpu_ms:.2f} ms; htop {htop[kind][0]:.1f}, CPU {htop[kind][1]:.2f}", at_most=30)


def keys_on_blocks(folder: Path) -> None:
    blocks = [{"id": n, "pid": 1, "name": f"crop{n}", "type": f"type{n % 40}",
               "cpu_pct": n * 7919 % 100, "out_per_s": 30} for n in range(1, 5001)]
    links = [{"from": n - 1 if n % 10 else 1, "to": n} for n in range(2, 5001)]
    recording = folder / "blocks.jsonl"
    recording.write_text(json.dumps({"format": 1, "time_s": 1, "interval_s": 1, "blocks": blocks,
                                     "links": links}) + "\n", encoding="utf-8")
    for kind, (wall_ms, cpu_ms) in key_times([PIPETOP, "--replay", str(recording)], b"t").items():
        report(f"5000 blocks: a key to {kind}", wall_ms, "ms", f"CPU {cpu_ms:.2f} ms", at_most=30)


@contextmanager
def sshd(folder: Path) -> Iterator[Callable[..., List[str]]]:
    """Starts a private sshd, and yields a function that wraps a command in ssh."""
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key],
                       check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    host_key = (folder / "host.pub").read_text(encoding="ascii")
    (folder / "known").write_text(f"[127.0.0.1]:{port} {host_key}", encoding="ascii")
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    options = [f"ListenAddress=127.0.0.1:{port}", f"AuthorizedKeysFile={folder}/user.pub",
               "StrictModes=no", "PidFile=none", "PasswordAuthentication=no",
               "KbdInteractiveAuthentication=no"]
    settings = [f"{name}={ENVIRONMENT[name]}" for name in ("HTOPRC", "XDG_CONFIG_HOME", "LC_ALL")]

    def remote(*command: str) -> List[str]:
        return ["ssh", "-tt", "-F", "/dev/null", "-i", str(folder / "user"), "-p", str(port),
                f"-oUserKnownHostsFile={folder}/known", "-oBatchMode=yes", "-oIdentityAgent=none",
                f"{getpass.getuser()}@127.0.0.1", shlex.join(["exec", "env", *settings, *command])]

    with subprocess.Popen(["/usr/sbin/sshd", "-D", "-e", "-f", "/dev/null", "-h", folder / "host",
                           *(f"-o{option}" for option in options)], stderr=subprocess.PIPE) as server:
        try:
            assert server.stderr and b"listening" in server.stderr.readline()
            yield remote
        finally:
            server.terminate()


def received_per_s(terminal: Terminal) -> float:
    """What ssh reads from its socket, its own framing included."""
    def received() -> int:
        return int(Path(f"/proc/{terminal.process.pid}/io").read_text(encoding="ascii").split()[1])

    terminal.read(3)
    before = received()
    terminal.read(MEASURE_S)
    return (received() - before) / MEASURE_S


def noise(folder: Path) -> str:
    """A recording in which every figure of every row changes at random."""
    draw = random.Random(1).uniform
    path = folder / "noise.jsonl"
    with path.open("w", encoding="utf-8") as out:
        for second in range(1, 200):
            blocks = [{"id": n, "pid": 1, "name": f"queue{n}", "type": "queue", "roles": ["queue"],
                       **{name: draw(0, 100) for name in ("cpu_pct", "wait_pct", "in_per_s",
                                                          "out_per_s", "out_bytes_per_s")},
                       "queue": {"fill_pct": draw(0, 100), "buffers": draw(0, 200)},
                       "latency_ms": {"p50": draw(0, 99), "p99": draw(99, 999)}}
                      for n in range(1, 31)]
            print(json.dumps({"format": 1, "time_s": second, "interval_s": 1, "blocks": blocks}),
                  file=out)
    return str(path)


def over_ssh(folder: Path) -> None:
    branch = "t. ! queue ! videoconvert ! identity sleep-time=3000 ! videoscale ! queue ! fakesink"
    words = f"videotestsrc is-live=true num-buffers=3600 ! tee name=t {' '.join([branch] * 4)}"
    with sshd(folder) as remote, \
            running(["gst-launch-1.0", "--no-fault", *words.split()], 10, **TRACED) as pid:
        with Terminal(remote("htop", "-d", "10", "-p", str(pid))) as terminal:
            htop = received_per_s(terminal)
        noted = ["sh", "-c", 'echo $$ > "$0"; exec "$@"', str(folder / "pid")]
        with Terminal(remote(*noted, PIPETOP, "-p", str(pid))) as terminal:
            terminal.read(30, b"videotestsrc")
            for key, pane in ((b"1", "Blocks"), (b"2", "Rates"), (b"4", "Latency"),
                              (b"5", "Threads"), (b"1\r", "a detail")):
                os.write(terminal.fd, key)
                report(f"over ssh, a full 80x24: {pane}", received_per_s(terminal), "B/s",
                       f"htop {htop:.0f}", at_most=2000)
            os.write(terminal.fd, b"1 ")
            report("over ssh: paused", received_per_s(terminal), "B/s", at_most=10)
            report("over ssh: a key", median(terminal.answer_ms(b"\t") for _ in range(7)), "ms",
                   at_most=30)
            terminal.resize(160, 48)
            terminal.read(10, b"FILL%")
        cpu_s = cpu_seconds(pid)
        time.sleep(2)
        monitor = Path("/proc", (folder / "pid").read_text(encoding="ascii").strip(), "exe")
        report("over ssh: monitors left by a dropped connection", monitor.exists(), "", at_most=0)
        report("over ssh: the pipeline's CPU after that", (cpu_seconds(pid) - cpu_s) * 500, "ms/s",
               at_least=1)
        with running(["sleep", "60"], 1) as idle, \
                Terminal(remote(PIPETOP, "-p", str(idle))) as terminal:
            report("over ssh: an idle process, clock and meters moving", received_per_s(terminal),
                   "B/s", at_most=300)
        with Terminal(remote(PIPETOP, "--replay", noise(folder))) as terminal:
            terminal.read(15)
            for key, pane in ((b"1", "Blocks"), (b"2", "Rates"), (b"3", "Queues")):
                os.write(terminal.fd, key)
                report(f"over ssh, every figure random: {pane}", received_per_s(terminal), "B/s",
                       at_most=2000)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1:] != ["ssh"]:
            keys_on_threads()
            keys_on_blocks(Path(scratch))
        if sys.argv[1:] != ["keys"]:
            over_ssh(Path(scratch))
