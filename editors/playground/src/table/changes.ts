// Applies changes to a snapshot. What has not changed is shared, so that what draws it can tell.

import type { protocol } from "turnwright";

type Snapshot = protocol.Snapshot;

export function applyChanges(old: Snapshot, changes: protocol.Changes): Snapshot {
  if (changes.snapshot) return changes.snapshot;
  return {
    grid: old.grid,
    tokens: withValues(patched(old.tokens, changes.tokens), changes),
    items: patched(old.items, changes.items),
    effects: patched(old.effects, changes.effects),
    areas: patched(old.areas, changes.areas),
    tiles: patched(old.tiles, changes.tiles),
    walls: patched(old.walls, changes.walls),
    scene: { ...old.scene, ...changes.scene },
    map: changes.map ?? old.map,
    round: changes.round ?? old.round,
    turns: changes.turns === undefined ? withTurn(old.turns, changes) : changes.turns,
    waiting_for: changes.waiting_for ?? old.waiting_for,
  };
}

function withTurn(old: Snapshot["turns"], { turn }: protocol.Changes): Snapshot["turns"] {
  return old && turn ? { ...old, ...turn } : old;
}

function patched<T>(old: Record<string, T>, patch?: Record<string, T | null>): Record<string, T> {
  if (!patch) return old;
  const entries = Object.entries({ ...old, ...patch });
  return Object.fromEntries(entries.filter((entry): entry is [string, T] => entry[1] !== null));
}

function withValues(old: Snapshot["tokens"], { values, variables }: protocol.Changes): Snapshot["tokens"] {
  if (!values && !variables) return old;
  const tokens = { ...old };
  for (const id of Object.keys({ ...values, ...variables })) {
    const token = old[id];
    if (!token) continue;
    tokens[id] = {
      ...token,
      values: { ...token.values, ...values?.[id] },
      variables: { ...token.variables, ...variables?.[id] },
    };
  }
  return tokens;
}
