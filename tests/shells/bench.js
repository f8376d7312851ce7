// Times each job on a small and a large game, through every shell, and prints the tables of `docs/performance.md`.
// It leaves the games and the scripts in `target/shells`, for a profiler.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { compiling, dispatch, game, skirmish } from "./scenarios.js";
import { native, record, run, script, shells } from "./shells.js";

/** How many tokens, and how many items besides the standard pack's. */
const SIZES = { small: 8, large: 1000 };
const FOLDER = "target/shells";
const STARTS = 5;

const turnwright = (args, input) => run(native("turnwright"), args, input);

/** The seconds of each job, by size and then by column. The best counts, as noise only ever adds. */
const jobs = {};
function note(job, size, column, seconds) {
  const row = ((jobs[job] ??= {})[size] ??= {});
  row[column] = Math.min(row[column] ?? Infinity, seconds);
}

async function time(size, laps, columns = Object.keys(shells)) {
  let expected;
  for (const column of columns) {
    const results = await shells[column](laps);
    const bytes = results.map((result) => result[1]);
    assert.deepEqual(bytes, (expected ??= bytes), `the replies of ${column} differ`);
    laps.forEach(({ job, count }, index) => job && note(job, size, column, results[index][0] / count));
  }
}

async function play(size, scenario, input) {
  const laps = await record(scenario, input);
  writeFileSync(`${FOLDER}/${size}.jsonl`, script(laps));
  await time(size, laps);
}

function build(name, source) {
  const [rules, pack] = ["rules", "twpack"].map((extension) => `${FOLDER}/${name}.${extension}`);
  writeFileSync(rules, source);
  turnwright(["build", rules, "--output", pack]);
  return { rules, pack, base64: readFileSync(pack, "base64") };
}

/** From starting the executable to its exit, after one result. */
function start(size, { rules, pack }) {
  const starts = [
    ["Start the CLI, and play a scene", "Rust", ["run", rules]],
    ["Start on a built pack, and make a world", "`serve`", ["serve", pack], '{"method":"new_world","params":{"seed":1}}'],
  ];
  for (const [job, column, args, input] of starts) {
    for (let round = 0; round < STARTS; round++) {
      const begun = performance.now();
      turnwright(args, input);
      note(job, size, column, (performance.now() - begun) / 1000);
    }
  }
}

function duration(seconds) {
  if (seconds === undefined) return "";
  const [scale, unit] = seconds < 1e-3 ? [1e6, "µs"] : [1e3, "ms"];
  return `${(seconds * scale).toLocaleString("en", { maximumSignificantDigits: 3 })} ${unit}`;
}

mkdirSync(FOLDER, { recursive: true });
for (const [size, count] of Object.entries(SIZES)) {
  const source = game(count);
  const built = build(size, source);
  start(size, built);
  // The C library has no compiler.
  await time(size, compiling(source), Object.keys(shells).filter((name) => name !== "C"));
  await play(size, skirmish, { ...built, tokens: count });
}
for (const path of process.argv.slice(2)) {
  const name = basename(path, ".json");
  const built = build(name, run(native("dispatch-bench"), [path, "--print-rules"]));
  await play(name, dispatch, { ...built, workload: JSON.parse(readFileSync(path, "utf8")) });
}

const columns = Object.keys(shells);
console.log(`| Job | Size | ${columns.join(" | ")} |\n|---|---|${"--:|".repeat(columns.length)}`);
for (const [job, sizes] of Object.entries(jobs)) {
  Object.entries(sizes).forEach(([size, row], index) => {
    console.log(`| ${index ? "" : job} | ${size} | ${columns.map((column) => duration(row[column])).join(" | ")} |`);
  });
}
