#!/usr/bin/env python3
"""Runs dispatch-bench beside the peers, on workloads from their generator, and prints a table."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

# Tokens, rules and events.
SIZES = {"table": (24, 200, 50_000), "battle": (200, 1_000, 10_000), "horde": (5_000, 2_000, 1_000)}

Command = list[str | Path]


def output(command: Command) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def compare(peers: dict[str, Command], ours: dict[str, Command], rounds: int) -> list[str]:
    """A cell for each contender: its time, and for ours, how many times as fast as the fastest peer."""
    contenders = peers | ours
    runs = [{name: json.loads(output(command)) for name, command in contenders.items()} for _ in range(rounds)]
    if len({(result["matches"], result["checksum"]) for run in runs for result in run.values()}) > 1:
        sys.exit(f"the contenders disagree: {runs}")
    times = {name: min(run[name]["ns_per_event"] for run in runs) for name in contenders}
    best = min(times[name] for name in peers)
    return [f"{time:,.0f}" + (f" ({best / time:.2f}x)" if name in ours else "") for name, time in times.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="the folder of gen.py, peer_v8.mjs and peer_luajit.lua")
    parser.add_argument("--bench", type=Path, default=Path(__file__).parents[2] / "target/release/dispatch-bench")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--ranged", type=float, default=0.75, help="the share of bystanders' rules with a range")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--rounds", type=int, default=2, help="how many turns each contender has; its best counts")
    parser.add_argument("--wasm", action="store_true", help="add the interpreter as WebAssembly, under Node")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        workload = Path(folder) / "workload.json"
        peers: dict[str, Command] = {
            "LuaJIT": ["luajit", options.peers / "peer_luajit.lua", workload],
            "V8": ["node", options.peers / "peer_v8.mjs", workload],
            "V8, hoisted": ["node", options.peers / "peer_v8.mjs", workload, "--hoist"],
        }
        ours: dict[str, Command] = {
            "JIT": [options.bench, workload],
            "Interpreter": [options.bench, workload, "--engine", "interpreter"],
            "JIT, in functions": [options.bench, workload, "--in-functions"],
        }
        if options.wasm:
            ours["Interpreter, wasm"] = ["node", Path(__file__).with_name("dispatch-wasm.js"), options.bench, workload]
        print("| ns per event |", " | ".join(peers | ours), "|\n|---|" + "--:|" * len(peers | ours))
        for size in options.sizes:
            settings = dict(zip(("tokens", "rules", "events"), SIZES[size]), seed=options.seed, ranged=options.ranged)
            flags = [f"--{name}={value}" for name, value in settings.items()]
            output([sys.executable, options.peers / "gen.py", *flags, "--out", workload])
            print(f"| {size} |", " | ".join(compare(peers, ours, options.rounds)), "|", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
