"""Recordings of a real pipeline: their size, opening, seeking, report and diff; and --json's cost."""

import gzip
import json
import os
import re
import shlex
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path
from statistics import median
from typing import List, Sequence

from harness import BUILT, PIPETOP, cost, report, snapshots

RECORD_S = 120
MEMBER_MARK = b"\x1f\x8b\x08\x04\0\0\0\0\0\x03\x0c\0PT\x08\0"
THIRTY_ELEMENTS = """
    videotestsrc is-live=true pattern=ball ! video/x-raw,format=I420,framerate=30/1
      ! videoconvert ! tee name=v
    v. ! queue ! videoscale ! video/x-raw,width=160,height=120 ! jpegenc ! rtpjpegpay
      ! rtpjpegdepay ! jpegdec ! fakesink sync=true
    v. ! queue leaky=downstream ! videorate ! video/x-raw,framerate=15/1
      ! videoflip method=clockwise ! videobalance saturation=0.5 ! fakesink sync=true
    audiotestsrc is-live=true ! audioconvert ! audioresample ! audio/x-raw,rate=48000 ! tee name=a
    a. ! queue ! opusenc ! opusdec ! fakesink sync=true
    a. ! queue ! volume volume=0.5 ! fakesink sync=true"""


def launch(pipeline: str) -> List[str]:
    return ["--", "gst-launch-1.0", "-q", "--no-fault", *shlex.split(pipeline)]


def stretch(lines: Sequence[bytes], path: Path, minutes: int) -> None:
    """Repeats a minute of snapshots under new times, at zlib's fastest level."""
    tails = [re.sub(rb'^\{"format":1,"time_s":[0-9.]+', b"", line) for line in lines[:60]]
    with path.open("wb") as file:
        for minute in range(minutes):
            packer = zlib.compressobj(1, zlib.DEFLATED, -zlib.MAX_WBITS)
            crc = size = 0
            file.write(MEMBER_MARK + struct.pack("<Q", (60 * minute + 1) * 1000))
            for second, tail in enumerate(tails, 60 * minute + 1):
                line = b'{"format":1,"time_s":%d%s' % (second, tail)
                crc, size = zlib.crc32(line, crc), size + len(line)
                file.write(packer.compress(line) + packer.flush(zlib.Z_SYNC_FLUSH))
            file.write(packer.flush() + struct.pack("<II", crc, size))


def recordings(folder: Path) -> None:
    real, hour, day = folder / "real.gz", folder / "hour.gz", folder / "day.gz"
    live = snapshots(["-n", str(RECORD_S), "--record", str(real), *launch(THIRTY_ELEMENTS)],
                     timeout=2 * RECORD_S)
    lines = gzip.decompress(real.read_bytes()).splitlines(keepends=True)
    elements = sum("bin" not in block.get("roles", []) for block in live[-1]["blocks"])
    assert (len(lines), elements) == (RECORD_S, 30), (len(lines), elements)
    hours = RECORD_S / 3600
    report("recording: an hour of 30 elements, from 2 minutes", real.stat().st_size / hours / 1e6,
           "MB", f"as JSON {sum(map(len, lines)) / hours / 1e6:.0f} MB", at_most=10)

    stretch(lines, hour, 60)
    stretch(lines, day, 24 * 60)
    open_s, seek_s, longest_s = map(float, subprocess.check_output([BUILT / "bench_seek", day]).split())
    report("recording: opening a day", open_s * 1000, "ms", at_most=2000)
    report("recording: the longest of 41 seeks in a day", longest_s * 1000, "ms",
           f"median {seek_s * 1000:.0f} ms", at_most=200)

    peer_s, _ = cost(["sh", "-c", 'zcat "$0" | jq .time_s', str(hour)])
    _, short_mb = cost([PIPETOP, "report", "--replay", str(real)])
    report_s, long_mb = cost([PIPETOP, "report", "--replay", str(hour)])
    report("report: CPU for an hour's recording", report_s, "s", f"zcat | jq {peer_s:.2f} s")
    report("report: peak memory for an hour's recording", long_mb, "MB",
           f"for 2 minutes {short_mb:.1f} MB")
    report("diff: CPU for two recordings of an hour", cost([PIPETOP, "diff", str(hour), str(hour)])[0], "s")


def crowded_output(folder: Path) -> None:
    """pipetop's own CPU with 1,000 blocks on about 1,000 threads, for each output."""
    pipeline = "audiotestsrc is-live=true samplesperbuffer=8820" + " ! queue" * 998 + " ! fakesink"
    lines = folder / "crowd.json"
    for name, options in (("--json", []), ("--json --record", ["--record", str(folder / "crowd.gz")]),
                          ("--json --metrics", ["--metrics", str(folder / "crowd.prom")])):
        with lines.open("wb") as out:
            subprocess.run([PIPETOP, "--json", "-n", "12", *options, *launch(pipeline)], stdout=out,
                           check=True)
        taken = [json.loads(line) for line in lines.read_bytes().splitlines()]
        assert len(taken[-1]["blocks"]) >= 1000
        report(f"{name}: CPU, 1,000 blocks and threads", 10 * median(
            snapshot["monitor_cpu_pct"] for snapshot in taken[4:]), "ms/s",
               f"{os.path.getsize(lines) / len(taken) / 1e6:.2f} MB a snapshot")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        recordings(Path(folder))
        crowded_output(Path(folder))


if __name__ == "__main__":
    main()
