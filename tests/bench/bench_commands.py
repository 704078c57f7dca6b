"""The commands that answer at once: graph, profile --gmon and doctor, from start to end."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Sequence

from harness import BUILT, PIPETOP, report, snapshots

BRANCH = "t. ! queue ! videoconvert ! identity ! videoscale ! identity ! queue ! fakesink".split()


def wait_ms(command: Sequence[object], runs: int = 5) -> float:
    def once() -> float:
        start = time.monotonic()
        subprocess.run([str(word) for word in command], stdout=subprocess.DEVNULL,
                       stderr=subprocess.DEVNULL, check=True)
        return 1000 * (time.monotonic() - start)

    return median(once() for _ in range(runs))


def graph(folder: Path, branches: int) -> None:
    """Beside dot, on the text that GStreamer itself dumps for the same pipeline."""
    folder.mkdir()
    recording = folder / "run.gz"
    snapshots(["-n", "3", "--record", str(recording), "--", "gst-launch-1.0", "-q", "--no-fault",
               "videotestsrc", "is-live=true", "num-buffers=100", "!",
               "video/x-raw,framerate=5/1", "!", "tee", "name=t", *BRANCH * branches],
              env={**os.environ, "GST_DEBUG_DUMP_DOT_DIR": str(folder)})
    dump = next(folder.glob("*PAUSED_PLAYING.dot"))
    title = f"graph of {3 + 7 * branches} elements"
    for kind in ("dot", "svg", "png") if branches < 100 else ("dot", "svg"):
        picture = folder / f"graph.{kind}"
        runs = 5 if branches < 10 else 1
        peer = "" if kind == "dot" else f"dot {wait_ms(['dot', f'-T{kind}', dump], runs):.0f}"
        report(f"{title}: {kind}",
               wait_ms([PIPETOP, "graph", "--replay", recording, "-o", picture], runs), "ms", peer)


def gmon(folder: Path) -> None:
    program, data = BUILT / "fixtures" / "profile" / "burn_gprof", folder / "gmon.out"
    subprocess.run([program, "1"], cwd=folder, stdout=subprocess.DEVNULL, check=True)
    report("profile --gmon", wait_ms([PIPETOP, "profile", "--gmon", data, program]), "ms",
           f"gprof {wait_ms(['gprof', '-b', program, data]):.1f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        for branches in (4, 43, 143):
            graph(Path(name) / str(branches), branches)
        gmon(Path(name))
    report("doctor", wait_ms([PIPETOP, "doctor"]), "ms")


if __name__ == "__main__":
    main()
