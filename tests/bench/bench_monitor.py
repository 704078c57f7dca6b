"""What the monitor itself costs, beside htop watching the same process at the same interval."""

import fcntl
import os
import re
import select
import shlex
import struct
import subprocess
import sys
import termios
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Dict, Iterator, List, Optional, Sequence, Tuple

from harness import BUILD, BUILT, PIPETOP, cpu_seconds, report

SETTLE_S = 5
MEASURE_S = 10
TMUX = ["tmux", "-L", f"pipetop-bench-{os.getpid()}", "-f", "/dev/null"]
# Neither program reads or writes the user's settings.
ENVIRONMENT = {**os.environ, "HTOPRC": "/dev/null", "XDG_CONFIG_HOME": "/dev/null",
               "LC_ALL": "C.UTF-8"}


@contextmanager
def running(command: Sequence[str], threads: int, **variables: str) -> Iterator[int]:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env={**os.environ, **variables})
    try:
        while process.poll() is None and len(os.listdir(f"/proc/{process.pid}/task")) < threads:
            time.sleep(0.05)
        yield process.pid
    finally:
        process.kill()
        process.wait()


def resident_mb(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text(encoding="utf-8")
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def measure(commands: Dict[str, str], size: Tuple[int, int]) -> Dict[str, Tuple[float, float]]:
    """Runs the commands at once, each in a terminal: its CPU in ms/s, and its peak memory."""
    try:
        pids = {name: int(subprocess.check_output(
            [*TMUX, "new-session", "-d", "-x", str(size[0]), "-y", str(size[1]), "-P", "-F",
             "#{pane_pid}", f"exec {command}"], env=ENVIRONMENT))
                for name, command in commands.items()}
        time.sleep(SETTLE_S + 0.5)
        before = {name: cpu_seconds(pid) for name, pid in pids.items()}
        time.sleep(MEASURE_S)
        return {name: ((cpu_seconds(pid) - before[name]) * 1000 / MEASURE_S, resident_mb(pid))
                for name, pid in pids.items()}
    finally:
        subprocess.run([*TMUX, "kill-server"], check=False)
        time.sleep(0.3)


def compare(title: str, pid: int, size: Tuple[int, int], ratio: Optional[float],
            memory_mb: Optional[float]) -> None:
    pipetop = f"{shlex.quote(PIPETOP)} -p {pid}"
    costs = measure({"htop": f"htop -d 10 -p {pid}", "screen": pipetop,
                     "-b": f"{pipetop} -b >/dev/null", "--json": f"{pipetop} --json >/dev/null"},
                    size)
    htop_ms, htop_mb = costs.pop("htop")
    for mode, (cpu_ms, _) in costs.items():
        report(f"{title}: CPU, {mode}", cpu_ms / htop_ms, "x htop",
               f"{cpu_ms:.2f} ms/s; htop {htop_ms:.2f}", at_most=ratio)
    report(f"{title}: peak resident", max(mb for _, mb in costs.values()), "MB",
           f"htop {htop_mb:.1f}", at_most=memory_mb)


def first_frame_ms(command: List[str], mark: bytes) -> float:
    """From the start of the program until it has drawn `mark`."""
    terminal, line = os.openpty()
    fcntl.ioctl(line, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    start = time.monotonic()
    with subprocess.Popen(command, stdin=line, stdout=line, stderr=line, start_new_session=True,
                          env={**ENVIRONMENT, "TERM": "xterm"}) as process:
        drawn = b""
        while mark not in drawn and select.select([terminal], [], [], 5)[0]:
            drawn += os.read(terminal, 65536)
        elapsed_ms = (time.monotonic() - start) * 1000
        process.kill()
    os.close(terminal)
    os.close(line)
    return elapsed_ms if mark in drawn else float("nan")


def compare_first_frame(title: str, pid: int, mark: bytes) -> None:
    ours = median(first_frame_ms([PIPETOP, "-p", str(pid)], mark) for _ in range(7))
    htop = median(first_frame_ms(["htop", "-p", str(pid)], b"Quit") for _ in range(3))
    report(f"{title}: first frame", ours, "ms", f"htop {htop:.0f}", at_most=100)


def crowd(sleeping: int, waking: int, ratio: float, memory_mb: Optional[float]) -> None:
    title = f"{sleeping + waking} threads, {waking} active"
    command = [str(BUILT / "crowd"), f"sleep={sleeping}", f"wake={waking}", "seconds=120",
               f"period-ms={500 if waking > 100 else 10}"]
    with running(command, sleeping + waking) as pid:
        compare(title, pid, (80, 24), ratio, memory_mb)
        if not sleeping:
            costs = measure({"htop": f"htop -d 10 -p {pid}",
                             "reads": f"{shlex.quote(str(BUILT / 'bench_reads'))} {pid}"}, (80, 24))
            report(f"{title}: CPU of the kernel's reads alone", costs["reads"][0] / costs["htop"][0],
                   "x htop", f"{costs['reads'][0]:.2f} ms/s")
        compare_first_frame(title, pid, b"crowd")


def pipeline() -> None:
    branch = "t. ! queue ! videoconvert ! identity ! videoscale ! identity ! queue ! fakesink"
    words = f"videotestsrc is-live=true num-buffers=3600 ! tee name=t {' '.join([branch] * 4)}"
    with running(["gst-launch-1.0", "--no-fault", *words.split()], 10, GST_TRACERS="pipetop",
                 GST_PLUGIN_PATH=str(BUILD / "src" / "tracer")) as pid:
        compare("30 elements, all panes", pid, (200, 60), 0.5, 12)
        compare_first_frame("30 elements", pid, b"videotestsrc")


CASES = {
    "resting": lambda: crowd(990, 10, 0.07, 12),
    "active": lambda: crowd(0, 1000, 0.07, 12),
    "large": lambda: crowd(4950, 50, 0.07, None),
    "pipeline": pipeline,
}

if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        CASES[case]()
