// Turns outputs into the lines of the log, each with its cause and with what nearly happened.

import type { protocol } from "turnwright";
import { FILE } from "../editor/compiler";
import { spaced } from "../words";

const MOST_LINES = 300;
const MOST_SKIPS = 12;

export interface Line {
  number: number;
  depth: number;
  /** The type of its output, or for an event, the event's name. */
  kind: string;
  headline: string;
  text: string;
  /** The activation that fired. */
  activation?: string;
  skips: { text: string; activation: string; location: protocol.Location }[];
}

export function extended(log: Line[], outputs: protocol.Output[]): Line[] {
  let lines = structuredClone(log);
  for (const output of outputs) {
    if (output.type === "retracted") lines = lines.filter((line) => line.number < output.data.from);
    if (output.type === "skipped") noteSkip(lines, output, output.data);
    else if (output.text) lines.push(lineOf(output, output.text));
  }
  return lines.slice(-MOST_LINES);
}

function lineOf(output: protocol.Output, text: string): Line {
  const { number, depth } = output;
  const kind = output.type === "raised" || output.type === "amended" ? output.data.event : output.type;
  const activation = output.type === "fired" ? output.data.activation : undefined;
  return { number, depth, kind, text, activation, headline: headlineOf(output, kind, text), skips: [] };
}

/** An event is told with all its fields, which can wait until its line is opened. */
function headlineOf(output: protocol.Output, kind: string, text: string): string {
  if (output.type === "amended") return `The ${spaced(kind)} is changed`;
  if (output.type !== "raised") return text;
  if (!text.startsWith(`${kind}(`)) return text.replace(/ \(\w+: .*\)\.$/s, ".");
  const parties = [...text.matchAll(/[( ](?:source|targets?): \[?([^,\])]+)/g)].slice(0, 2).map((match) => match[1]);
  return [spaced(kind), parties.join(" → ")].filter(Boolean).join(": ");
}

function noteSkip(
  lines: Line[],
  { depth, text }: protocol.Output,
  { filter, location, reaction }: protocol.Skip,
): void {
  const event = lines.findLast((line) => line.depth < depth);
  const isOwn = location.file === FILE;
  // A standard rule is left out if it listens to someone else, or is bookkeeping, which has no label.
  if (!event || !text || (!isOwn && (filter === "role" || text.includes(reaction.activation)))) return;
  const skip = {
    text: text.replace(` at ${location.file}:${location.line}`, ""),
    activation: reaction.activation,
    location,
  };
  event.skips = (isOwn ? [skip, ...event.skips] : [...event.skips, skip]).slice(0, MOST_SKIPS);
}

/** The lines that one lies inside, nearest first. */
export function causesOf(lines: Line[], line: Line): Line[] {
  const cause = lines.findLast((it) => it.number < line.number && it.depth < line.depth);
  return cause ? [cause, ...causesOf(lines, cause)] : [];
}
