#!/usr/bin/env python3
"""Times whole fights on release 0.1, the default engine and the interpreter, and then a long simulation."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from common import (
    BENCHES,
    RELEASE,
    ROOT,
    Command,
    build,
    build_release,
    fresh_seed,
    pin_to_one_core,
    print_heading,
    print_row,
    run,
)

# Each is one source that the release can play too, on its own standard packs.
FIGHTS: dict[str, Command] = {
    "melee": [BENCHES / "fights/melee.rules"],
    "firefight": [ROOT / "tests/shells/game.rules"],
    "dragon": [BENCHES / "fights/spells.rules", "--scene=dragon"],
    "wolves": [BENCHES / "fights/spells.rules", "--scene=wolves"],
}

# A party of classes with no tactics written, which the release cannot play.
LONG_FIGHT: Command = [BENCHES / "fights/party.rules", "--scene=young_dragon"]


@dataclass
class Simulation:
    seconds: float
    processor_seconds: float
    peak_megabytes: float
    rounds: float


def simulate(simulator: Command, fight: Command, seed: int, fights: int, threads: int = 1) -> Simulation:
    command = [*simulator, *fight, f"--seed={seed}", f"--fights={fights}", f"--threads={threads}", "--format=json"]
    with tempfile.TemporaryFile() as report:
        start, process = time.perf_counter(), subprocess.Popen(command, stdout=report)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, " ".join(map(str, command)))
        report.seek(0)
        rounds = mean_rounds(json.load(report))
    return Simulation(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, rounds)


def mean_rounds(report: dict) -> float:
    counts = report["variants"][0]["rounds"]
    return sum(int(rounds) * fights for rounds, fights in counts.items()) / sum(counts.values())


def race(simulators: dict[str, Command], name: str, first_seed: int, fights: int, laps: int) -> None:
    """Prints a fight's row. A run of one fight gives the start-up, which is taken off a run of that and many more."""
    starts: dict[str, list[float]] = {who: [] for who in simulators}
    runs: dict[str, list[Simulation]] = {who: [] for who in simulators}
    for lap in range(laps):
        seed = first_seed + lap * (fights + 1)
        for who, simulator in simulators.items():
            starts[who].append(simulate(simulator, FIGHTS[name], seed, 1).processor_seconds)
            runs[who].append(simulate(simulator, FIGHTS[name], seed, fights + 1))
    start = {who: median(starts[who]) for who in simulators}
    spent = {who: median(it.processor_seconds for it in runs[who]) - start[who] for who in simulators}
    if any(spent[who] < start[who] for who in simulators):
        sys.exit(f"{name}: the fights took less time than starting up, so their rate is unsure; raise --fights")
    rate = {who: fights / spent[who] for who in simulators}
    print_row(
        name,
        *(f"{it:,.0f}" for it in rate.values()),
        f"{rate['Default'] / rate['Release']:.2f}x",
        f"{rate['Default'] / rate['Interpreter']:.2f}x",
        " / ".join(f"{it * 1000:,.0f}" for it in start.values()),
        " / ".join(f"{median(it.rounds for it in runs[who]):.1f}" for who in ("Release", "Default")),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turnwright", type=Path, help="an executable to time, in place of building one")
    parser.add_argument("--release", type=Path, help=f"an executable of commit {RELEASE}, in place of building one")
    parser.add_argument("--only", nargs="*", choices=FIGHTS, default=list(FIGHTS), help="the first table's fights")
    parser.add_argument("--seed", type=int, default=fresh_seed(), help="the first seed; by default, a random one")
    parser.add_argument("--fights", type=int, default=2000, help="how many fights are in a lap")
    parser.add_argument("--laps", type=int, default=3, help="how many turns each contender has; its median counts")
    parser.add_argument("--long", type=int, default=1000, help="how many fights the second table has; 0 leaves it out")
    options = parser.parse_args()
    if min(options.fights, options.laps) < 1:
        parser.error("--fights and --laps must be at least 1")
    ours: Command = [options.turnwright or build("turnwright"), "simulate"]
    print(f"The first seed is {options.seed}.")

    cores = os.sched_getaffinity(0)
    if options.only:
        release: Command = [options.release or build_release(), "simulate"]
        simulators = {"Release": release, "Default": ours, "Interpreter": [*ours, "--engine=interpreter"]}
        ratios = ["Against the release", "Against the interpreter"]
        print_heading("Fights a second", *simulators, *ratios, "Start-up of each, ms", "Rounds, release / now")
        pin_to_one_core()
        for name in options.only:
            race(simulators, name, options.seed, options.fights, options.laps)

    if options.long:
        os.sched_setaffinity(0, cores)
        print_heading("On two threads", "Fights", "Seconds", "Cores busy", "Peak memory")
        it = simulate(ours, LONG_FIGHT, options.seed, options.long, threads=2)
        busy = it.processor_seconds / it.seconds
        print_row(
            "young_dragon", f"{options.long:,}", f"{it.seconds:.1f}", f"{busy:.2f}", f"{it.peak_megabytes:.0f} MB"
        )


if __name__ == "__main__":
    run(main)
