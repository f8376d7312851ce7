// Plays a scenario through every shell. `tests/src/bin/play-script.rs` describes the script.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { Compiler, Runtime } from "turnwright/compiler";

export const native = (name) => `target/release/${name}`;
export const run = (program, args, input) => execFileSync(program, args, { input, encoding: "utf8", maxBuffer: Infinity });

const compiled = (name) => new WebAssembly.Module(readFileSync(`runtime/wasm/dist/${name}.wasm`));
const [runtimeModule, compilerModule] = [compiled("runtime"), compiled("compiler")];
const isCompile = (message) => message.startsWith('{"method":"compile"');

/** Its compiler is a module of its own, and keeps its work, so `compile` takes a new one. */
async function wasmSession(compiles) {
  const runtime = await Runtime.start(runtimeModule);
  const compilers = await Promise.all(Array.from({ length: compiles }, () => Compiler.start(compilerModule)));
  return (message) => {
    if (!isCompile(message)) return runtime.handle(message);
    const base64 = Buffer.from(compilers.pop().build(JSON.parse(message).params.files)).toString("base64");
    return runtime.handle(JSON.stringify({ method: "load_pack", params: { base64 } }));
  };
}

export const script = (laps) => laps.map(({ messages }) => `${messages.join("\n")}\n\n`).join("");

function program(name, ...args) {
  return (laps) => run(native(name), args, script(laps)).trimEnd().split("\n").map((line) => line.split(" ").map(Number));
}

/** Each gives every lap's seconds, and the bytes of its replies. */
export const shells = {
  Rust: program("play-script", "load"),
  "Rust, JIT at once": program("play-script", "load_strictly"),
  C: program("play-c"),
  "`serve`": program("play-script", native("turnwright")),
  async wasm(laps) {
    const handle = await wasmSession(laps.flatMap((lap) => lap.messages).filter(isCompile).length);
    return laps.map(({ messages }) => {
      const start = performance.now();
      const bytes = messages.reduce((sum, message) => sum + Buffer.byteLength(handle(message)), 0);
      return [(performance.now() - start) / 1000, bytes];
    });
  },
};

/** Plays a scenario once, to learn its messages and that none is refused. Those between its laps make laps with no job. */
export async function record(scenario, input) {
  const [handle, laps] = [await wasmSession(0), [{ messages: [] }]];
  const send = (method, params) => {
    const message = JSON.stringify({ method, params });
    laps.at(-1).messages.push(message);
    const { result, error } = JSON.parse(handle(message));
    assert.equal(error, undefined, method);
    return result;
  };
  const lap = (job, count, work) => {
    laps.push({ job, count, messages: [] });
    const results = Array.from({ length: count }, (_, index) => work(index));
    laps.push({ messages: [] });
    return results;
  };
  scenario({ send, lap }, input);
  return laps.filter(({ messages }) => messages.length);
}
