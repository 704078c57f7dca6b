"""What the benchmark drivers share. Each bench_*.py runs alone, or all through run.py."""

import json
import os
import subprocess
import time
from pathlib import Path
from typing import Optional, Sequence, Tuple

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PIPETOP_BUILD", SOURCE / "build")).resolve()
PIPETOP = str(BUILD / "src" / "pipetop")
FIXTURES = SOURCE / "tests" / "fixtures"
BUILT = BUILD / "tests"


def report(name: str, value: float, unit: str, peer: str = "",
           at_most: Optional[float] = None, at_least: Optional[float] = None) -> None:
    """Prints one figure beside its peer and its target."""
    target = ""
    if at_most is not None:
        target = f"<= {at_most:g} {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        target = f">= {at_least:g} {'met' if value >= at_least else 'MISSED'}"
    print(f"{name:<56} {value:>10.4g} {unit:<8} {target:<16} {peer}", flush=True)


def cpu_seconds(pid: int) -> float:
    """The CPU time so far of a running process, ended threads included."""
    return time.clock_gettime((~pid << 3) | 2)


def cost(command: Sequence[str]) -> Tuple[float, float]:
    """Seconds of CPU and the peak of resident MB. A child of this program would inherit its peak."""
    done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *command], check=True, text=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    user_s, system_s, peak_kib = map(float, done.stderr.splitlines()[-1].split())
    return user_s + system_s, peak_kib / 1024


def snapshots(arguments: Sequence[str], timeout: float = 120, **options) -> list:
    """Runs pipetop --json with these arguments and returns its snapshots."""
    done = subprocess.run([PIPETOP, "--json", *arguments], capture_output=True, text=True,
                          timeout=timeout, check=False, **options)
    return [json.loads(line) for line in done.stdout.splitlines()]
