"""pipetop's figures beside independent truths: construction, perf and pad probes."""

import json
import os
import shlex
import statistics
import subprocess
import tempfile
from typing import Dict, List, Sequence

from harness import BUILT, PIPETOP, report

os.environ["GST_PLUGIN_PATH"] = str(BUILT)
LAUNCH = ["gst-launch-1.0", "-q", "--no-fault"]
TINY = "video/x-raw,format=I420,width=64,height=48"
LIVE = f"videotestsrc name=src is-live=true ! {TINY},framerate=30/1"
NOISE = "videotestsrc pattern=snow num-buffers=200 ! video/x-raw,format=I420"
SINK = "fakesink name=sink sync=false"
CPU_TARGET_PCT = 5


def summary(pipeline: str, under: Sequence[str] = ()) -> dict:
    command = [*under, PIPETOP, "report", "--json", "--", *LAUNCH, *shlex.split(pipeline)]
    return json.loads(subprocess.run(command, capture_output=True, check=True, timeout=300).stdout)


def block(snapshot: dict, name: str) -> dict:
    return next((row for row in snapshot.get("blocks", []) if row["name"] == name), {})


def report_cpu(title: str, run: dict, truths_ns: Dict[str, float], peer: str) -> None:
    total_ns = run["processes"][0]["cpu_ns"]
    for name, truth_ns in truths_ns.items():
        ours_ns = block(run, name)["cpu_ns"]
        report(f"CPU error, {title}: {name}", 100 * abs(ours_ns - truth_ns) / total_ns, "% total",
               f"{ours_ns / 1e6:.0f} ms; {peer} {truth_ns / 1e6:.0f} ms", at_most=CPU_TARGET_PCT)


def cpu_by_construction(title: str, count: int, costs_us: Dict[str, int], between: str) -> None:
    chain = f" ! {between} ! ".join(f"ptspin name={name} cpu-us={us}"
                                    for name, us in costs_us.items())
    run = summary(f"fakesrc num-buffers={count} ! {chain} ! {SINK}")
    report_cpu(title, run, {name: 1e3 * us * count for name, us in costs_us.items()}, "built for")


def cpu_by_perf(title: str, pipeline: str, libraries: Dict[str, Sequence[str]]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        data = f"{folder}/perf.data"
        run = summary(pipeline, ["perf", "record", "-q", "-N", "-e", "cpu-clock", "-o", data, "--"])
        table = subprocess.run(["perf", "report", "-i", data, "--stdio", "-q", "-F", "period,dso"],
                               capture_output=True, text=True, check=True).stdout
    rows = [line.split(None, 1) for line in table.splitlines() if line.strip()]
    report_cpu(title, run,
               {name: sum(int(ns) for ns, dso in rows if dso.startswith(tuple(prefixes)))
                for name, prefixes in libraries.items()}, "perf")


def median_of(run: List[dict], name: str, *path: str) -> float:
    values = []
    for snapshot in run:
        value = block(snapshot, name)
        for key in path:
            value = value.get(key) if value else None
        if value is not None:
            values.append(value)
    return statistics.median(values) if values else float("nan")


def against_probes(title: str, pipeline: str, element: str) -> None:
    """The rate and latency of @element, and the way from src to sink."""
    ways = {f"{element}.sink:{element}.src": (element, "latency_ms"),
            "src.src:sink.sink": ("sink", "end_to_end_ms")}
    done = subprocess.run([PIPETOP, "--json", "--", str(BUILT / "probed"), "7.5", pipeline, *ways],
                          capture_output=True, text=True, check=True, timeout=60)
    run = [json.loads(line) for line in done.stdout.splitlines()][1:-1]
    probes = {words[1]: (float(words[2]), float(words[3]))
              for words in map(str.split, done.stderr.splitlines()) if words[:1] == ["probe"]}
    for way, (name, metric) in ways.items():
        ours, truth = median_of(run, name, metric, "p50"), probes[way][0]
        report(f"{metric} error, {title}", abs(ours - truth), "ms",
               f"{ours:.2f} ms; probes {truth:.2f} ms", at_most=round(max(1, truth / 10), 1))
    ours, truth = median_of(run, "sink", "in_per_s"), probes["src.src:sink.sink"][1]
    report(f"rate error, {title}", 100 * abs(ours / truth - 1), "%",
           f"{ours:.2f}/s; probes {truth:.2f}/s", at_most=1)


def main() -> None:
    cpu_by_construction("one thread", 200, {"a": 1000, "b": 3000, "c": 6000}, "identity")
    cpu_by_construction("queues", 200, {"a": 6000, "b": 1000, "c": 3000}, "queue")
    cpu_by_construction("among sleepers", 2000, {"a": 200, "b": 600}, "identity sleep-time=300")
    cpu_by_construction("short calls", 15000, {"a": 30, "b": 90}, "identity")
    cpu_by_perf("H.264", f"{NOISE} ! x264enc name=enc threads=2 bitrate=8000"
                f" ! avdec_h264 name=dec max-threads=2 ! {SINK}",
                {"enc": ["libx264"], "dec": ["libavcodec"]})
    cpu_by_perf("VP8", f"{NOISE} ! vp8enc name=enc threads=2 deadline=1 ! {SINK}",
                {"enc": ["libvpx"]})
    cpu_by_perf("JPEG after a queue", f"{NOISE},width=1280,height=720 ! queue"
                f" ! jpegenc name=enc ! {SINK}", {"enc": ["libjpeg"]})

    sleeper = "identity name=slow sleep-time"
    against_probes("a sleeper", f"{LIVE} ! queue ! {sleeper}=10000 ! {SINK}", "slow")
    against_probes("a full queue", f"{LIVE} ! queue name=q max-size-buffers=5"
                   f" ! {sleeper}=100000 ! {SINK}", "q")
    against_probes("a leaky queue", f"{LIVE} ! queue name=q max-size-buffers=5 leaky=downstream"
                   f" ! {sleeper}=70000 ! {SINK}", "q")
    against_probes("lookahead", f"{LIVE} ! x264enc name=enc threads=2 ! {SINK}", "enc")
    against_probes("a decoder", f"{LIVE} ! x264enc tune=zerolatency ! queue"
                   f" ! avdec_h264 name=dec ! {SINK}", "dec")
    against_probes("1,000 audio buffers/s", "audiotestsrc name=src samplesperbuffer=48"
                   " ! audio/x-raw,rate=48000 ! queue name=q max-size-buffers=50"
                   " ! fakesink name=sink sync=true", "q")


if __name__ == "__main__":
    main()
