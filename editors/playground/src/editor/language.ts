// Teaches CodeMirror the language, by asking the compiler.

import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { linter, type Diagnostic } from "@codemirror/lint";
import { EditorState, Facet, StateEffect, StateField, type Extension } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin, hoverTooltip } from "@codemirror/view";
import type { editor } from "turnwright/compiler";
import { ask, FILE } from "./compiler";

/** Set on a file of the standard library: its name, and the pack's text that brought it in. */
export const library = Facet.define<{ file: string; source: string }>();

function subject(state: EditorState) {
  return state.facet(library)[0] ?? { file: FILE, source: state.doc.toString() };
}

const restyle = StateEffect.define<editor.Styled[]>();

const styles = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, changes }) {
    const styled = effects.find((effect) => effect.is(restyle))?.value;
    if (!styled) return marks.map(changes);
    return Decoration.set(
      styled.map(({ from, to, kind }) => Decoration.mark({ class: `is-${kind}` }).range(from, to)),
      true,
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Keeps one question in flight, however fast the text changes. */
const styler = ViewPlugin.define((view) => {
  let isBusy = false;
  async function refresh() {
    if (isBusy) return;
    isBusy = true;
    const { doc } = view.state;
    const { file, source } = subject(view.state);
    const styled = await ask(source, "styles", { file }).finally(() => (isBusy = false));
    if (view.state.doc === doc) view.dispatch({ effects: restyle.of(styled) });
    else await refresh();
  }
  void refresh();
  return { update: ({ docChanged }) => void (docChanged && refresh()) };
});

const hover = hoverTooltip(async ({ state }, offset) => {
  const { file, source } = subject(state);
  const found = await ask(source, "hover", { file, offset });
  if (!found) return null;
  const dom = Object.assign(document.createElement("div"), { className: "hover" });
  const element = (tag: string, textContent: string) => Object.assign(document.createElement(tag), { textContent });
  dom.append(element("pre", found.code), ...found.prose.map((paragraph) => element("p", paragraph)));
  return { pos: found.from, end: found.to, create: () => ({ dom }) };
});

async function complete(context: CompletionContext) {
  if (!context.explicit && !context.matchBefore(/[\w.]/)) return null;
  const found = await ask(context.state.doc.toString(), "completions", { file: FILE, offset: context.pos });
  const options = found.items.map(({ label, detail, docs }) => ({ label, detail, info: docs || undefined }));
  return { from: found.from, options, validFor: found.is_cut ? undefined : /^\w*$/ };
}

function toLint({ code, message, help, fix, is_error, labels }: editor.Diagnostic): Diagnostic {
  const { from, to } = labels.find((label) => label.file === FILE) ?? { from: 0, to: 0 };
  const apply = (view: EditorView, from: number, to: number) =>
    view.dispatch({ changes: { from, to, insert: fix ?? "" } });
  return {
    from,
    to,
    severity: is_error ? "error" : "warning",
    source: code,
    message: help ? `${message}; ${help}` : message,
    actions: fix === null ? [] : [{ name: fix ? `Change to ${fix}` : "Remove", apply }],
  };
}

/** Colours and hover, for any file. */
export const reading: Extension = [styles, styler, hover];

/** Completion and diagnostics. `onChecked` hears of each text that is still current once it has been checked. */
export function writing(onChecked: (source: string, found: Diagnostic[]) => void): Extension {
  async function check(view: EditorView) {
    const { doc } = view.state;
    const found = (await ask(doc.toString(), "check", {})).map(toLint);
    if (view.state.doc === doc) onChecked(doc.toString(), found);
    return found;
  }
  return [
    EditorState.languageData.of(() => [{ commentTokens: { line: "//" } }]),
    autocompletion({ override: [complete], icons: false }),
    linter(check, { delay: 300 }),
  ];
}
