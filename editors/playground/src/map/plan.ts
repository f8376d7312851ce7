// The move that is being planned, and what the engine says of it.

import { computed, signal } from "@preact/signals";
import type { protocol, View } from "turnwright";
import { pieceOf, picked, type Piece } from "../game/board";
import { send, table, variantsOf } from "../game/session";
import { complain, messageOf } from "../notice";
import { isSame, type Cell } from "./grid";

interface Plan {
  token: number;
  /** The path that is settled, and the cells of it where the user set a waypoint. */
  waypoints: Cell[];
  marks: Cell[];
  cursor: Cell;
}

export const plan = signal<Plan>();
export const offset = signal(0);
/** With none, the token's preferred type. */
export const movement = signal<string>();
/** With none, the type's own. */
export const footing = signal<protocol.Footing>();
export const isPathfinding = signal(false);
export const isMeasuring = signal(false);
export const isFree = signal(false);
export const isSilent = signal(false);
export const isWheelOpen = signal(false);

const moverId = computed(() => plan.value?.token);
export const mover = computed(() => pieceOf(moverId.value));

/** All of the move but its path, so that what depends on this alone is not asked again for each cell. */
const manner = computed((): protocol.Move | undefined => {
  if (!mover.value) return undefined;
  const ways = { movement: movement.value, footing: footing.value, free: isFree.value, silent: isSilent.value };
  return { token: mover.value.id, offset: offset.value, ...ways };
});

function pathOf(view: View, wanted: protocol.Move, { waypoints, cursor }: Plan): Cell[] {
  const route = isPathfinding.value
    ? view.call("route", { wanted: { ...wanted, path: waypoints }, goal: cursor })
    : null;
  return [...waypoints, ...(route?.path ?? [cursor])];
}

export const preview = computed(() => {
  if (!table.value || !plan.value || !manner.value) return undefined;
  const { view } = table.value;
  try {
    const wanted = { ...manner.value, path: pathOf(view, manner.value, plan.value) };
    const quote = view.call("quote", { wanted, splits: { tiers: true, climbs: true } });
    const dragged: [Cell, number] = [plan.value.cursor, quote.legs.at(-1)?.elevation ?? quote.elevation];
    return { wanted, quote, separations: view.call("separations", { token: wanted.token, dragged }) };
  } catch (thrown) {
    return { refusal: messageOf(thrown) };
  }
});

export const reach = computed(() => {
  try {
    return (manner.value && table.value?.view.call("reach", { wanted: manner.value })) ?? [];
  } catch {
    // A type with no limit has no reach to draw, and the preview tells of any other refusal.
    return [];
  }
});

export function begin({ id, at }: Piece): void {
  picked.value = id;
  offset.value = 0;
  plan.value = { token: id, waypoints: [], marks: [], cursor: at };
}

export function aim(cursor: Cell): void {
  if (plan.value && !isSame(cursor, plan.value.cursor)) plan.value = { ...plan.value, cursor };
}

export function addWaypoint(): void {
  const path = preview.value?.wanted?.path;
  if (plan.value && path)
    plan.value = { ...plan.value, waypoints: path, marks: [...plan.value.marks, plan.value.cursor] };
}

export function cancel(): void {
  plan.value = undefined;
}

export function commit(): void {
  const [piece, planned, { wanted, refusal } = {}] = [mover.value, plan.value, preview.value];
  cancel();
  if (!piece || !planned || isMeasuring.value) return;
  // A click only selects.
  if (offset.value === 0 && [...planned.marks, planned.cursor].every((cell) => isSame(cell, piece.at))) return;
  if (wanted) send((view) => view.call("move", wanted));
  else complain(refusal);
}

export function cycleMovement(): void {
  const names = variantsOf("Movement").map((it) => it.name);
  const now = movement.value ?? preview.value?.quote?.movement ?? "";
  movement.value = names[(names.indexOf(now) + 1) % names.length];
}

export function swapFooting(): void {
  footing.value = footing.value ? undefined : preview.value?.quote?.footing === "hold" ? "ground" : "hold";
}
