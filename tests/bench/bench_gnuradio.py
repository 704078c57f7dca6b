"""GNU Radio: what a snapshot costs, what watching costs the flowgraph, and how true the rows are."""

import contextlib
import json
import os
import signal
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Iterator, Tuple

from harness import FIXTURES, PIPETOP, cpu_seconds, report, snapshots

RATE = 960000
CHAIN = ["source", "throttle", "kept", "swapped", "sink"]


def wait_for_step(mark: Path, step: int) -> None:
    deadline = time.monotonic() + 120
    while not (mark.exists() and mark.read_text() == str(step)):
        if time.monotonic() > deadline:
            raise TimeoutError(f"the flowgraph did not reach step {step}")
        time.sleep(0.05)


@contextlib.contextmanager
def flowgraph(name: str, size: int = 0, **variables: str) -> Iterator[Tuple[int, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        mark = Path(folder) / "mark"
        with subprocess.Popen(["/usr/bin/python3", str(FIXTURES / "flowgraphs.py"), name,
                               f"--size={size}", f"--mark={mark}", "--seconds=300"],
                              env={**os.environ, **variables}) as process:
            try:
                wait_for_step(mark, 1)
                yield process.pid, mark
            finally:
                process.kill()


def snapshot_cost(size: int, output: str) -> float:
    """Milliseconds of pipetop's CPU for each snapshot, with no start-up in them."""
    with flowgraph("chain", size) as (pid, _):
        with subprocess.Popen([PIPETOP, output, "-d", "0.25", "-p", str(pid)],
                              stdout=subprocess.DEVNULL) as pipetop:
            time.sleep(1.1)
            before = cpu_seconds(pipetop.pid)
            time.sleep(5)
            spent = cpu_seconds(pipetop.pid) - before
            pipetop.terminate()
        assert len(snapshots(["-n", "1", "-d", "0.25", "-p", str(pid)])[0]["links"]) == size - 1
    return spent / 20 * 1000


def cpu_ratio(pid: int, twin: int, seconds: float) -> float:
    before, twin_before = cpu_seconds(pid), cpu_seconds(twin)
    time.sleep(seconds)
    return (cpu_seconds(pid) - before) / (cpu_seconds(twin) - twin_before)


def cost_to_flowgraph() -> None:
    """Watched and unwatched spells alternate, and a twin that runs beside it takes out the noise."""
    ratios = []
    with flowgraph("small_calls", 10) as (pid, _), flowgraph("small_calls", 10) as (twin, _):
        with subprocess.Popen([PIPETOP, "--json", "-d", "0.25", "-p", str(pid)],
                              stdout=subprocess.DEVNULL) as pipetop:
            for _ in range(60):
                watched = cpu_ratio(pid, twin, 0.25)
                pipetop.send_signal(signal.SIGSTOP)
                ratios.append(watched / cpu_ratio(pid, twin, 0.25))
                pipetop.send_signal(signal.SIGCONT)
            pipetop.terminate()
        with flowgraph("small_calls", 10, GR_CONF_PERFCOUNTERS_ON="True") as (peer, _):
            counters = cpu_ratio(peer, twin, 4)
    error = statistics.stdev(ratios) / len(ratios) ** 0.5
    report("gnuradio: CPU added to the flowgraph", 100 * (statistics.median(ratios) - 1), "%",
           f"standard error {100 * error:.1f}; performance counters {100 * (counters - 1):+.0f}%",
           at_most=1)


def rate_error() -> None:
    wanted = {"throttle0": RATE, "quadrature_demod_cf0": RATE / 5, "python_worker0": RATE / 20}
    with flowgraph("fm") as (pid, _):
        errors = [abs(block["out_per_s"] / wanted[block["name"]] - 1)
                  for snapshot in snapshots(["-n", "8", "-p", str(pid)])
                  for block in snapshot["blocks"] if block["name"] in wanted]
    report("gnuradio: median error of a rate", 100 * statistics.median(errors), "%",
           f"worst {100 * max(errors):.2f}", at_most=1)


def count_wrong_rows(snapshot: dict) -> int:
    names = {block["id"]: block["name"].rstrip("0123456789") for block in snapshot["blocks"]}
    threads = {thread["tid"]: thread["name"] for thread in snapshot["threads"]}
    wrong = sum(CHAIN.index(names[link["to"]]) != CHAIN.index(names[link["from"]]) + 1
                for link in snapshot["links"])
    for block in snapshot["blocks"]:
        rates = [block.get(key) or 0 for key in ("in_per_s", "out_per_s")]
        wrong += not (names[block["id"]] in CHAIN
                      and all(0 <= rate <= 1.5 * RATE for rate in rates)
                      and 0 <= (block.get("queue", {}).get("fill_pct") or 0) <= 100
                      and all(threads[tid][:8] == block["type"][:8] for tid in block.get("tids", [])))
    return wrong


def reconfigurations(count: int) -> None:
    with flowgraph("reconfigured", count) as (pid, mark), tempfile.TemporaryFile() as output:
        with subprocess.Popen([PIPETOP, "--json", "-d", "0.1", "-p", str(pid)],
                              stdout=output) as pipetop:
            time.sleep(0.3)
            os.kill(pid, signal.SIGUSR1)
            wait_for_step(mark, 2)
            time.sleep(0.5)
            pipetop.terminate()
        output.seek(0)
        seen = [json.loads(line) for line in output]
    rows = sum(len(snapshot["blocks"]) + len(snapshot["links"]) for snapshot in seen)
    report(f"gnuradio: wrong rows in {count} reconfigurations", sum(map(count_wrong_rows, seen)),
           "rows", f"of {rows}", at_most=0)


def main() -> None:
    report("gnuradio: snapshot of 200 blocks, as text", snapshot_cost(200, "-b"), "ms CPU", at_most=3)
    report("gnuradio: snapshot of 200 blocks, as JSON", snapshot_cost(200, "--json"), "ms CPU",
           at_most=3)
    report("gnuradio: snapshot of 500 blocks, as JSON", snapshot_cost(500, "--json"), "ms CPU")
    rate_error()
    reconfigurations(500)
    cost_to_flowgraph()


if __name__ == "__main__":
    main()
