// The controls for the whole page.

import { useRef } from "preact/hooks";
import { history } from "../game/board";
import { GM, send, variantsOf, viewer } from "../game/session";
import { loadFile, reset, restart, saveFile, share, slot, SLOTS, switchTo, type Slot } from "../game/work";
import icon from "../icon.svg";
import { complain } from "../notice";

export function Header() {
  const file = useRef<HTMLInputElement>(null);
  const load = (input: HTMLInputElement) => {
    if (input.files?.[0]) loadFile(input.files[0]).catch(complain);
    input.value = "";
  };
  return (
    <header>
      <h1>
        <img src={icon} alt="" /> Turnwright <span class="faint">playground</span>
      </h1>
      <div class="group">
        <select
          aria-label="Example"
          value={slot.value}
          onChange={(event) => switchTo(event.currentTarget.value as Slot)}
        >
          {Object.entries(SLOTS).map(([name, { label }]) => (
            <option value={name}>{label}</option>
          ))}
        </select>
        <button title="Bring back the example's text" disabled={slot.value === "shared"} onClick={reset}>
          Reset
        </button>
      </div>
      <span class="spacer" />
      <div class="group">
        <select aria-label="View" value={viewer.value} onChange={(event) => (viewer.value = event.currentTarget.value)}>
          <option value={GM}>GM's view</option>
          {variantsOf("Side")
            .slice(1)
            .map(({ name, label }) => (
              <option value={name}>Player: {label}</option>
            ))}
        </select>
        <button disabled={!history.value?.can_undo} onClick={() => send((view) => view.call("undo"))}>
          Undo
        </button>
        <button disabled={!history.value?.can_redo} onClick={() => send((view) => view.call("redo"))}>
          Redo
        </button>
        <button onClick={restart}>Restart scene</button>
      </div>
      <div class="group">
        <button onClick={saveFile}>Save</button>
        <button onClick={() => file.current?.click()}>Load</button>
        <input ref={file} type="file" accept=".json,.rules" hidden onChange={(event) => load(event.currentTarget)} />
        <button onClick={() => void share().catch(complain)}>Share</button>
      </div>
    </header>
  );
}
