// The page's side of the compiler. Each question carries the text that it is about.

import { wrap } from "comlink";
import type { editor } from "turnwright/compiler";
import type { Service } from "./worker";

/** The playground's pack has this one file. */
export const FILE = "game.rules";

type Methods = editor.CompilerMethods;

const service = wrap<Service>(new Worker(new URL("./worker.ts", import.meta.url), { type: "module" }));

export function build(source: string): Promise<Uint8Array> {
  return service.build({ [FILE]: source });
}

export function ask<M extends keyof Methods>(source: string, method: M, params: Methods[M]["params"]) {
  return service.call({ [FILE]: source }, method, params) as Promise<Methods[M]["result"]>;
}
