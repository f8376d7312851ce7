// The highlighting and the snippets. `turnwright` must be on the path.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, copyFileSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const json = (name) => JSON.parse(readFileSync(new URL(`../${name}`, import.meta.url), "utf8"));

await oniguruma.loadWASM(readFileSync(new URL(import.meta.resolve("vscode-oniguruma/release/onig.wasm"))));
const registry = new textmate.Registry({ onigLib: oniguruma, loadGrammar: () => json("rules.tmLanguage.json") });
const grammar = await registry.loadGrammar("source.turnwright");

/** Each line, with a piece of it and the start of that piece's scope. */
const SCOPES = [
  ['item shield "Shield" {', "item", "keyword"],
  ['item shield "Shield" {', "shield", "entity.name.type"],
  ["/// Half gone.", "Half", "comment.line.documentation"],
  ["  costs reaction", "costs", "keyword"],
  ["  costs = 2", "costs", "source"],
  ["  floor(x)", "floor", "entity.name.function"],
  ["  event.to = 1", "to", "source"],
  ["  add 2 to ac", "to", "keyword"],
  ["  do { say 4d6kh3 }", "say", "keyword"],
  ["  do { say 4d6kh3 }", "kh3", "constant.numeric"],
  ['  link "https://example.com"', "example", "string"],
  ['  say "{f(1)} left"', "1", "constant.numeric"],
  ['  say "{f(1)} left"', "left", "string"],
  ['  say "\\{plain"', "plain", "string"],
  ["  lasts until end of bearer's next turn", "turn", "source"],
];

test("words are coloured by their place", () => {
  for (const [line, piece, scope] of SCOPES) {
    const token = grammar.tokenizeLine(line, textmate.INITIAL).tokens.find((it) => it.endIndex > line.indexOf(piece));
    assert.ok(token.scopes.at(-1).startsWith(scope), `${piece} in ${line} is ${token.scopes.at(-1)}`);
  }
});

test("unclosed text ends with its line", () => {
  assert.equal(grammar.tokenizeLine('say "a {b', textmate.INITIAL).ruleStack.depth, 1);
});

test("every snippet checks in a new pack, as it is inserted", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "turnwright-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "game.rules");
  copyFileSync(new URL("../../../compiler/cli/template/game.rules", import.meta.url), file);
  for (const { prefix, body } of Object.values(json("snippets.json"))) {
    const text = body.join("\n").replaceAll(/\$\{\d[:|]([^,}]*)[^}]*\}|\$\d/g, "$1");
    appendFileSync(file, text.startsWith("activation") ? `item with_${prefix} {\n${text}\n}\n` : `${text}\n`);
  }
  const { status, stdout, stderr, error } = spawnSync("turnwright", ["check", file], { encoding: "utf8" });
  assert.equal(status, 0, error ?? stdout + stderr);
});
