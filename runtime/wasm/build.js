// Builds the two WebAssembly modules into `dist`, and turns their JSON Schemas into `ts/generated`.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { compile } from "json-schema-to-typescript";

const MODULES = { turnwright_wasm: "runtime", turnwright_compiler_wasm: "compiler" };
const SCHEMAS = { protocol: "../../docs/protocol.schema.json", editor: "../../compiler/wasm/schema.json" };

const cargo = "build --locked --profile wasm --target wasm32-unknown-unknown --message-format json-render-diagnostics";
const packages = Object.keys(MODULES).flatMap((name) => ["-p", name.replaceAll("_", "-")]);
const built = execFileSync("cargo", [...cargo.split(" "), ...packages], { stdio: ["ignore", "pipe", "inherit"] });

mkdirSync("dist", { recursive: true });
for (const { target, filenames } of String(built).trim().split("\n").map((line) => JSON.parse(line))) {
  if (!MODULES[target?.name]) continue;
  const path = `dist/${MODULES[target.name]}.wasm`;
  copyFileSync(filenames[0], path);
  console.log(`${path}: ${statSync(path).size} bytes, ${gzipSync(readFileSync(path), { level: 9 }).length} gzipped`);
}

// npm packs no links. The notices are those of the standard packs, which the compiler's module holds.
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(`../../${name}`, name);
for (const pack of ["lancer", "srd5e"]) copyFileSync(`../../stdlib/${pack}/NOTICE.md`, `NOTICE-${pack}.md`);

mkdirSync("ts/generated", { recursive: true });
for (const [name, path] of Object.entries(SCHEMAS)) {
  const schema = JSON.parse(readFileSync(path, "utf8"), plainer);
  // Only what the root refers to is sure to be written.
  schema.anyOf &&= Object.keys(schema.$defs).map((name) => ({ $ref: `#/$defs/${name}` }));
  writeFileSync(`ts/generated/${name}.ts`, await compile(schema, name, { additionalProperties: false }));
}

/** Restates what the generator would misread. */
function plainer(_key, schema) {
  // It copies a type whose reference has a description.
  if (schema?.$ref && !schema.properties) return { allOf: [{ $ref: schema.$ref }], description: schema.description };
  // It takes "any value" for "any object".
  if (typeof schema?.description === "string" && Object.keys(schema).length === 1) return { ...schema, tsType: "unknown" };
  // It knows only the older way to write a tuple.
  if (schema?.prefixItems) return { ...schema, items: schema.prefixItems };
  if (schema?.type === "object" && !schema.properties && !schema.oneOf) return { additionalProperties: true, ...schema };
  return schema;
}
