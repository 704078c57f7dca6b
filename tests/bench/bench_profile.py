"""The built-in profiler beside perf, both sampling the same process at the same time."""

import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Dict, List, Tuple

from harness import BUILD, BUILT, PIPETOP, report

SECONDS = 5
FIXTURES = BUILT / "fixtures" / "profile"
SHARES = {"burn_sixty": 60, "burn_thirty": 30, "burn_ten": 10}
LAUNCH = ["gst-launch-1.0", "-q", "--no-fault", f"--gst-plugin-load={FIXTURES / 'libgstptburn.so'}"]
TARGETS = {
    "60/30/10 fixture": [str(FIXTURES / "burn"), "60"],
    "720p transcode": LAUNCH + "videotestsrc num-buffers=9000 ! video/x-raw,width=1280,height=720 ! "
                               "x264enc speed-preset=veryfast ! avdec_h264 ! fakesink".split(),
    "16 streams": LAUNCH + ("audiotestsrc num-buffers=9000000 ! audioconvert ! queue ! audioresample ! "
                            "audio/x-raw,rate=8000 ! fakesink " * 16).split(),
}


def finish(process: subprocess.Popen) -> Tuple[str, float]:
    """Its output and its CPU time."""
    text = process.stdout.read()
    usage = os.wait4(process.pid, 0)[2]
    return text, usage.ru_utime + usage.ru_stime


def start(argv: List[str]) -> subprocess.Popen:
    return subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)


def shares(text: str) -> Dict[str, float]:
    """Of the three functions, from lines that start with a self percentage."""
    found = {name: float(re.search(rf"^ +([\d.]+)%? .* {name}\b", text, re.M)[1]) for name in SHARES}
    return {name: 100 * share / sum(found.values()) for name, share in found.items()}


def compare(name: str, argv: List[str], data: Path) -> None:
    target = subprocess.Popen(argv, stdout=subprocess.DEVNULL)
    try:
        time.sleep(1)
        record = start(["perf", "record", "-N", "-F", "997", "-e", "cpu-clock", "--call-graph", "dwarf",
                        "-p", str(target.pid), "-o", str(data), "sleep", str(SECONDS)])
        began = time.monotonic()
        ours, our_cpu = finish(start([PIPETOP, "profile", "-t", str(SECONDS), "-p", str(target.pid)]))
        # Starting up counts against pipetop too.
        our_wait = time.monotonic() - began - SECONDS
        record_cpu = finish(record)[1]
        began = time.monotonic()
        theirs, report_cpu = finish(start(["perf", "report", "--stdio", "--no-children", "--no-inline",
                                           "-i", str(data)]))
        their_wait = time.monotonic() - began
    finally:
        target.kill()
        target.wait()
    report(f"profile: wait for the result / perf report, {name}", our_wait / their_wait, "x",
           f"{1000 * our_wait:.0f} ms, perf {1000 * their_wait:.0f} ms", at_most=0.5)
    report(f"profile: CPU in all, {name}", our_cpu, "s",
           f"perf record and report {record_cpu + report_cpu:.2f} s")
    if argv[0].endswith("burn"):
        mine, perfs = shares(ours), shares(theirs)
        report("profile: worst share against 60/30/10", max(abs(mine[f] - SHARES[f]) for f in SHARES),
               "points", "/".join(f"{share:.1f}" for share in mine.values()), at_most=3)
        report("profile: worst share against perf's", max(abs(mine[f] - perfs[f]) for f in SHARES),
               "points", "perf " + "/".join(f"{share:.1f}" for share in perfs.values()), at_most=3)


def tell_apart() -> None:
    """One element burns three times what the other does, with the same stacks."""
    pipeline = "fakesrc num-buffers=4000 ! ptburn name=a rounds=9 ! ptburn name=b rounds=3 ! fakesink"
    seconds = []
    for block in "ab":
        text = finish(start([PIPETOP, "profile", "--block", block, "--", *LAUNCH, *pipeline.split()]))[0]
        seconds.append(float(re.search(r"([\d.]+) s of CPU", text)[1]))
    share = 100 * seconds[0] / sum(seconds)
    report("profile: two elements on a thread, against 75/25", abs(share - 75), "points",
           f"{share:.1f}/{100 - share:.1f}", at_most=3)


def main() -> None:
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        for name, argv in TARGETS.items():
            compare(name, argv, Path(folder) / "perf.data")
    tell_apart()


if __name__ == "__main__":
    main()
