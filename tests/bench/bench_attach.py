"""Attaching: harm to busy processes, the longest hold, the first figures, and the cost after.

Usage: bench_attach.py [ROUNDS]     (default 1000 rounds of stress)
"""

import json
import os
import random
import shutil
import signal
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Callable, Dict, Iterator, List, Optional, Sequence, Tuple

from harness import BUILT, PIPETOP, cpu_seconds, report, snapshots

BUSY = "fakesrc name=src sizetype=fixed ! tee name=t ! queue name=q ! identity ! fakesink name=sink"
PACED = "fakesrc name=src ! identity name=q sleep-time=500 ! fakesink name=sink"
CHAIN = "fakesrc sizetype=fixed sizemax=188 ! " + "identity ! " * 8 + "fakesink name=sink"


@contextmanager
def service(arguments: Sequence[str], tracers: str = "") -> Iterator[subprocess.Popen]:
    environment = {**os.environ, "GST_TRACERS": tracers} if tracers else None
    with subprocess.Popen([str(BUILT / "service"), *arguments], stdout=subprocess.PIPE, text=True,
                          env=environment) as process:
        try:
            process.stdout.readline()
            yield process
        finally:
            process.kill()


def figures(process: subprocess.Popen) -> Dict[str, int]:
    process.send_signal(signal.SIGUSR1)
    words = process.stdout.readline().split()
    return dict(zip(words[::2], map(int, words[1::2])))


def monitor(pid: int, interval: float) -> subprocess.Popen:
    return subprocess.Popen([PIPETOP, "--json", "--attach", "-p", str(pid), "-d", str(interval)],
                            stdout=subprocess.PIPE, text=True)


def attach(pid: int) -> bool:
    """Whether one snapshot with the element `q` in it came of it."""
    taken = snapshots(["--attach", "-p", str(pid), "-n", "1", "-d", "0.05"])
    return any(block["name"] == "q" for snapshot in taken for block in snapshot["blocks"])


def kill_while_attaching(pid: int, dice: random.Random) -> bool:
    """Kills a monitor, and its loader too, at a random moment. Returns whether a loader ran."""
    with monitor(pid, 0.05) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        deadline = time.monotonic() + dice.uniform(0, 0.05)
        while time.monotonic() < deadline and not children.read_text():
            time.sleep(0.0001)
        time.sleep(dice.uniform(0, 0.002))
        # Stopped, it cannot reap the loader, whose pid therefore stays its own.
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        loaders = children.read_text().split()
        for loader in loaders:
            os.kill(int(loader), signal.SIGKILL)
        process.kill()
    return bool(loaders)


def stress(rounds: int) -> None:
    dice = random.Random(4)
    harmed = missed = killed = loaders_killed = 0
    for _ in range(rounds):
        options = [option for option in ("--churn", "--epoll") if dice.random() < 0.3]
        with service([*options, BUSY], "stats" if dice.random() < 0.3 else "") as process:
            if dice.random() < 0.3:
                killed += 1
                loaders_killed += kill_while_attaching(process.pid, dice)
            missed += not attach(process.pid)
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(60)
            if process.returncode != 0:
                harmed += 1
                print(f"status {process.returncode} with {options}", file=sys.stderr)
    report(f"attach: crashes, hangs or lost buffers in {rounds}", harmed, "targets",
           f"{killed} monitors killed, {loaders_killed} with their loader", at_most=0)
    report(f"attach: refused or pipeline not found in {rounds}", missed, "targets", at_most=0)


def longest_gaps(options: Sequence[str], act: Callable[[int], object], rounds: int) -> List[float]:
    """In ms, of a stream with a buffer every 0.5 ms. It runs in real time where that is allowed, so
    that other load does not count."""
    gaps = []
    for _ in range(rounds):
        with service([*options, PACED]) as process:
            with suppress(PermissionError):
                for tid in os.listdir(f"/proc/{process.pid}/task"):
                    os.sched_setscheduler(int(tid), os.SCHED_FIFO, os.sched_param(1))
            time.sleep(0.05)
            figures(process)
            act(process.pid)
            time.sleep(0.01)
            gaps.append(figures(process)["gap_us"] / 1000 - 0.5)
    return gaps


def hold() -> None:
    peer = f"untouched {max(longest_gaps([], lambda pid: time.sleep(0.1), 30)):.2f}"
    if shutil.which("gdb"):
        gaps = longest_gaps([], lambda pid: subprocess.run(
            ["gdb", "-nx", "-batch", "-p", str(pid)], capture_output=True, check=False), 3)
        peer += f", gdb {statistics.median(gaps):.0f}"
    for name, options in (("a streaming thread", []), ("the only safe thread", ["--epoll"])):
        gaps = longest_gaps(options, attach, 30)
        report(f"attach: longest hold of {name}, of 30", max(gaps), "ms",
               f"median {statistics.median(gaps):.2f}, {peer}", at_most=5)


def first_figures(name: str, arguments: Sequence[str], at_most: Optional[float]) -> None:
    delays = []
    for _ in range(5):
        with service(arguments) as process:
            started = time.monotonic()
            with monitor(process.pid, 0.25) as watcher:
                first = json.loads(watcher.stdout.readline())
                delays.append((time.monotonic() - started - 0.25) * 1000)
                watcher.kill()
            assert first["blocks"]
    report(f"attach: first figures past the interval, {name}", statistics.median(delays), "ms",
           f"worst {max(delays):.0f}", at_most=at_most)


def cost_after_detach() -> None:
    """Both run at once on one core, so that they meet the same conditions."""
    def sample(process: subprocess.Popen) -> Tuple[float, int]:
        return cpu_seconds(process.pid), figures(process)["buffers"]

    ratios = []
    for _ in range(9):
        with service([CHAIN]) as untouched, service([CHAIN]) as detached:
            pair = (untouched, detached)
            for process in pair:
                for tid in os.listdir(f"/proc/{process.pid}/task"):
                    os.sched_setaffinity(int(tid), {min(os.sched_getaffinity(0))})
            attach(detached.pid)
            while figures(detached)["wrapped"]:
                time.sleep(0.1)
            before = [sample(process) for process in pair]
            time.sleep(1)
            after = [sample(process) for process in pair]
            costs = [(b[0] - a[0]) / (b[1] - a[1]) for a, b in zip(before, after)]
            ratios.append(costs[1] / costs[0])
    report("attach: CPU per buffer after detach", statistics.median(ratios), "times",
           f"an untouched process; {min(ratios):.3f} to {max(ratios):.3f}", at_most=1.03)


def main() -> None:
    live = "videotestsrc is-live=true ! video/x-raw,width=16,height=16 ! "
    hold()
    first_figures("4 elements", [live + "queue ! fakesink"], 300)
    first_figures("500 queues", [live + "queue ! " * 500 + "fakesink"], 300)
    first_figures("2 GB heap", ["--heap", "2048", "identity ! fakesink async=false"], 300)
    cost_after_detach()
    stress(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)


if __name__ == "__main__":
    main()
