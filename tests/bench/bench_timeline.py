"""What the timeline costs the observed process, and whether it catches one slow frame in a minute."""

import json
import os
import re
import shlex
import subprocess
import tempfile
from itertools import takewhile
from pathlib import Path
from typing import Dict, List

from bench_profile import LAUNCH
from bench_tracer import ROUNDS, TIMED, TRACER_DIR, cpu_ns, identities
from harness import BUILD, PIPETOP, SOURCE, report

BUFFERS = 100000
PUSHES = 9 * BUFFERS
PIPELINE = f"fakesrc num-buffers={BUFFERS} sizetype=fixed sizemax=188{identities(8)} ! fakesink"
SPANS = 100000000
SPAN_LOOP = f"""
#include <pipetop-span.h>
#include <stdio.h>
#include <time.h>
int main (void) {{
  for (int i = 0; i < {SPANS}; i++) {{
    pipetop_span_begin ("span");
    __asm__ volatile ("" ::: "memory");
    pipetop_span_end ();
  }}
  fprintf (stderr, "cpu_ns %ld000\\n", (long) clock ());
}}
"""


def best_cpu_ns(variants: Dict[str, List[str]]) -> Dict[str, int]:
    runs = [{name: cpu_ns(argv, dict(os.environ)) for name, argv in variants.items()}
            for _ in range(ROUNDS)]
    return {name: min(run[name] for run in runs) for name in variants}


def measure_pushes(folder: Path) -> None:
    trace = [PIPETOP, "trace", "-o", str(folder / "trace")]
    command = ["--", TIMED, PIPELINE]
    best = best_cpu_ns({"plain": command[1:],
                        "off": [PIPETOP, "--json", *command],
                        "on": [*trace, *command],
                        "ring": [*trace, "--when-slower-than", "10s", *command]})
    off = f"off, the tracer adds {(best['off'] - best['plain']) / PUSHES:.0f} ns"
    report("timeline: added per push, tracing", (best["on"] - best["off"]) / PUSHES, "ns", off,
           at_most=100)
    report("timeline: added per push, --when-slower-than", (best["ring"] - best["off"]) / PUSHES, "ns",
           at_most=100)


def build_without_timeline(folder: Path) -> None:
    """The tracer as it is built, less the timeline's branches on each push."""
    text = (SOURCE / "src" / "tracer" / "calls.c").read_text()
    text, count = re.subn(r"\(call->on_timeline\)|pt_load \(pt_timeline_on\)", "(0)", text)
    assert count == 2
    (folder / "calls.c").write_text(text)
    entry = next(entry for entry in json.loads((BUILD / "compile_commands.json").read_text())
                 if entry["file"].endswith("tracer/calls.c"))
    compiler = list(takewhile(lambda word: word != "-MD", shlex.split(entry["command"])))
    own = BUILD / entry["output"]
    others = [str(path) for path in own.parent.glob("*.o") if path != own]
    libraries = subprocess.check_output(["pkg-config", "--libs", "gstreamer-1.0"], text=True).split()
    subprocess.run([*compiler, "-shared", str(folder / "calls.c"), *others, *libraries, "-ldl", "-o",
                    str(folder / "libgstpipetop.so")], cwd=BUILD, check=True)


def measure_off(folder: Path) -> None:
    build_without_timeline(folder)
    best = best_cpu_ns({name: ["env", f"GST_PLUGIN_PATH={place}", f"GST_REGISTRY={folder / name}.bin",
                               "GST_TRACERS=pipetop", TIMED, PIPELINE]
                        for name, place in (("with", TRACER_DIR), ("without", folder),
                                            ("again", folder))})
    report("timeline: added per push, off", (best["with"] - best["without"]) / PUSHES, "ns",
           f"two runs of one tracer differ by {abs(best['again'] - best['without']) / PUSHES:.1f} ns")


def measure_spans(folder: Path) -> None:
    variants = {"with": [], "without": ["-DPIPETOP_NO_SPANS"]}
    for name, flags in variants.items():
        subprocess.run(["cc", "-O2", f"-I{SOURCE}/include", *flags, "-xc", "-", "-o", str(folder / name)],
                       input=SPAN_LOOP, text=True, check=True)
    best = best_cpu_ns({name: [str(folder / name)] for name in variants})
    report("timeline: a span while nobody traces", (best["with"] - best["without"]) / SPANS, "ns")


def catch_slow_frame(folder: Path) -> None:
    pipeline = ("videotestsrc is-live=true num-buffers=1800 ! queue ! "
                "ptburn name=planted slow-at=1234 slow-ms=50 ! fakesink sync=true")
    done = subprocess.run([PIPETOP, "-b", "--when-slower-than", "20ms", "-o", str(folder / "slow"),
                           "--", *LAUNCH, *pipeline.split()],
                          capture_output=True, text=True, timeout=120, check=True)
    calls = re.findall(r"slow call: (\w+) took ([\d.]+)ms", done.stdout)
    planted = [ms for name, ms in calls if name == "planted" and float(ms) >= 50]
    report("timeline: planted 50 ms frames caught in a minute", len(planted), "of 1",
           f"as {', '.join(planted)} ms; {len(calls) - len(planted)} other slow calls", at_least=1)


def main() -> None:
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        measure_pushes(Path(folder))
        measure_off(Path(folder))
        measure_spans(Path(folder))
        catch_slow_frame(Path(folder))


if __name__ == "__main__":
    main()
