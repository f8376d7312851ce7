// The map's keys. They work wherever the focus is, except where it takes text.

import { picked, pieces, selected } from "../game/board";
import { grid } from "./grid";
import * as ruler from "./plan";

const HELD: Record<string, typeof ruler.isFree> = { v: ruler.isFree, b: ruler.isSilent };

const ANYWHERE: Record<string, () => void> = {
  m: () => (ruler.plan.value ? ruler.cycleMovement() : (ruler.isWheelOpen.value = true)),
  x: () => (ruler.isPathfinding.value = !ruler.isPathfinding.value),
  r: () => (ruler.isMeasuring.value = !ruler.isMeasuring.value),
  z: ruler.swapFooting,
  "[": () => selectNext(-1),
  "]": () => selectNext(1),
};

const ON_THE_MAP: Record<string, () => void> = {
  arrowleft: () => nudge(-1, 0),
  arrowright: () => nudge(1, 0),
  arrowup: () => nudge(0, -1),
  arrowdown: () => nudge(0, 1),
  e: () => lift(1),
  q: () => lift(-1),
  " ": ruler.addWaypoint,
  enter: ruler.commit,
  escape: ruler.cancel,
};

function selectNext(step: number): void {
  const index = pieces.value.findIndex((piece) => piece === selected.value);
  ruler.cancel();
  picked.value = pieces.value.at((index + step) % pieces.value.length)?.id;
}

function planned() {
  if (!ruler.plan.value && selected.value) ruler.begin(selected.value);
  return ruler.plan.value;
}

function nudge(across: number, down: number): void {
  const plan = planned();
  if (plan) ruler.aim(grid.value.beside(plan.cursor, across, down));
}

function lift(step: number): void {
  if (planned()) ruler.offset.value += step;
}

export function listenForKeys(): void {
  addEventListener("keydown", (event) => {
    const [key, target] = [event.key.toLowerCase(), event.target as Element];
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, select, dialog, .cm-editor")) return;
    const held = HELD[key];
    if (held) held.value = true;
    const job = ANYWHERE[key] ?? (target.closest(".board") ? ON_THE_MAP[key] : undefined);
    if (job) event.preventDefault();
    job?.();
  });
  addEventListener("keyup", (event) => {
    const held = HELD[event.key.toLowerCase()];
    if (held) held.value = false;
  });
}
