"""What cores, memory, heat and accelerators add to each tick of the monitor."""

import os
import subprocess

from harness import BUILT, FIXTURES, report


def tick_us(root: str) -> float:
    return float(subprocess.check_output([str(BUILT / "bench_board")],
                                         env={**os.environ, "PIPETOP_BOARD_ROOT": root}))


def main() -> None:
    report("board, one tick: this machine", tick_us(""), "us")
    report("board, one tick: RK3588 fixture", tick_us(str(FIXTURES / "boards" / "rk3588")), "us")


if __name__ == "__main__":
    main()
