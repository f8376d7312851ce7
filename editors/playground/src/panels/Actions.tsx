// The selected token's actions. The engine asks for most arguments itself, and a form here for the rest.

import { computed, signal } from "@preact/signals";
import type { protocol } from "turnwright";
import { pieceOf, pieces, selected } from "../game/board";
import { send, table, variantsOf } from "../game/session";
import { isCell, type Cell } from "../map/grid";
import { shown, spaced } from "../words";

type Action = protocol.ActionView;

const actions = computed(
  () => (selected.value && table.value?.view.call("actions", { token: selected.value.id })) ?? [],
);

/** The action whose form is open, and the arguments so far. It lapses when the list is read again. */
const form = signal<{ action: Action; values: Record<string, unknown> }>();
const openForm = computed(() => (form.value && actions.value.includes(form.value.action) ? form.value : undefined));

function fill(name: string, value: unknown): void {
  if (form.value) form.value = { ...form.value, values: { ...form.value.values, [name]: value } };
}

/** What a click on the map does, while the form has a cell to fill in. If that is all it needs, the action is taken. */
export const wantsCell = computed(() => {
  const action = openForm.value?.action;
  const required = action?.parameters.filter((it) => it.is_required) ?? [];
  const name = required.find((it) => it.ty === "Cell")?.name;
  if (!action || !name) return undefined;
  return (cell: Cell) => (required.length === 1 ? take(action, { [name]: cell }) : fill(name, cell));
});

function take({ name, holder }: Action, values: Record<string, unknown> = {}): void {
  send((view) => view.call("act", { actor: selected.value?.id, action: name, holder, arguments: values }));
}

function choose(action: Action): void {
  if (action.parameters.some((it) => it.is_required)) form.value = { action, values: {} };
  else take(action);
}

export function Actions() {
  const [ready, denied] = [actions.value.filter((it) => !it.denial), actions.value.filter((it) => it.denial)];
  return (
    <div class="actions">
      {[...Map.groupBy(ready, (action) => action.groups.at(-1) ?? "Action")].map(([group, members]) => (
        <div key={group}>
          <h3>{spaced(group)}</h3>
          {members.map((action) => (
            <button title={action.description} onClick={() => choose(action)}>
              {action.label}
            </button>
          ))}
          {openForm.value && members.includes(openForm.value.action) && <Arguments {...openForm.value} />}
        </div>
      ))}
      {denied.length > 0 && <h3>Not now</h3>}
      {denied.map(({ label, description, denial }) => (
        <p class="denied">
          <button disabled title={description}>
            {label}
          </button>
          {denial?.reason}
        </p>
      ))}
    </div>
  );
}

function Arguments({ action, values }: { action: Action; values: Record<string, unknown> }) {
  const submit = (event: Event) => {
    event.preventDefault();
    take(action, values);
  };
  return (
    <form class="arguments" aria-label={action.label} onSubmit={submit}>
      {action.parameters
        .filter((parameter) => parameter.is_required)
        .map((parameter) => (
          <label key={parameter.name}>
            {spaced(parameter.name)} <Field parameter={parameter} value={values[parameter.name]} />
          </label>
        ))}
      <div>
        <button class="primary">{action.label}</button>
        <button type="button" onClick={() => (form.value = undefined)}>
          Cancel
        </button>
      </div>
    </form>
  );
}

function Field({ parameter: { name, ty, options }, value }: { parameter: protocol.ParameterView; value: unknown }) {
  const [isList, type] = [ty.startsWith("["), ty.replaceAll(/[[\]?]/g, "")];
  if (ty === "Cell") {
    const read = (text: string) => {
      const [x, y] = text.split(",").map(Number);
      fill(name, { x, y });
    };
    const text = isCell(value) ? `${value.x}, ${value.y}` : "";
    const pattern = String.raw`-?\d+, *-?\d+`;
    return (
      <input
        required
        placeholder="Click the map"
        title="Two numbers, such as 3, 4"
        pattern={pattern}
        value={text}
        onChange={(event) => read(event.currentTarget.value)}
      />
    );
  }

  const known =
    type === "Token"
      ? pieces.value.map((it) => it.id)
      : type === "Bool"
        ? [true, false]
        : variantsOf(type).map((it) => it.name);
  const choices: unknown[] = options ?? known;
  if (choices.length === 0) {
    const read = (text: string) => fill(name, type === "Int" ? Number(text) : text);
    return (
      <input
        required
        pattern={type === "Int" ? "-?[0-9]+" : undefined}
        onInput={(event) => read(event.currentTarget.value)}
      />
    );
  }
  const read = ({ selectedOptions }: HTMLSelectElement) => {
    const chosen = [...selectedOptions].map((option) => choices[Number(option.value)]);
    fill(name, isList ? chosen : chosen[0]);
  };
  return (
    <select required multiple={isList} onChange={(event) => read(event.currentTarget)}>
      {!isList && <option value="" />}
      {choices.map((choice, index) => (
        <option value={index}>{type === "Token" ? pieceOf(choice as number)?.name : shown(choice)}</option>
      ))}
    </select>
  );
}
