#!/usr/bin/env python3
"""Times `turnwright simulate` on one thread and on two, and weighs it on few fights and on many. Prints a table."""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]


def measure(command: list[str | Path]) -> tuple[float, float, int]:
    """Seconds on the clock, seconds of processor time, and the peak of memory in kilobytes."""
    start, process = time.perf_counter(), subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the simulation failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", nargs="?", type=Path, default=ROOT / "tests/shells/game.rules")
    parser.add_argument("--turnwright", type=Path, default=ROOT / "target/release/turnwright")
    parser.add_argument("--fights", type=int, default=4000)
    parser.add_argument("--rounds", type=int, default=2, help="how many turns each row has; its best counts")
    options = parser.parse_args()

    fights = options.fights
    rows = [("jit", 1, fights), ("jit", 2, fights), ("jit", 2, fights // 4), ("interpreter", 1, fights)]

    def run(engine: str, threads: int, count: int) -> tuple[float, float, int]:
        flags = [f"--engine={engine}", f"--threads={threads}", f"--fights={count}"]
        return measure([options.turnwright, "simulate", options.rules, *flags])

    rounds = [[run(*row) for row in rows] for _ in range(options.rounds)]
    best = [min(runs) for runs in zip(*rounds)]
    print("| Engine | Threads | Fights | Fights a second | Speed | Cores busy | Peak memory |\n|---|" + "--:|" * 6)
    for (engine, threads, count), (seconds, busy, memory) in zip(rows, best):
        rate = count / seconds
        figures = f"{rate:,.0f} | {rate * best[0][0] / fights:.2f}x | {busy / seconds:.2f} | {memory / 1024:.1f} MB"
        print(f"| {engine} | {threads} | {count:,} | {figures} |")


if __name__ == "__main__":
    main()
