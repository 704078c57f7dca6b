"""How often the verdict is right, on seeded random pipelines with one planted flaw or with none.

Usage: bench_verdict.py [FIRST_SEED [COUNT]]
"""

import random
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import List, Optional, Tuple

from harness import BUILT, report, snapshots

LAUNCH = ["gst-launch-1.0", "-q", "--no-fault", f"--gst-plugin-load={BUILT}/libgstpttest.so"]
FLAWS = ["sleep", "sleep", "spin", "spin", "leak", "leak", "hang", "preroll", "error", "late"]
SNAPSHOTS = 5
AT_ONCE = 8


@dataclass
class Case:
    seed: int
    flaw: Optional[str]
    text: str
    kind: str = ""  # of the first finding
    blocks: Tuple[str, ...] = ()  # those that it may name
    words: str = ""  # a part of its text


class Builder:
    """Makes a healthy pipeline with numbered gaps, each of which can take a flaw."""

    def __init__(self, dice: random.Random, live: bool) -> None:
        self.dice = dice
        self.live = live
        self.rate = dice.choice([15, 25, 30, 60])
        self.period_us = 1000000 // self.rate
        self.gaps = 0

    def source(self) -> str:
        return (f"videotestsrc is-live={self.live} ! video/x-raw,format=I420,width=64,height=48,"
                f"framerate={self.rate}/1")

    def sink(self) -> str:
        return f"fakesink sync={not self.live or self.dice.random() < 0.4}"

    def queue(self) -> str:
        return self.dice.choice(["queue", "queue", "queue max-size-buffers=5",
                                 "queue max-size-buffers=10", "queue2 max-size-buffers=10"])

    def stretch(self) -> str:
        """Harmless work and one gap. A synchronised sink allows a live stream 20 ms in all."""
        parts = [self.dice.choice([
            "identity", "videoconvert", "videoflip method=horizontal-flip", "videoscale",
            f"identity sleep-time={self.dice.randint(200, min(3000, self.period_us // 8))}",
            f"ptspin cpu-us={self.dice.randint(20, self.period_us // 100)}",
        ]) for _ in range(self.dice.randint(1, 2))]
        parts.insert(self.dice.randint(0, len(parts)), f"GAP{self.gaps}.")
        self.gaps += 1
        return " ! ".join(parts)

    def chain(self) -> str:
        stretches = [self.stretch() for _ in range(self.dice.randint(1, 3))]
        return " ! ".join(f"{self.queue()} ! {stretch}" if self.dice.random() < 0.6 else stretch
                          for stretch in stretches)

    def fork(self) -> str:
        return "tee name=t " + " ".join(f"t. ! {self.queue()} ! {self.stretch()} ! {self.sink()}"
                                        for _ in range(self.dice.randint(2, 3)))

    def pipeline(self) -> str:
        shape = self.dice.choice(["chain", "tee", "mixer", "mixer and tee"])
        end = self.fork() if "tee" in shape else self.sink()
        if "mixer" not in shape:
            return f"{self.source()} ! {self.chain()} ! {end}"
        inputs = " ".join(f"{self.source()} ! {self.stretch()} ! {self.queue()} ! mix."
                          for _ in range(self.dice.randint(2, 3)))
        return f"compositor name=mix ! {self.stretch()} ! {end} {inputs}"


def make_case(seed: int, flawed: bool) -> Case:
    dice = random.Random(2 * seed + flawed)
    flaw = dice.choice(FLAWS) if flawed else None
    builder = Builder(dice, flaw in ("leak", "late") or (flaw != "preroll" and dice.random() < 0.7))
    case = Case(seed, flaw, builder.pipeline())
    slow_us = int(builder.period_us * dice.uniform(1.2, 4))
    small_queue = "queue max-size-buffers=3 leaky=downstream"
    planted, case.kind, case.words = {
        None: ("", "", ""),
        "sleep": (f"identity name=flaw sleep-time={slow_us}", "bottleneck", "it waits"),
        "spin": (f"ptspin name=flaw cpu-us={slow_us}", "bottleneck", "CPU-bound"),
        "leak": (f"{small_queue} ! identity name=flaw sleep-time={slow_us}", "bottleneck",
                 "drops the rest"),
        "hang": (f"ptspin name=flaw hang-at={dice.randint(5, builder.rate)}", "stall", "has held"),
        "error": (f"identity name=flaw error-after={2 * builder.rate}", "error", "failed"),
        "preroll": ("tee name=u u. ! fakesink name=flaw u. ! fakesink name=twin u.", "stall",
                    "preroll"),
        "late": ("tee name=u u. ! queue ! fakesink name=flaw sync=true max-lateness=20000000 "
                 "qos=true ts-offset=-500000000 u. ! queue", "late", "late"),
    }[flaw]
    case.blocks = ("flaw", "twin")
    chosen = dice.randrange(builder.gaps)
    for gap in range(builder.gaps):
        case.text = case.text.replace(f"GAP{gap}. ! ",
                                      f"{planted} ! " if planted and gap == chosen else "")
    return case


def is_right(case: Case) -> bool:
    """A flaw must be the first finding at the end. A healthy pipeline may never have one."""
    run = snapshots(["-n", str(SNAPSHOTS), "--", *LAUNCH, *shlex.split(case.text)])
    if case.flaw:
        findings = run[-1].get("findings", []) if run else []
        names = {block["id"]: block["name"] for block in run[-1]["blocks"]} if run else {}
        right = bool(findings) and findings[0]["kind"] == case.kind and \
            names.get(findings[0].get("block")) in case.blocks and case.words in findings[0]["text"]
    else:
        findings = [finding for snapshot in run for finding in snapshot.get("findings", [])]
        right = len(run) == SNAPSHOTS and not findings
    if not right:
        print(f"seed {case.seed}, {case.flaw or 'healthy'}: {case.text}\n    "
              f"{[finding['text'] for finding in findings[:3]]}", file=sys.stderr, flush=True)
    return right


def main(arguments: List[str]) -> None:
    first = int(arguments[0]) if arguments else 1000
    count = int(arguments[1]) if arguments[1:] else 100
    cases = [make_case(seed, flawed) for seed in range(first, first + count)
             for flawed in (True, False)]
    # Spinners take turns, so that they leave the others a core.
    with ThreadPoolExecutor(AT_ONCE) as light, ThreadPoolExecutor(1) as heavy:
        runs = [(heavy if case.flaw == "spin" else light).submit(is_right, case) for case in cases]
    right = [run.result() for run in runs]
    seeds = f"seeds {first} to {first + count - 1}"
    report("verdict: planted flaw named first", 100 * sum(right[0::2]) / count, "%", seeds,
           at_least=95)
    report("verdict: silent on healthy pipelines", 100 * sum(right[1::2]) / count, "%", seeds,
           at_least=98)


if __name__ == "__main__":
    main(sys.argv[1:])
