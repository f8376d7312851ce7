"""What the benchmark scripts share."""

import os
import secrets
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

BENCHES = Path(__file__).resolve().parent
ROOT = BENCHES.parents[1]
TARGET = ROOT / "target"
RELEASE = "8f20ed2"

Command = list[str | Path]


def output(command: Command) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def build(program: str, *flags: str, source: Path = ROOT, target: Path = TARGET) -> Path:
    """Builds an optimised executable, and gives its path."""
    command = ["cargo", "build", "--locked", "--release", "--target-dir", target, "--bin", program, *flags]
    subprocess.run(command, check=True, cwd=source)
    return target / "release" / program


def build_release() -> Path:
    source = TARGET / RELEASE
    source.mkdir(parents=True, exist_ok=True)
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    subprocess.run(["tar", "-x"], cwd=source, check=True, input=archive)
    return build("turnwright", source=source, target=source / "target")


def fresh_seed() -> int:
    return secrets.randbelow(1_000_000_000)


def pin_to_one_core() -> None:
    """Keeps this process, and those that it starts from now on, on one core."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*cells: object) -> None:
    """Starts a Markdown table whose columns, after the first, hold figures."""
    print()
    print_row(*cells)
    print("|---|" + "--:|" * (len(cells) - 1))


def run(main: Callable[[], None]) -> None:
    """Reports a program that is missing or fails in one line."""
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
