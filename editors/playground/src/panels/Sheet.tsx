// The selected token: its numbers, how each was reached, and what it can do.

import { computed, signal } from "@preact/signals";
import type { protocol } from "turnwright";
import { dormancy, ifKnown, picked, pieces, selected, timeline } from "../game/board";
import { running, table, variantsOf } from "../game/session";
import { shown, spaced } from "../words";
import { Actions } from "./Actions";
import { EffectChip } from "./Effect";

/** Shown without asking, where a game has them. Any other stat is shown while something modifies it. */
const HEADLINES = ["hp", "heat", "structure", "speed", "evasion", "armor", "ac", "speed.walk"];

const SIGNS: Record<protocol.Operation, string> = {
  set: "set to ",
  add: "+",
  add_dice: "+",
  percent: "+% ",
  multiply: "×% ",
  floor: "at least ",
  cap: "at most ",
};

const showsAll = signal(false);
const explained = signal<string>();

const sheet = computed(() => {
  const [view, token] = [table.value?.view, selected.value?.id];
  if (!view || token === undefined) return { stats: [], conditions: [] };
  const { values } = view.call("sheet", { token });
  const columns = running.value?.declarations.filter(
    (it) => ["stat", "pool"].includes(it.kind) && !it.name.endsWith(".max") && it.name in values,
  );
  // A player reads another's public stat, but not how it was reached.
  const bare = (stat: string) => ({ token, stat, base: values[stat], contributions: [], value: values[stat] });
  const stats = (columns ?? []).map(({ name }) => ({
    name,
    most: values[`${name}.max`],
    breakdown: ifKnown(() => view.call("breakdown", { token, stat: name })) ?? bare(name),
  }));
  const rank = (name: string) => HEADLINES.concat(name).indexOf(name);
  return {
    stats: stats.sort((a, b) => rank(a.name) - rank(b.name)),
    conditions: variantsOf("Condition").filter((it) => values[it.name] === true),
  };
});

function isChanged({ value, base }: protocol.Breakdown): boolean {
  return shown(value) !== shown(base);
}

export function Sheet() {
  const piece = selected.value;
  if (!piece) return <section class="pane sheet" aria-label="Token" />;
  const effects = timeline.value.effects.filter((effect) => effect.bearer === piece.id);
  const conditions = sheet.value.conditions.filter(({ label }) => !effects.some((effect) => effect.name === label));
  const stats = sheet.value.stats.filter(
    (it) => showsAll.value || HEADLINES.includes(it.name) || isChanged(it.breakdown),
  );
  return (
    <section class="pane sheet" aria-label="Token">
      <div class="bar">
        <span class="dot" style={{ background: piece.colour }} />
        <select
          aria-label="Selected token"
          value={piece.id}
          onChange={(event) => (picked.value = Number(event.currentTarget.value))}
        >
          {pieces.value.map(({ id, name }) => (
            <option value={id}>{name}</option>
          ))}
        </select>
        <span class="spacer" />
        <button aria-pressed={showsAll.value} onClick={() => (showsAll.value = !showsAll.value)}>
          All stats
        </button>
      </div>
      <div class="body">
        <div class="stats">
          {stats.map((stat) => (
            <Stat key={stat.name} {...stat} />
          ))}
        </div>
        <div class="chips">
          {effects.map((effect) => (
            <EffectChip key={effect.id} effect={effect} />
          ))}
          {conditions.map(({ label }) => (
            <span class="chip">{label}</span>
          ))}
        </div>
        <Actions />
      </div>
    </section>
  );
}

function Stat({ name, most, breakdown }: { name: string; most: unknown; breakdown: protocol.Breakdown }) {
  const [show, hide] = [() => (explained.value = name), () => (explained.value = undefined)];
  return (
    <div
      class={isChanged(breakdown) ? "stat changed" : "stat"}
      tabindex={0}
      onPointerEnter={show}
      onPointerLeave={hide}
      onFocus={show}
      onBlur={hide}
    >
      <small>{spaced(name)}</small>
      <b>{shown(breakdown.value)}</b>
      {most !== undefined && <span class="faint"> / {shown(most)}</span>}
      {explained.value === name && (
        <div class="breakdown" role="tooltip">
          <span>Base</span>
          <data>{shown(breakdown.base)}</data>
          {breakdown.contributions.map(({ label, operation, amount, dormant }) => (
            <>
              <span>{dormant ? `${label} (${dormancy(dormant)})` : label}</span>
              <data class={dormant ? "dormant" : ""}>
                {(SIGNS[operation] + shown(amount)).replace("+-", "−").replace(/% (.*)/, "$1%")}
              </data>
            </>
          ))}
          <span>{spaced(name)}</span>
          <data>{shown(breakdown.value)}</data>
        </div>
      )}
    </div>
  );
}
