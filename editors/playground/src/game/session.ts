// The running game: its rules, its world, and who is looking. Every command goes through `send`.

import { batch, computed, signal } from "@preact/signals";
import { Runtime, TurnwrightError, type protocol, type Rules, type View, type World } from "turnwright";
import { complain, messageOf, notice } from "../notice";
import { extended, type Line } from "./log";

/** The same dice on every restart, so that two versions of a rule can be compared. */
const SEED = 1;
const UNDOS = 100;
/** The viewer who is no player. Each side is a player, by its name. */
export const GM = "";

export type Logs = Record<string, Line[]>;

export interface Game extends protocol.Description {
  source: string;
  rules: Rules;
  world: World;
}

export const running = signal<Game>();
export const viewer = signal(GM);
export const logs = signal<Logs>({});
/** Why the newest good rules have not taken over the world. */
export const holdup = signal<string>();

const runtime = Runtime.start();

function viewFor(world: World, reader: string): View {
  return reader === GM ? world : world.as(reader);
}

/** The world as the viewer has it. Whatever reads this is run again after each command. */
export const table = computed(() => running.value && { view: viewFor(running.value.world, viewer.value) });

export const isWaiting = computed(() => Boolean(running.value?.world.call("prompts").length));

export function variantsOf(name: string, declarations = running.value?.declarations): protocol.Declared[] {
  return declarations?.find((it) => it.kind === "enum" && it.name === name)?.members ?? [];
}

/** Each reader's log, with their part of what the last command made happen. */
function told({ world, declarations }: Game, before: Logs): Logs {
  const readers = [GM, ...variantsOf("Side", declarations).map((side) => side.name)];
  const logOf = (reader: string) => extended(before[reader] ?? [], viewFor(world, reader).call("outputs"));
  return Object.fromEntries(readers.map((reader) => [reader, logOf(reader)]));
}

async function loaded(source: string, pack: Uint8Array) {
  const rules = (await runtime).load(pack);
  return { source, rules, ...rules.describe() };
}

function replace(game: Game | undefined, history = logs.value): void {
  const old = running.value;
  batch(() => {
    running.value = game;
    logs.value = history;
    holdup.value = undefined;
    if (!variantsOf("Side").some((side) => side.name === viewer.value)) viewer.value = GM;
  });
  if (old?.world !== game?.world) old?.world.drop();
  old?.rules.drop();
}

export function stop(): void {
  replace(undefined);
}

/** Plays the pack's first scene, in a new world, and hands each token to the player of its side. */
export async function start(source: string, pack: Uint8Array): Promise<void> {
  const game = await loaded(source, pack);
  const scene = game.declarations.find((it) => it.kind === "scene");
  const world = game.rules.newWorld(SEED);
  try {
    // Setting the scene is not to be undone.
    world.call("set_history", { commands: 0 });
    if (scene) world.call("play", scene.name);
    const opening = told({ ...game, world }, {});
    for (const { id: token } of world.call("tokens")) {
      world.call("set_owner", { token, owner: world.call("get", { token, stat: "side" }) as string });
    }
    world.call("set_history", { commands: UNDOS });
    replace({ ...game, world }, opening);
  } catch (thrown) {
    world.drop();
    game.rules.drop();
    throw thrown;
  }
}

export async function resume(source: string, pack: Uint8Array, save: string, history: Logs): Promise<void> {
  const game = await loaded(source, pack);
  replace({ ...game, world: game.rules.load(save) }, history);
}

/** Moves the running world to other rules. */
export async function reload(source: string, pack: Uint8Array, world: World): Promise<void> {
  const game = await loaded(source, pack);
  try {
    world.call("reload", { pack: game.rules.id });
    replace({ ...game, world });
  } catch (thrown) {
    game.rules.drop();
    holdup.value = `Restart the scene to use these rules: ${messageOf(thrown)}`;
  }
}

/** Sends a command as the viewer, and tells each reader their part. A refusal becomes a notice. */
export function send(command: (view: View) => protocol.Sent): void {
  const game = running.value;
  if (!game) return;
  // Tracing tells why a rule did not fire. It cannot be switched while a command waits.
  if (!isWaiting.value) game.world.call("set_tracing", { on: true });
  batch(() => {
    notice.value = undefined;
    try {
      command(viewFor(game.world, viewer.value));
    } catch (thrown) {
      complain(thrown);
      // Nothing has changed, unless an answer led to a fault, which retracts the waiting command.
      if (!(thrown instanceof TurnwrightError && thrown.outputs.length > 0)) return;
    }
    running.value = { ...game };
    logs.value = told(game, logs.value);
  });
}
