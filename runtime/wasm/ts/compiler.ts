// The entry `turnwright/compiler`: all of `turnwright`, with the compiler and what an editor asks of it.

import { fromBase64 } from "./base64.js";
import { TurnwrightError } from "./error.js";
import type * as editor from "./generated/editor.js";
import { Mailbox, type WasmSource } from "./mailbox.js";
import type { Arguments } from "./methods.js";

export * from "./index.js";
export type { editor };

type Methods = editor.CompilerMethods;

/** The text of each file of a pack, by its path. */
export type Files = Record<string, string>;

/** Holds one pack's files, and keeps its work between edits. Offsets are indexes into JavaScript strings. */
export class Compiler {
  readonly #mailbox: Mailbox;

  private constructor(mailbox: Mailbox) {
    this.#mailbox = mailbox;
  }

  static async start(wasm: WasmSource = new URL("./compiler.wasm", import.meta.url)): Promise<Compiler> {
    return new Compiler(await Mailbox.open(wasm));
  }

  /** Replaces the pack's files. */
  update(files: Files): void {
    // Half of an emoji, as an edit may leave, has no UTF-8. What replaces it is as long.
    const whole = (text: string) => (typeof text === "string" ? text.toWellFormed() : text);
    this.call("update", { files: Object.fromEntries(Object.entries(files).map(([path, text]) => [path, whole(text)])) });
  }

  /** Compiles the files to a pack for `Runtime.load`. Errors are thrown, with the `Diagnostic`s as `detail`. */
  build(files?: Files): Uint8Array<ArrayBuffer> {
    if (files) this.update(files);
    const { base64, diagnostics } = this.call("build");
    if (base64 !== null) return fromBase64(base64);
    const message = diagnostics.flatMap((it) => (it.is_error ? this.#describe(it) : [])).join("\n");
    throw new TurnwrightError({ kind: "compile", message, detail: diagnostics });
  }

  /** Asks about the files of the last update. */
  call<M extends keyof Methods>(method: M, ...rest: Arguments<Methods[M]>): Methods[M]["result"];
  call(method: string, params: unknown = {}): unknown {
    return this.#mailbox.call({ [method]: params });
  }

  #describe({ code, message, help, labels }: editor.Diagnostic): string {
    const places = labels.slice(0, 1).map(({ file, from }) => {
      const lines = this.call("text", { file }).slice(0, from).split("\n");
      return `${file}:${lines.length}:${[...(lines.at(-1) ?? "")].length + 1}: `;
    });
    return `${places.join("")}${code} ${message}${help ? `; ${help}` : ""}`;
  }
}
