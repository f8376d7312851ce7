// What has happened. A line opens to why it did, and to why other rules did not fire.

import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { protocol } from "turnwright";
import { FILE } from "../editor/compiler";
import { reveal } from "../editor/view";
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

function declarationOf(activation?: string): protocol.Declared | undefined {
  if (!activation) return undefined;
  return running.value?.declarations.find((it) => it.kind === "activation" && it.name === activation);
}

function matters({ kind, activation, skips }: Line): boolean {
  const rule = declarationOf(activation);
  // A standard rule with no label is bookkeeping too.
  if (rule) return rule.label !== rule.name || rule.location?.file === FILE;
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
  const rule = ({ activation }: Line) => {
    const location = declarationOf(activation)?.location;
    return location && <Jump location={location} label="Go to the rule" />;
  };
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
          {text} <Jump location={location} label={`${location.file.split("/").at(-1)}:${location.line}`} />
        </p>
      ))}
    </div>
  );
}

function Jump({ location, label }: { location: protocol.Location; label: string }) {
  return (
    <button class="link" onClick={() => void reveal(location).catch(complain)}>
      {label}
    </button>
  );
}
