// What has happened. A line opens to why it did, and to why other rules did not fire.

import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { protocol } from "turnwright";
import { ask, FILE } from "../editor/compiler";
import { draft, reveal } from "../editor/view";
import { causesOf, type Line } from "../game/log";
import { logs, running, viewer } from "../game/session";
import { opening } from "../game/work";
import { complain } from "../notice";

/** Bookkeeping, which is listed only when asked for. */
const QUIET = [
  "step",
  "token_added",
  "turn_end",
  "round_end",
  "combat_start",
  "area_enter",
  "area_leave",
  "stat_change",
];

const showsAll = signal(false);
const opened = signal<number>();
opening.subscribe(() => (opened.value = undefined));

function matters({ kind, text, activation, skips }: Line): boolean {
  const isUnlabelled = activation && text.includes(activation);
  if (isUnlabelled) return running.value?.source.includes(activation) ?? false;
  return !QUIET.includes(kind) || skips.some((skip) => skip.location.file === FILE);
}

export function Log() {
  const lines = logs.value[viewer.value] ?? [];
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => list.current?.scrollTo(0, list.current.scrollHeight), [lines]);
  return (
    <section class="pane log" aria-label="Log">
      <div class="bar">
        <h2>Log</h2>
        <span class="faint">Open a line to see why</span>
        <span class="spacer" />
        <button aria-pressed={showsAll.value} onClick={() => (showsAll.value = !showsAll.value)}>
          All
        </button>
      </div>
      <div class="body" role="log" ref={list}>
        {(showsAll.value ? lines : lines.filter(matters)).map((line) => (
          <div key={line.number} class="line" data-kind={line.kind} style={{ "--depth": Math.min(line.depth, 8) }}>
            <button
              aria-expanded={opened.value === line.number}
              onClick={() => (opened.value = opened.value === line.number ? undefined : line.number)}
            >
              {line.headline}
            </button>
            {opened.value === line.number && <Reasons line={line} lines={lines} />}
          </div>
        ))}
      </div>
    </section>
  );
}

function Reasons({ line, lines }: { line: Line; lines: Line[] }) {
  const causes = causesOf(lines, line);
  const rule = ({ activation }: Line) =>
    activation && (
      <button class="link" onClick={() => void placeOf(activation, lines).then(reveal).catch(complain)}>
        Go to the rule
      </button>
    );
  return (
    <div class="reasons">
      {line.text !== line.headline && <p class="faint">{line.text}</p>}
      {rule(line)}
      <h3>Why</h3>
      {causes.length === 0 && <p>It came straight from a command.</p>}
      {causes.map((cause) => (
        <p>
          ← {cause.headline} {rule(cause)}
        </p>
      ))}
      {line.skips.length > 0 && <h3>Why not</h3>}
      {line.skips.map(({ text, location }) => (
        <p>
          {text}{" "}
          <button class="link" onClick={() => void reveal(location).catch(complain)}>
            {location.file.split("/").at(-1)}:{location.line}
          </button>
        </p>
      ))}
    </div>
  );
}

/** A firing has no place, so this finds the declaration that it is named after, or a clause that once stopped it. */
async function placeOf(activation: string, lines: Line[]): Promise<protocol.Location | { file: string; from: number }> {
  const [source, name] = [draft.value, activation.split(/[.#]/)[0]];
  const styled = await ask(source, "styles", { file: FILE });
  const declared = styled.find((it) => it.is_declaration && source.slice(it.from, it.to) === name);
  if (declared) return { file: FILE, from: declared.from };
  const skip = lines.flatMap((line) => line.skips).find((it) => it.activation === activation);
  if (!skip) throw new Error(`The rule is \`${activation}\`, in the standard library.`);
  return skip.location;
}
