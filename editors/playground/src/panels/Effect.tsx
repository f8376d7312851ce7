// A running effect: its chip, and the form that edits or ends it.

import { signal } from "@preact/signals";
import type { protocol } from "turnwright";
import { dormancy, pieceOf, timeline } from "../game/board";
import { send } from "../game/session";
import { Dialog } from "./Dialog";

/** The effect whose form is open. */
export const edited = signal<number>();

export function EffectChip({ effect }: { effect: protocol.EffectView }) {
  return (
    <button class={`chip ${effect.positivity}`} title={effect.description} onClick={() => (edited.value = effect.id)}>
      {effect.name}
    </button>
  );
}

export function EffectForm() {
  const effect = timeline.value.effects.find((it) => it.id === edited.value);
  if (!effect) return null;
  const close = () => (edited.value = undefined);
  const apply = (data: FormData) => {
    const { rounds, ...details } = Object.fromEntries(data) as { rounds?: string } & protocol.Details;
    // The engine counts rounds from the effect's start.
    const elapsed = timeline.value.round - effect.started;
    const duration = rounds && Number(rounds) !== effect.rounds_left ? { rounds: elapsed + Number(rounds) } : undefined;
    send((view) => view.call("edit_effect", [effect.id, { details, duration }]));
  };
  const end = () => {
    close();
    send((view) => view.call("end_effect", effect.id));
  };
  return (
    <Dialog label={effect.name} class="effect" onClose={close} onSubmit={apply}>
      <h2>{[effect.name, pieceOf(effect.bearer)?.name].filter(Boolean).join(" on ")}</h2>
      <p class="faint">{effect.description}</p>
      {effect.dormant && <p>It is dormant ({dormancy(effect.dormant)}).</p>}
      <label>
        Name <input name="name" required defaultValue={effect.name} />
      </label>
      <label>
        Rounds left{" "}
        <input
          name="rounds"
          type="number"
          min={0}
          placeholder="As its rule says"
          defaultValue={effect.rounds_left ?? ""}
        />
      </label>
      <label>
        Positivity
        <select name="positivity">
          {["positive", "neutral", "negative"].map((positivity) => (
            <option selected={positivity === effect.positivity}>{positivity}</option>
          ))}
        </select>
      </label>
      <label>
        Colour <input name="colour" type="color" defaultValue={effect.colour} />
      </label>
      <div class="buttons">
        <button type="button" class="danger" onClick={end}>
          End it
        </button>
        <button class="primary">Apply</button>
      </div>
    </Dialog>
  );
}
