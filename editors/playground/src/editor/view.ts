// The code editors: one for the pack, and one to read the standard library in.

import { closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap, type Diagnostic } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { signal } from "@preact/signals";
import type { editor, protocol } from "turnwright/compiler";
import { complain } from "../notice";
import { ask, FILE } from "./compiler";
import { library, reading, writing } from "./language";

export const draft = signal("");
export const problems = signal<Diagnostic[]>([]);
export const testRuns = signal<editor.TestRun[]>();
/** The file of the standard library that is being read, in front of the pack. */
export const libraryFile = signal<string>();

export const packView = new EditorView();
export const libraryView = new EditorView();

function basics(label: string) {
  return [
    lineNumbers(),
    highlightActiveLine(),
    bracketMatching(),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": label }),
    keymap.of([...defaultKeymap, ...searchKeymap]),
    reading,
  ];
}

/** Starts editing a text. `onGood` is given each version that has no errors. */
export function edit(source: string, onGood: (source: string) => void): void {
  const command = (key: string, job: () => Promise<void>) => ({ key, run: () => Boolean(job().catch(complain)) });
  const extensions = [
    keymap.of([
      command("Mod-Enter", runTests),
      command("Shift-Alt-f", format),
      indentWithTab,
      ...historyKeymap,
      ...lintKeymap,
    ]),
    basics("Rules"),
    history(),
    closeBrackets(),
    writing((checked, found) => {
      problems.value = found;
      if (found.every((problem) => problem.severity !== "error")) onGood(checked);
    }),
    EditorView.updateListener.of(({ docChanged, state }) => {
      if (!docChanged) return;
      draft.value = state.doc.toString();
      testRuns.value = undefined;
    }),
  ];
  packView.setState(EditorState.create({ doc: source, extensions }));
  draft.value = packView.state.doc.toString();
  problems.value = [];
  testRuns.value = libraryFile.value = undefined;
}

/** Replaces the text, in a way that the editor can undo. */
export function rewrite(insert: string): void {
  const { doc, selection } = packView.state;
  const anchor = Math.min(selection.main.head, packView.state.toText(insert).length);
  packView.dispatch({ changes: { from: 0, to: doc.length, insert }, selection: { anchor } });
}

export async function format(): Promise<void> {
  const source = draft.value;
  const formatted = await ask(source, "format", { file: FILE });
  if (formatted === null) throw new Error("Fix the syntax errors first, and then it can be formatted.");
  if (draft.value === source && formatted !== source) rewrite(formatted);
}

export async function runTests(): Promise<void> {
  testRuns.value = await ask(draft.value, "run_tests", { file: FILE });
}

async function viewOf(file: string): Promise<EditorView> {
  const source = draft.value;
  if (file !== FILE) {
    const extensions = [basics(file), EditorState.readOnly.of(true), library.of({ file, source })];
    libraryView.setState(EditorState.create({ doc: await ask(source, "text", { file }), extensions }));
  }
  libraryFile.value = file === FILE ? undefined : file;
  // A view cannot take the focus until it is shown.
  await new Promise(requestAnimationFrame);
  return file === FILE ? packView : libraryView;
}

/** Puts the cursor on a line or an offset, in the pack or the standard library. */
export async function reveal(place: protocol.Location | { file: string; from: number }): Promise<void> {
  const view = await viewOf(place.file);
  const { doc } = view.state;
  const anchor = "line" in place ? doc.line(Math.min(place.line, doc.lines)).from : Math.min(place.from, doc.length);
  view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
  view.focus();
}
