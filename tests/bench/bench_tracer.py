"""What the tracer costs the observed process, beside a tracer whose hooks are empty."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Dict, List

from harness import BUILD, BUILT, PIPETOP, report

ROUNDS = int(os.environ.get("ROUNDS", 9))
TIMED = str(BUILT / "timed")
TRACER_DIR = BUILD / "src" / "tracer"


def identities(count: int) -> str:
    return " ! identity" * count


SHAPES = {
    "8 identities": f"fakesrc num-buffers=400000 sizetype=fixed sizemax=188{identities(8)} ! fakesink",
    "1,000 identities": f"fakesrc num-buffers=3000 sizetype=fixed sizemax=188{identities(998)} ! fakesink",
    "RTP, tiny packets": "audiotestsrc wave=silence num-buffers=20000 samplesperbuffer=1024 ! "
                         "audio/x-raw,format=S16BE,rate=48000,channels=1 ! rtpL16pay mtu=128"
                         f"{identities(4)} ! rtpL16depay ! fakesink",
    "RTP, buffer lists": "audiotestsrc wave=silence num-buffers=100000 samplesperbuffer=128 ! "
                         "audio/x-raw,format=S16BE,rate=48000,channels=1 ! "
                         f"rtpL16pay mtu=128 buffer-list=true{' ! tee' * 16} ! fakesink",
    "10 ms audio": "audiotestsrc wave=silence num-buffers=200000 samplesperbuffer=480 ! "
                   "audio/x-raw,rate=48000 ! audioconvert ! volume volume=0.5 ! audioresample"
                   f"{identities(3)} ! fakesink",
    "16 streams with queues": " ".join(
        [f"fakesrc num-buffers=20000 sizetype=fixed sizemax=188{identities(3)} ! queue"
         f"{identities(3)} ! fakesink"] * 16),
}


def cpu_ns(argv: List[str], env: Dict[str, str]) -> int:
    done = subprocess.run(argv, env=env, capture_output=True, text=True, timeout=300, check=True)
    return int(re.findall(r"cpu_ns (\d+)", done.stderr)[-1])


def count_pushes(pipeline: str) -> float:
    """Calls, so a list counts once: from the tracer's totals, checked by the system tests."""
    done = subprocess.run([PIPETOP, "--json", "-d", "600", "--", TIMED, pipeline], text=True,
                          capture_output=True, timeout=300, check=True)
    blocks = json.loads(done.stdout.splitlines()[-1])["blocks"]
    buffers = [b["buffers"] for b in blocks if "buffers" in b and "sink" not in b.get("roles", [])]
    return min(buffers) * len(buffers) if "buffer-list" in pipeline else sum(buffers)


def compare(name: str, pipeline: str, env: Dict[str, str]) -> None:
    variants = {
        "plain": ([TIMED, pipeline], env),
        "hooks": ([TIMED, pipeline], {**env, "GST_TRACERS": "emptyhooks"}),
        "watched": ([PIPETOP, "--json", "--", TIMED, pipeline], env),
        "unwatched": ([TIMED, pipeline], {**env, "GST_TRACERS": "pipetop"}),
    }
    best = dict.fromkeys(variants, float("inf"))
    for _ in range(ROUNDS):
        for variant, (argv, variables) in variants.items():
            best[variant] = min(best[variant], cpu_ns(argv, variables))
    pushes = count_pushes(pipeline)
    added = {variant: (ns - best["plain"]) / pushes for variant, ns in best.items()}
    report(f"tracer / empty hooks, {name}", added["watched"] / added["hooks"], "x",
           f"{added['watched']:.0f} ns a push, unwatched {added['unwatched']:.0f}, "
           f"empty hooks {added['hooks']:.0f}, the push itself {best['plain'] / pushes:.0f}",
           at_most=0.35)


def transcode_share(folder: Path) -> None:
    """Samples in the tracer's threads, in its code, or in anything that its code calls."""
    clip = folder / "clip.mkv"
    subprocess.run(["gst-launch-1.0", "-q", "--no-fault", *(
        "videotestsrc num-buffers=300 horizontal-speed=7 ! video/x-raw,format=I420,width=1920,"
        "height=1080 ! x264enc speed-preset=ultrafast ! matroskamux ! filesink").split(),
        f"location={clip}"], check=True, timeout=300)
    pipeline = (f"filesrc location={clip} ! matroskademux ! h264parse ! avdec_h264 ! queue ! "
                "videoconvert ! x264enc speed-preset=veryfast ! h264parse ! matroskamux ! fakesink")
    data = folder / "perf.data"
    subprocess.run([PIPETOP, "--json", "--", "perf", "record", "-q", "-F", "20000", "-o", str(data),
                    TIMED, pipeline], capture_output=True, check=True, timeout=600)
    samples = subprocess.run(["perf", "script", "-i", str(data), "-F", "comm,ip,sym,dso"],
                             capture_output=True, text=True, check=True).stdout.splitlines()
    ours = re.compile(r"^\s*pipetop|libgstpipetop|libpipetop|\[vdso\]|g_datalist_id_get_data|"
                      r"clock_gettime|cpu_clock|task_sched_runtime")
    count = sum(1 for line in samples if ours.search(line))
    report("tracer's share of a 1080p transcode", 100 * count / len(samples), "%",
           f"{count} of {len(samples)} perf samples", at_most=0.1)


def resident_kb(argv: List[str], watch: bool, env: Dict[str, str]) -> int:
    with subprocess.Popen(argv, env=env, stderr=subprocess.DEVNULL) as target:
        time.sleep(1)
        if watch:
            subprocess.run([PIPETOP, "--json", "-n", "10", "-p", str(target.pid)],
                           stdout=subprocess.DEVNULL, check=True, timeout=60)
        else:
            time.sleep(10)
        text = Path(f"/proc/{target.pid}/smaps_rollup").read_text()
        target.kill()
    return int(re.findall(r"Rss:\s+(\d+)", text)[0])


def memory(env: Dict[str, str]) -> None:
    stream = f"audiotestsrc is-live=true num-buffers=6000 samplesperbuffer=441{identities(3)} ! queue{identities(4)} ! fakesink"
    argv = [TIMED, " ".join([stream] * 10)]
    plain = resident_kb(argv, False, env)
    traced = resident_kb(argv, True, {**env, "GST_TRACERS": "pipetop"})
    report("tracer's memory, 100 elements", (traced - plain) / 1024, "MB",
           f"the process alone {plain / 1024:.1f} MB", at_most=2)


def churn() -> None:
    done = subprocess.run([PIPETOP, "--json", "--", str(BUILT / "lifecycle"), "churn", "10000"],
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True,
                          timeout=600)
    tenths = [json.loads(line) for line in done.stderr.splitlines()]
    for key, name in (("anonymous_kib", "the process"), ("feed_kib", "the feed")):
        report(f"growth of {name}, pipelines 5,000 to 10,000", tenths[-1][key] - tenths[4][key], "KiB",
               f"of {tenths[-1][key]} KiB", at_most=0.05 * tenths[4][key])


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        plugins = folder / "plugins"
        plugins.mkdir()
        shutil.copy(BUILT / "libgstemptyhooks.so", plugins)
        shutil.copy(TRACER_DIR / "libgstpipetop.so", plugins)
        env = {**os.environ, "GST_PLUGIN_PATH": str(plugins), "GST_REGISTRY": str(folder / "registry")}
        subprocess.run(["gst-inspect-1.0", "pipetop"], env=env, stdout=subprocess.DEVNULL, check=True)
        chosen = sys.argv[1:]
        for shape, pipeline in SHAPES.items():
            if not chosen or any(word in shape for word in chosen):
                compare(shape, pipeline, env)
        if not chosen or "memory" in chosen:
            memory(env)
        if not chosen or "churn" in chosen:
            churn()
        if not chosen or "transcode" in chosen:
            transcode_share(folder)


if __name__ == "__main__":
    main()
