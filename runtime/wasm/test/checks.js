// What must hold of the installed package. The same file runs under Node and in a browser.

import { Runtime, TurnwrightError } from "turnwright";
import { Compiler } from "turnwright/compiler";

function equal(found, wanted) {
  const [a, b] = [found, wanted].map((it) => JSON.stringify(it));
  if (a !== b) throw new Error(`expected ${b}, and found ${a}`);
}

function refused(kind, words, act) {
  try {
    act();
  } catch (error) {
    if (error instanceof TurnwrightError && error.kind === kind && error.message.includes(words)) return error;
    throw new Error(`expected ${kind} with "${words}", and found ${error.kind}: ${error.message}`, { cause: error });
  }
  throw new Error(`expected ${kind}, and it was not refused`);
}

async function duel({ pack }, host) {
  const world = (await Runtime.start()).load(new Uint8Array(pack)).newWorld(2n ** 64n - 1n, host);
  world.call("start_log");
  world.call("add_token", { name: "Åsh 🜂", values: { side: "raiders" } });
  world.call("add_token", { name: "Birch", owner: "bo", items: ["shield"] });
  return world;
}

const attack = (world, source = 0) => world.call("raise", { event: "attack", fields: { source, target: 1 - source } });

/** Plays until a token falls, with dice, prompts, effects, host calls and an undo. */
export async function fight(given) {
  let looks = 0;
  const world = await duel(given, { can_see: () => ++looks % 5 !== 0 });
  world.call("start_combat", { order: "fixed", seats: [0, 1].map((token) => ({ token, initiative: 9 - token })) });
  for (let turn = 0; [0, 1].every((token) => world.call("get", { token, stat: "hp" }) > 0); turn++) {
    for (const { id } of attack(world, turn % 2).prompts) world.as("bo").call("answer", { prompt: id, value: true });
    if (turn === 3) world.call("undo");
    world.call("end_turn");
  }
  return { log: world.call("log"), hash: world.call("state_hash") };
}

export const checks = {
  async "a native log replays to its hash"({ oldPack, oldLog }) {
    const world = (await Runtime.start()).load(new Uint8Array(oldPack).buffer).replay(oldLog);
    equal(world.call("state_hash"), JSON.parse(oldLog).state_hash);
  },

  async "both compilers' packs play alike"(given) {
    const pack = [...(await Compiler.start()).build({ "game.rules": given.source })];
    equal((await fight({ pack })).hash, (await fight(given)).hash);
  },

  async "bad messages are refused, and change nothing"(given) {
    const world = await duel(given);
    const hash = world.call("state_hash");
    refused("unknown_method", "`rase`", () => world.call("rase"));
    refused("unknown_name", "`helth`", () => world.call("get", { token: 0, stat: "helth" }));
    refused("malformed", "whole", () => world.call("set", { token: 0, stat: "hp", value: 1.5 }));
    refused("malformed", "not JSON", () => world.call("set", { token: 0, stat: "hp", value: 1n }));
    refused("not_permitted", "GM", () => world.as("bo").call("undo"));
    refused("malformed", "player", () => world.as(undefined));
    refused("refused", "epoch", () => world.call("advance", 1, { epoch: 9 }));
    equal(world.call("state_hash"), hash);
    world.drop();
    refused("unknown_id", "world 0", () => world.call("tokens"));
    const runtime = await Runtime.start();
    refused("bad_pack", "truncated", () => runtime.load(new Uint8Array(given.pack.slice(0, 99))));
  },

  async "a host function that misbehaves refuses its command, and no more"(given) {
    let look;
    const world = await duel(given, { can_see: () => look() });
    const hash = world.call("state_hash");
    const ways = {
      "no map": () => { throw new Error("no map"); },
      promise: async () => true,
      "call back": () => world.call("tokens"),
      can_see: () => "yes",
    };
    for (const [words, way] of Object.entries(ways)) {
      look = way;
      refused("refused", words, () => attack(world));
      equal(world.call("state_hash"), hash);
    }
    look = () => true;
    equal(attack(world).prompts[0].text, "Raise the shield against Åsh 🜂?");
  },

  async "runaway rules meet the engine's limits before the stack's"() {
    const pack = (await Compiler.start()).build({
      "deep.rules": `
        fn down(n: Int) -> Int { if n < 0 { 0 } else { down(n + 1) + 1 } }
        event recurse() { say "{down(0)}" }
        event echo(n: Int) { echo(n + 1) }
        event ping()
        event pong(n: Int) { ping()
          pong(n + 1) }
        activation { on ping by anyone
          do { say "ping" } }`,
    });
    const world = (await Runtime.start()).load(pack).newWorld(0);
    world.call("add_token", {});
    for (const [event, fields] of [["recurse", {}], ["echo", { n: 0 }], ["pong", { n: 0 }]]) {
      equal(refused("refused", "", () => world.call("raise", { event, fields })).detail.type, "fault");
    }
  },

  async "text nested to any depth gets diagnostics, and no crash"() {
    const compiler = await Compiler.start();
    const shapes = [["(", ")"], ["[", "]"], ["if true { ", " } else { 1 }"], ["- ", ""], ["1 + ", ""], ["max(1, ", ")"]];
    for (const [open, close] of shapes) {
      for (const depth of [30, 45, 60, 95, 125, 190, 250, 490, 990, 5000]) {
        compiler.update({ "deep.rules": `fn f() -> Int { ${open.repeat(depth)}1${close.repeat(depth)} }` });
        const { base64, diagnostics } = compiler.call("build");
        equal(base64 === null, diagnostics.some((it) => it.is_error));
      }
    }
  },

  async "offsets are those of JavaScript's strings"() {
    const [compiler, file] = [await Compiler.start(), "é.rules"];
    const start = "\uFEFF// 🜂 é \uD83D\r\n/// How far.\r\nstat pace = 25\r\n";
    let text = `${start}test "Å🜂" { expect token().pase == 25 }`;
    const at = ({ from, to }) => text.slice(from, to);
    compiler.update({ [file]: text });
    const [diagnostic] = compiler.call("check");
    equal([diagnostic.code, at(diagnostic.labels[0]), diagnostic.fix], ["E0203", "pase", "pace"]);
    equal(compiler.call("explain", { code: diagnostic.code }).length > 0, true);
    equal(refused("compile", "é.rules:4:28: E0203", () => compiler.build()).detail, [diagnostic]);
    refused("refused", "errors", () => compiler.call("run_tests", { file }));
    const completions = compiler.call("completions", { file, offset: text.indexOf("pase") + 2 });
    equal([at(completions).slice(0, 2), completions.items.some((it) => it.label === "pace")], ["pa", true]);

    text = text.replace("pase == 25", "pace == max(26, 1)");
    compiler.update({ [file]: text });
    const offset = text.lastIndexOf("pace");
    const hover = compiler.call("hover", { file, offset });
    equal([hover.from, hover.prose.includes("How far.")], [offset, true]);
    equal(compiler.call("definition", { file, offset }).from, text.indexOf("pace"));
    equal(compiler.call("signature_help", { file, offset: text.indexOf("26") }).name, "max");
    equal(compiler.call("styles", { file }).filter((it) => it.kind === "stat").map(at), ["pace", "pace"]);
    const [{ test, failure }] = compiler.call("run_tests", { file });
    equal([test, at(failure.location).includes("pace == max")], [compiler.call("tests", { file })[0], true]);
    for (let offset = 0; offset < text.length + 2; offset++) compiler.call("hover", { file, offset });
    refused("refused", "no file", () => compiler.call("hints", { file: "other.rules" }));
  },

  async "a file is formatted only once it parses"() {
    const compiler = await Compiler.start();
    compiler.update({ "sound.rules": "stat   pace=25", "broken.rules": "stat = (" });
    equal(["sound.rules", "broken.rules"].map((file) => compiler.call("format", { file })), ["stat pace = 25\n", null]);
  },

  async "a trap ends its own runtime, clearly"() {
    // A module whose `handle` is one `unreachable`, and whose other exports do nothing.
    const section = (id, ...bytes) => [id, bytes.length, ...bytes];
    const named = (name, kind, index) => [name.length, ...new TextEncoder().encode(name), kind, index];
    const functions = ["start", "handle", "resize", "length"].flatMap((name, index) => named(name, 0, index));
    const runtime = await Runtime.start(
      new Uint8Array([
        ...[0, 97, 115, 109, 1, 0, 0, 0],
        ...section(1, 1, 96, 0, 0),
        ...section(3, 4, 0, 0, 0, 0),
        ...section(5, 1, 0, 1),
        ...section(7, 5, ...functions, ...named("memory", 2, 0)),
        ...section(10, 4, 2, 0, 11, 3, 0, 0, 11, 2, 0, 11, 2, 0, 11),
      ]),
    );
    const crash = refused("crashed", "unreachable", () => runtime.handle("{}"));
    equal(refused("crashed", "", () => runtime.handle("{}")) === crash, true);
  },
};
