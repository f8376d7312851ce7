#!/usr/bin/env python3
"""Times a host's everyday jobs through `turnwright serve`, on release 0.1 and now."""

import argparse
from pathlib import Path
from statistics import median

from common import BENCHES, RELEASE, build, build_release, pin_to_one_core, print_heading, print_row, run
from server import Job, Server

# The release can play this too, on its own standard packs.
SOURCE = BENCHES / "fights/spells.rules"
FIGHTER, WIZARD, FIRST_WOLF = 0, 1, 2
WOLVES = [(1, 0), (12, 0), (12, 1), (13, 0), (20, 6), (20, -6)]


def fill(server: Server) -> None:
    """Starts a combat in which one player has a fighter, who is beside a wolf, and a wizard."""
    server.call("new_world", seed=1)
    hero = {"side": "party", "max_hp": 1000, "character_level": 5, "caster_level": 5}
    for template, at, items in [("champion", (0, 0), ["longsword"]), ("evoker", (-3, 0), ["fireball", "ray_of_frost"])]:
        server.command("add_token", template=template, owner="ann", items=items, values=hero | {"at": at})
    for at in WOLVES:
        values = {"side": "enemies", "max_hp": 1000, "at": at}
        server.command("add_token", template="pack_hunter", items=["wolf_jaws"], values=values)
    seats = [{"token": it, "initiative": -it} for it in range(FIRST_WOLF + len(WOLVES))]
    server.command("start_combat", order="fixed", seats=seats)


def look(server: Server) -> None:
    """All that a player needs in order to draw the table."""
    for method in ("tokens", "timeline", "turns", "areas"):
        server.call(method, player="ann")
    server.call("sheet", player="ann", token=FIGHTER)


# Each job, and whether it is a command. The fighter has the turn for the first group, and the wizard for the second.
TURNS: list[dict[str, tuple[Job, bool]]] = [
    {
        "An attack": (
            lambda it: it.command("act", actor=FIGHTER, action="strike", arguments={"target": FIRST_WOLF}),
            True,
        ),
        "A move past a threat": (lambda it: it.command("move", token=FIGHTER, path=[(0, -5)]), True),
        "A menu": (lambda it: it.call("actions", token=FIGHTER), False),
        "A player's view": (look, False),
        "A save": (lambda it: it.call("save"), False),
    },
    {
        "A spell on three": (
            lambda it: it.command("act", actor=WIZARD, action="fireball", arguments={"point": (12, 0)}),
            True,
        )
    },
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turnwright", type=Path, help="an executable to time, in place of building one")
    parser.add_argument("--release", type=Path, help=f"an executable of commit {RELEASE}, in place of building one")
    parser.add_argument("--laps", type=int, default=1001, help="how many times each job is done; its median counts")
    options = parser.parse_args()
    if options.laps < 1:
        parser.error("--laps must be at least 1")
    programs = [options.release or build_release(), options.turnwright or build("turnwright")]
    pin_to_one_core()

    print_heading("Processor time, µs", "Release", "Now", "Speed against the release")
    with Server(programs[0], SOURCE) as old, Server(programs[1], SOURCE) as new:
        for server in (old, new):
            fill(server)
        for jobs in TURNS:
            for name, job in jobs.items():
                before, now = map(median, zip(*([old.cost(*job), new.cost(*job)] for _ in range(options.laps))))
                print_row(name, f"{before * 1e6:,.0f}", f"{now * 1e6:,.0f}", f"{before / now:.2f}x")
            for server in (old, new):
                server.command("end_turn")


if __name__ == "__main__":
    run(main)
