"""soak.py [MINUTES]: memory and descriptors while elements and threads come and go.

The screen launches the process and records it; a second monitor prints JSON and writes metrics.
An untraced twin of the process shows what it would do by itself.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Dict, List, Tuple

from harness import BUILT, PIPETOP, report


def measure(pid: int) -> Tuple[int, int]:
    status = Path(f"/proc/{pid}/status").read_text()
    kib = sum(int(n) for n in re.findall(r"^Rss(?:Anon|Shmem):\s+(\d+)", status, re.MULTILINE))
    return kib, len(os.listdir(f"/proc/{pid}/fd"))


def main() -> None:
    seconds = int(60 * float(sys.argv[1] if len(sys.argv) > 1 else 30))
    command = [str(BUILT / "lifecycle"), "soak", str(seconds + 20)]
    with tempfile.TemporaryDirectory() as folder:
        tmux = ["tmux", "-S", f"{folder}/tmux"]
        screen = int(subprocess.run(
            [*tmux, "new", "-dP", "-F", "#{pane_pid}", "-x", "200", "-y", "60", PIPETOP, "--record",
             f"{folder}/run.gz", "--", *command], env={**os.environ, "XDG_CONFIG_HOME": folder},
            capture_output=True, text=True, check=True).stdout)
        time.sleep(5)
        target = int(Path(f"/proc/{screen}/task/{screen}/children").read_text().split()[-1])
        second = subprocess.Popen([PIPETOP, "--json", "--metrics", f"{folder}/run.prom", "-p", str(target)],
                                  stdout=subprocess.DEVNULL)
        twin = subprocess.Popen(command)
        pids = {"the screen": screen, "--json": second.pid, "the traced process": target,
                "its untraced twin": twin.pid}
        samples: Dict[str, List[Tuple[int, int]]] = {name: [] for name in pids}
        try:
            for _ in range(120):
                time.sleep(seconds / 120)
                for name, pid in pids.items():
                    samples[name].append(measure(pid))
        finally:
            for process in (second, twin):
                process.terminate()
                process.wait()
            subprocess.run([*tmux, "kill-server"], check=False)
    for name, series in samples.items():
        for index, unit in enumerate(("KiB", "files")):
            early = statistics.median(sample[index] for sample in series[20:40])
            late = statistics.median(sample[index] for sample in series[100:])
            report(f"growth of {name}", late - early, unit, f"from {early:g}",
                   at_most=None if "twin" in name else max(0.05 * early, 4))


if __name__ == "__main__":
    main()
