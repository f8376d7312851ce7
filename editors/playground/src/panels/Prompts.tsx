// Every open offer and question, in one summary.

import { computed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { protocol } from "turnwright";
import { pieceOf, prompts } from "../game/board";
import { running, send } from "../game/session";
import { isCell } from "../map/grid";
import { counted } from "../words";

const MOST_BUTTONS = 8;

function answer({ id }: protocol.Prompt, value: unknown): void {
  send((view) => view.call("answer", { prompt: id, value }));
}

/** The options of the first question that can be pointed at on the map. */
export const targets = computed(() => {
  const prompt = prompts.value[0];
  if (prompt?.type !== "choose" || prompt.data.up_to) return [];
  return prompt.data.options.map((option, index) => {
    // Tokens and items are both numbers, but only a token has the token's name.
    const piece = typeof option === "number" ? pieceOf(option) : undefined;
    const cells = isCell(option) ? [option] : piece && piece.name === prompt.labels[index] ? piece.cells : [];
    return { cells, choose: () => answer(prompt, index) };
  });
});

export function Prompts() {
  const open = prompts.value;
  const others = (running.value?.world.call("prompts").length ?? 0) - open.length;
  const summary = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (document.activeElement?.closest(".cm-editor")) return;
    summary.current?.querySelector<HTMLElement>("input, select, button")?.focus();
    return () => {
      if (summary.current?.contains(document.activeElement) ?? true)
        document.querySelector<SVGElement>(".board")?.focus();
    };
  }, [open[0]?.id]);
  if (open.length + others === 0) return null;
  return (
    <section class="prompts" aria-label="Offers and questions" ref={summary}>
      {open.map((prompt) => (
        <div class="prompt" key={prompt.id} role="group" aria-label={prompt.text}>
          <p>
            <small>{pieceOf(prompt.to)?.name ?? "The GM"}</small>
            {prompt.text}
          </p>
          <Replies prompt={prompt} />
        </div>
      ))}
      {others > 0 && (
        <p class="faint">Waiting for {counted(others, "answer")} from others. Switch the view to give theirs.</p>
      )}
    </section>
  );
}

function Replies({ prompt }: { prompt: protocol.Prompt }) {
  const reply = (label: string, value: unknown) => (
    <button type="button" class={value === true ? "primary" : ""} onClick={() => answer(prompt, value)}>
      {label}
    </button>
  );
  const form = (read: (values: number[]) => unknown, ...fields: preact.ComponentChildren[]) => (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        answer(prompt, read(new FormData(event.currentTarget).getAll("value").map(Number)));
      }}
    >
      {fields}
      <button>Answer</button>
    </form>
  );
  const only = (values: number[]) => values[0];
  const number = (min?: number, max?: number) => (
    <input name="value" type="number" aria-label="Number" required min={min} max={max} defaultValue={min} />
  );

  switch (prompt.type) {
    case "offer":
      return <div>{[reply("Accept", true), reply("Decline", false)]}</div>;
    case "confirm":
      return <div>{[reply("Yes", true), reply("No", false)]}</div>;
    case "number":
      return form(only, number(prompt.data.least, prompt.data.most));
    case "roll":
      return form(only, reply(`Roll ${prompt.data}`, true), reply("Decline", false), number());
    case "choose": {
      const { labels, data } = prompt;
      const box = (label: string, index: number) => (
        <label>
          <input type="checkbox" name="value" value={index} /> {label}
        </label>
      );
      if (data.up_to) return form((values) => values, labels.map(box), <small>Up to {data.up_to}</small>);
      if (labels.length <= MOST_BUTTONS) return <div>{labels.map(reply)}</div>;
      const options = labels.map((label, index) => <option value={index}>{label}</option>);
      return form(
        only,
        <select name="value" aria-label="Options">
          {options}
        </select>,
      );
    }
  }
}
