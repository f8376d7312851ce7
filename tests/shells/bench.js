// Times a fight, and each dispatch workload that is named, through every shell. See `docs/performance.md`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { Compiler, Runtime } from "turnwright/compiler";
import { Mailbox } from "../../runtime/wasm/dist/mailbox.js";

const PASSES = 5;
const FIGHTS = 200;

const native = (name) => `target/release/${name}`;
const run = (program, args, input) => execFileSync(program, args, { input, encoding: "utf8", maxBuffer: Infinity });
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const base64 = (bytes) => Buffer.from(bytes).toString("base64");

const compiler = await Compiler.start();
const module = new WebAssembly.Module(readFileSync("runtime/wasm/dist/runtime.wasm"));

/** Each plays a script, and gives its time and the bytes of all its replies. */
const shells = {
  rust: (script) => JSON.parse(run(native("play-script"), [], script)),
  c: (script) => JSON.parse(run(native("play-c"), [], script)),
  serve: (script) => JSON.parse(run(native("play-script"), [native("turnwright")], script)),
  async wasm(script) {
    const [runtime, lines] = [await Runtime.start(module), script.trimEnd().split("\n")];
    let [start, bytes] = [0, 0];
    for (const line of lines) {
      if (line) bytes += Buffer.byteLength(runtime.handle(line));
      else start = performance.now();
    }
    return { seconds: (performance.now() - start) / 1000, bytes };
  },
};

/** Microseconds for each of `count` things. The shells take turns, so that noise falls on all alike. */
async function time(setup, timed, count) {
  const script = [setup, timed].map((part) => part.map((it) => `${JSON.stringify(it)}\n`).join("")).join("\n");
  const [times, sizes] = [{}, new Set()];
  for (let pass = 0; pass < PASSES; pass++) {
    for (const [name, play] of Object.entries(shells)) {
      const { seconds, bytes } = await play(script);
      (times[name] ??= []).push((seconds * 1e6) / count);
      sizes.add(bytes);
    }
  }
  assert.equal(sizes.size, 1, "the shells' replies differ");
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [name, +median(all).toFixed(2)]));
}

/** Sends messages and keeps them, so that a script is known to play with no error. */
async function recorder() {
  const [runtime, messages] = [await Runtime.start(module), []];
  const send = (method, params) => {
    messages.push({ method, params });
    const { result, error } = JSON.parse(runtime.handle(JSON.stringify({ method, params })));
    assert.equal(error, undefined);
    return result;
  };
  return { send, take: () => messages.splice(0) };
}

/** Four against four, with shields that ask their bearers, until a side has fallen. */
async function fights() {
  const { send, take } = await recorder();
  const pack = compiler.build({ "game.rules": readFileSync("tests/fixtures/format-1/game.rules", "utf8") });
  send("load_pack", { base64: base64(pack) });
  const setup = take();
  for (let seed = 0; seed < FIGHTS; seed++) {
    send("new_world", { seed });
    let standing = [0, 1, 2, 3, 4, 5, 6, 7];
    for (const token of standing) send("add_token", { name: `Fighter ${token}`, items: ["shield"], values: { armour: 4 } });
    send("start_combat", { order: "fixed", seats: standing.map((token) => ({ token, initiative: -token })) });
    for (let source = 0; ; source = standing.find((it) => it > source) ?? standing[0]) {
      const target = standing.find((it) => it % 2 !== source % 2);
      if (target === undefined) break;
      send("set", { token: source, stat: "reaction", value: 1 });
      const { prompts } = send("raise", { event: "attack", fields: { source, target } });
      for (const { id } of prompts) send("answer", { prompt: id, value: true });
      if (send("get", { token: target, stat: "hp" }) === 0) {
        standing = standing.filter((it) => it !== target);
        send("unseat", target);
      }
      send("end_turn");
    }
    send("drop_world");
  }
  const timed = take();
  return { workload: "fight", messages: timed.length / FIGHTS, ...(await time(setup, timed, FIGHTS)) };
}

/** A `set` and a `reactions` for each event, as `dispatch-bench` does through the Rust API. */
async function dispatch(path) {
  const { send, take } = await recorder();
  const text = readFileSync(path, "utf8");
  const { tokens, events } = JSON.parse(text);
  const pack = compiler.build({ "workload.rules": run(native("dispatch-bench"), [path, "--print-rules"]) });
  const status = (id) => ["concealed", "disengage", "provoke_immune", "intangible"][id] ?? `status_${id}`;
  send("load_pack", { base64: base64(pack) });
  send("new_world", { seed: 0 });
  for (const { q, r, team, max_hp, hp, heat, size, reaction, statuses, items } of tokens) {
    const values = { at: [q, r], side: `team_${team}`, max_hp, hp, heat, size, reaction: +reaction };
    for (const id of statuses) values[status(id)] = true;
    send("add_token", { values, items: items.map((item) => `item_${item}`) });
  }
  const [setup, held] = [take(), tokens.map((token) => new Set(token.statuses))];
  let matches = 0;
  for (const { mutation, trigger, source, targets, amount, tags } of events) {
    const { kind, token, args } = mutation;
    const toggle = (id) => [status(id), !held[token].delete(id) && Boolean(held[token].add(id))];
    const [stat, value] = kind === "move" ? ["at", args] : kind === "status" ? toggle(args[0]) : [kind, args[0]];
    send("set", { token, stat, value });
    const fields = { source, targets, amount, tags: tags.map((tag) => `tag_${tag}`) };
    matches += send("reactions", { event: `trigger_${trigger}`, fields, phase: "on" }).length;
  }

  const api = (engine) => JSON.parse(run(native("dispatch-bench"), [path, "--engine", engine]));
  const [jit, interpreter] = [api("jit"), api("interpreter")];
  const example = readFileSync("target/wasm32-unknown-unknown/wasm/examples/dispatch.wasm");
  const inside = await Mailbox.open(example, () => String(performance.now()));
  const passes = Array.from({ length: PASSES }, () => JSON.parse(inside.exchange(`[[${pack}], ${text}]`)));
  assert.deepEqual([matches, ...passes[0].slice(0, 2)], [jit.matches, jit.matches, jit.checksum]);
  const micro = (nanoseconds) => +(nanoseconds / 1000).toFixed(2);
  return {
    workload: path,
    ...(await time(setup, take(), events.length)),
    "api, jit": micro(jit.ns_per_event),
    "api, interpreter": micro(interpreter.ns_per_event),
    "api, wasm": micro(median(passes.map((pass) => pass[2]))),
  };
}

console.log("Microseconds for a fight, or for an event:");
console.log(JSON.stringify(await fights()));
for (const path of process.argv.slice(2)) console.log(JSON.stringify(await dispatch(path)));
