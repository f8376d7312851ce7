#!/usr/bin/env python3
"""Times local jobs in a small world and in a big one, through `turnwright serve`, and prints how much each grows."""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from common import BENCHES, build, pin_to_one_core, print_heading, print_row, run
from server import Job, Server

WORLDS = BENCHES / "worlds"

# For each pack, the action that attacks.
ATTACKS = {"lancer": "skirmish", "srd5e": "strike"}

# The actor, its target, and two more foes that it walks past on `WALK`.
SQUAD = [("party", (0, 0)), ("enemies", (0, 1)), ("enemies", (2, 2)), ("enemies", (5, -2))]
WALK = [(1, -1), (3, -1), (4, -1)]
FAR = 1000


def add_soldier(server: Server, side: str, at: tuple[int, int]) -> None:
    server.command("add_token", template="soldier", values={"side": side, "at": at, "max_hp": 1000})


def fill(server: Server, tokens: int) -> None:
    """Starts a combat of the squad, whose actor has the turn, and of others who stand far away."""
    server.call("new_world", seed=1)
    for side, at in SQUAD:
        add_soldier(server, side, at)
    for number in range(tokens - len(SQUAD)):
        add_soldier(server, ("party", "enemies")[number % 2], (FAR + number % 70 * 6, number // 70 * 6))
    server.command("start_combat", order="fixed", seats=[{"token": it, "initiative": -it} for it in range(tokens)])


def walk(server: Server) -> None:
    if not server.command("move", token=0, path=WALK):
        sys.exit("the move provoked nobody")


def compare(turnwright: Path, pack: str, sizes: list[int], laps: int) -> None:
    commands: dict[str, Job] = {
        "an attack": lambda it: it.command("act", actor=0, action=ATTACKS[pack], arguments={"target": 1}),
        "a move past threats": walk,
        "ending a turn": lambda it: it.command("end_turn"),
        "adding a token with an aura": lambda it: add_soldier(it, "party", (-1, 0)),
    }
    queries: dict[str, Job] = {"listing actions": lambda it: it.call("actions", token=0)}
    with ExitStack() as stack:
        servers = [stack.enter_context(Server(turnwright, WORLDS / f"{pack}.rules")) for _ in sizes]
        for server, tokens in zip(servers, sizes):
            fill(server, tokens)
        for name, job in (commands | queries).items():
            times = [[server.cost(job, name in commands) for server in servers] for _ in range(laps)]
            small, big = map(median, zip(*times))
            print_row(f"`{pack}`: {name}", f"{small * 1e6:,.0f}", f"{big * 1e6:,.0f}", f"{big / small:.2f}x")


def poll(turnwright: Path, prompts: int) -> None:
    with Server(turnwright, WORLDS / "srd5e.rules") as server:
        fill(server, len(SQUAD))
        seconds = server.seconds(
            lambda it: it.command("raise", event="poll", fields={"source": 0, "questions": prompts})
        )
    print_row(f"{prompts:,}", f"{seconds:.2f}", f"{seconds / prompts * 1e6:,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turnwright", type=Path, help="an executable to time, in place of building one")
    parser.add_argument("--packs", nargs="*", choices=ATTACKS, default=list(ATTACKS))
    parser.add_argument("--tokens", nargs=2, type=int, default=[50, 5000], metavar=("SMALL", "BIG"))
    parser.add_argument("--laps", type=int, default=101, help="how many times each job is done; its median counts")
    parser.add_argument("--prompts", nargs="*", type=int, default=[480, 4800], help="how many one command has")
    options = parser.parse_args()
    if min(options.tokens) < len(SQUAD) or min([options.laps, *options.prompts]) < 1:
        parser.error(f"--tokens must be at least {len(SQUAD)}, and --laps and --prompts at least 1")
    turnwright = options.turnwright or build("turnwright")
    pin_to_one_core()

    if options.packs:
        print_heading("Processor time, µs", *(f"Among {it:,} tokens" for it in options.tokens), "Growth")
    for pack in options.packs:
        compare(turnwright, pack, options.tokens, options.laps)
    if options.prompts:
        print_heading("Prompts in one command", "Seconds", "µs for each")
    for prompts in options.prompts:
        poll(turnwright, prompts)


if __name__ == "__main__":
    run(main)
