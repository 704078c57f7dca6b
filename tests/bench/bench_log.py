"""`pipetop report --log` beside gst-stats-1.0, and its memory on 100 MB and 1 GB.

A short real log is made with the core tracers, and its steady part is repeated with later times.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import List

from harness import PIPETOP, cost, report

MB = 1000 * 1000
PIPELINE = ("audiotestsrc is-live=true samplesperbuffer=441 num-buffers=300 ! queue ! audioconvert "
            "! volume ! tee name=t t. ! queue ! fakesink t. ! queue ! identity ! fakesink")
TRACERS = {"stats and rusage": "stats;rusage", "latency": "latency(flags=pipeline+element)"}


def capture(tracers: str) -> List[bytes]:
    variables = {"GST_DEBUG": "GST_TRACER:7", "GST_DEBUG_NO_COLOR": "1", "GST_TRACERS": tracers}
    done = subprocess.run(["gst-launch-1.0", "-q", "--no-fault", *PIPELINE.split()], check=True,
                          env={**os.environ, **variables}, capture_output=True, timeout=60)
    return done.stderr.splitlines(keepends=True)


def lengthen(lines: List[bytes], path: Path, size: int) -> None:
    """Writes the log's first second, then its second one again and again."""
    second = b"".join(line for line in lines if line.startswith(b"0:00:01."))
    pieces = re.split(rb"(?m)^0:00:01", second)
    with path.open("wb") as file:
        file.writelines(line for line in lines if line.startswith(b"0:00:00."))
        for at in range(1, size // len(second) + 1):
            file.write((b"%d:%02d:%02d" % (at // 3600, at // 60 % 60, at % 60)).join(pieces))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "tracers.log"
        for name, tracers in TRACERS.items():
            lines = capture(tracers)
            lengthen(lines, path, 100 * MB)
            own_s, own_mb = cost([PIPETOP, "report", "--log", str(path)])
            peer_s, peer_mb = cost(["gst-stats-1.0", str(path)])
            report(f"log: 100 MB of {name}, speed over gst-stats", peer_s / own_s, "times",
                   f"{own_s:.2f} s of CPU against {peer_s:.1f} s", at_least=2)
            report(f"log: 100 MB of {name}, memory", own_mb, "MB", f"gst-stats {peer_mb:.1f}")
            lengthen(lines, path, 1000 * MB)
            long_s, long_mb = cost([PIPETOP, "report", "--log", str(path)])
            report(f"log: 1 GB of {name}, memory", long_mb, "MB", f"{long_s:.1f} s of CPU",
                   at_most=round(own_mb + 1, 1))


if __name__ == "__main__":
    main()
