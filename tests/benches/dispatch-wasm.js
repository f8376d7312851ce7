// Runs `dispatch-bench`'s loop as WebAssembly, and prints the same line of JSON. `dispatch.py --wasm` calls it.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { Compiler } from "turnwright/compiler";
import { Mailbox } from "../../runtime/wasm/dist/mailbox.js";

const [bench, workload] = process.argv.slice(2);
const example = new URL("../../target/wasm32-unknown-unknown/wasm/examples/dispatch.wasm", import.meta.url);

const rules = execFileSync(bench, [workload, "--print-rules"], { encoding: "utf8", maxBuffer: Infinity });
const pack = (await Compiler.start()).build({ "workload.rules": rules });
const mailbox = await Mailbox.open(readFileSync(example), () => String(performance.now()));
console.log(mailbox.exchange(`[[${pack}], ${readFileSync(workload, "utf8")}]`));
