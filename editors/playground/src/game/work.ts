// The user's work: which pack is open, and how it is kept, shared, saved and loaded.

import { effect, signal } from "@preact/signals";
import lz from "lz-string";
import lancer from "../../examples/lancer.rules?raw";
import srd5e from "../../examples/srd5e.rules?raw";
import { build } from "../editor/compiler";
import { draft, edit, rewrite } from "../editor/view";
import { complain, messageOf, tell } from "../notice";
import { picked } from "./board";
import { isWaiting, logs, holdup, reload, resume, running, start, stop, type Logs } from "./session";

interface Work {
  draft: string;
  /** The last good rules, and the world that plays them. */
  game?: { source: string; save: string; logs: Logs };
}

/** Each keeps its own work, so that looking at one loses nothing of another. */
export const SLOTS = {
  lancer: { label: "Lancer", source: lancer },
  srd5e: { label: "5e SRD", source: srd5e },
  shared: { label: "Link or file", source: "// A link or a file that you open appears here.\n" },
};
export type Slot = keyof typeof SLOTS;

const KEY = "turnwright";
const LINK = "#rules=";

export const slot = signal<Slot>("lancer");
/** Counts the scenes that have begun, for whatever starts afresh with one. */
export const opening = signal(0);
const isOpen = signal(false);

let queue = Promise.resolve();

/** Jobs wait on the compiler, and must not overtake each other. */
function inTurn(job: () => Promise<void>): void {
  queue = queue.then(job).catch(complain);
}

function begun(): void {
  picked.value = undefined;
  opening.value += 1;
}

async function begin(source: string): Promise<void> {
  await start(source, await build(source));
  begun();
}

let lastGood: string | undefined;

function adopt(source: string): void {
  lastGood = source;
  inTurn(async () => {
    if (source !== draft.value) return;
    const game = running.value;
    if (source === game?.source) holdup.value = undefined;
    // A reload that waited for the answer would wipe the outputs before each player had been told theirs.
    else if (isWaiting.value) holdup.value = "These rules will apply once the open questions are answered.";
    // A world with nobody in it has nothing to lose, and its scene may just have been written.
    else if (!game?.world.call("tokens").length) await begin(source);
    else await reload(source, await build(source), game.world);
  });
}

function open(name: Slot, work: Work = stored(name)): void {
  inTurn(async () => {
    isOpen.value = false;
    slot.value = name;
    stop();
    edit(work.draft, adopt);
    try {
      if (work.game) await resume(work.game.source, await build(work.game.source), work.game.save, work.game.logs);
    } catch (thrown) {
      complain(`The saved scene could not be loaded, so it starts again: ${messageOf(thrown)}`);
    }
    begun();
    isOpen.value = true;
  });
}

function parsed(json: string): Work | undefined {
  try {
    const work = JSON.parse(json) as Partial<Work>;
    return typeof work.draft === "string" ? (work as Work) : undefined;
  } catch {
    return undefined;
  }
}

function stored(name: Slot): Work {
  return parsed(localStorage.getItem(`${KEY}.${name}`) ?? "") ?? { draft: SLOTS[name].source };
}

function current(history: Logs): Work {
  const game = running.value;
  return { draft: draft.value, game: game && { source: game.source, save: game.world.call("save"), logs: history } };
}

function keep(): void {
  if (!isOpen.value) return;
  const work = JSON.stringify(current(logs.value));
  try {
    localStorage.setItem(KEY, slot.value);
    localStorage.setItem(`${KEY}.${slot.value}`, work);
  } catch (thrown) {
    complain(`This browser will not keep your work, so use Save: ${messageOf(thrown)}`);
  }
}

function followLink(): boolean {
  if (!location.hash.startsWith(LINK)) return false;
  const source = lz.decompressFromEncodedURIComponent(location.hash.slice(LINK.length));
  history.replaceState(null, "", location.pathname + location.search);
  if (source) open("shared", { draft: source });
  else complain("That link is incomplete, so its rules cannot be read.");
  return Boolean(source);
}

/** Opens what the address holds, or else what was open last. */
export function boot(): void {
  const last = localStorage.getItem(KEY) ?? "";
  if (!followLink()) open(Object.hasOwn(SLOTS, last) ? (last as Slot) : "lancer");
  addEventListener("hashchange", followLink);
  effect(keep);
  isWaiting.subscribe((waits) => !waits && lastGood !== undefined && adopt(lastGood));
}

export function switchTo(name: Slot): void {
  open(name);
}

export function restart(): void {
  inTurn(() => begin(draft.value));
}

export function reset(): void {
  rewrite(SLOTS[slot.value].source);
  restart();
}

export async function share(): Promise<void> {
  const link = new URL(LINK + lz.compressToEncodedURIComponent(draft.value), location.href);
  await navigator.clipboard.writeText(link.href);
  tell("A link to these rules is on the clipboard.");
}

export function saveFile(): void {
  const href = URL.createObjectURL(new Blob([JSON.stringify(current({}))], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: "playground.json" }).click();
  URL.revokeObjectURL(href);
}

export async function loadFile(file: File): Promise<void> {
  const text = await file.text();
  const work = file.name.endsWith(".rules") ? { draft: text } : parsed(text);
  if (!work) throw new Error(`${file.name} is neither a .rules file nor a save from the playground.`);
  open("shared", { draft: work.draft, game: work.game && { ...work.game, logs: {} } });
}
