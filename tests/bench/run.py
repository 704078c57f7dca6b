"""Runs every bench_*.py, or those named, one after the other."""

import subprocess
import sys
from pathlib import Path
from typing import List


def main(names: List[str]) -> int:
    drivers = {path.stem[len("bench_"):]: path
               for path in sorted(Path(__file__).parent.glob("bench_*.py"))}
    unknown = [name for name in names if name not in drivers]
    if unknown:
        print(f"No benchmark is named {unknown[0]}; there are: {', '.join(drivers)}",
              file=sys.stderr)
        return 2

    met = missed = 0
    broken = []
    for name in names or drivers:
        print(f"\n== {name}", flush=True)
        with subprocess.Popen([sys.executable, str(drivers[name])], stdout=subprocess.PIPE,
                              text=True) as driver:
            for line in driver.stdout or ():
                print(line, end="", flush=True)
                met += " met " in line
                missed += " MISSED " in line
        if driver.returncode != 0:
            broken.append(name)
    print(f"\n{met} targets met, {missed} missed"
          + (f"; did not finish: {', '.join(broken)}" if broken else ""))
    return 1 if missed or broken else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
