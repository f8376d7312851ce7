// What the viewer can see of the world, read afresh after each command.

import { computed, signal } from "@preact/signals";
import { TurnwrightError, type protocol, type View } from "turnwright";
import { running, table, variantsOf } from "./session";

/** The pool that is drawn as a bar under a token, in a game that has it. */
const HEALTH = "hp";

export interface Piece extends protocol.Token {
  at: protocol.Cell;
  cells: protocol.Cell[];
  elevation: number;
  colour: string;
  isConcealed: boolean;
  /** From 0 to 1. */
  health?: number;
}

function query<T>(empty: T, read: (view: View) => T) {
  return computed(() => (table.value ? read(table.value.view) : empty));
}

/** The answer to a query, unless it is about something that the viewer may not know. */
export function ifKnown<T>(ask: () => T): T | undefined {
  try {
    return ask();
  } catch (thrown) {
    if (thrown instanceof TurnwrightError && thrown.kind === "not_permitted") return undefined;
    throw thrown;
  }
}

export const pieces = query<Piece[]>([], (view) => {
  const sides = variantsOf("Side").map((side) => side.name);
  const hasHealth = running.value?.declarations.some((it) => it.name === `${HEALTH}.max`);
  return view.call("tokens").map((token) => {
    const get = <T>(stat: string) => view.call("get", { token: token.id, stat }) as T;
    const health = () => Math.max(get<number>(HEALTH), 0) / Math.max(get(`${HEALTH}.max`), 1);
    const side = sides.indexOf(get("side"));
    return {
      ...token,
      at: get("at"),
      cells: view.call("footprint", { token: token.id }),
      elevation: get("elevation"),
      colour: `var(--side-${side === 0 ? 0 : ((side - 1) % 4) + 1})`,
      isConcealed: get("concealed"),
      health: hasHealth ? ifKnown(health) : undefined,
    };
  });
});

export const tiles = query([], (view) => view.call("map").tiles);
export const areas = query([], (view) => view.call("areas"));
export const prompts = query([], (view) => view.call("prompts"));
export const turns = query(null, (view) => view.call("turns"));
export const timeline = query<protocol.Timeline>({ round: 0, effects: [] }, (view) => view.call("timeline"));
export const history = query(undefined, (view) => view.call("history"));

const byId = computed(() => new Map(pieces.value.map((piece) => [piece.id, piece])));

export function pieceOf(id: number | null | undefined): Piece | undefined {
  return byId.value.get(id ?? -1);
}

/** The token that the viewer picked out. With none, whoever is acting is selected. */
export const picked = signal<number>();
export const selected = computed(() => pieceOf(picked.value) ?? pieceOf(turns.value?.acting) ?? pieces.value[0]);

export function dormancy(why: protocol.Dormancy): string {
  return typeof why === "string" ? why : Object.entries(why).flat().join(": ");
}
