// The editor, with its problems and its tests beneath.

import type { Diagnostic } from "@codemirror/lint";
import type { EditorView } from "@codemirror/view";
import type { editor } from "turnwright/compiler";
import { complain } from "../notice";
import { counted } from "../words";
import { draft, format, libraryFile, libraryView, packView, problems, reveal, runTests, testRuns } from "./view";
import { FILE } from "./compiler";
import { holdup, running } from "../game/session";

export function EditorPane() {
  const file = libraryFile.value;
  return (
    <section class="pane editor" aria-label="Editor">
      <div class="bar">
        <button class="tab" aria-pressed={!file} onClick={() => (libraryFile.value = undefined)}>
          {FILE}
        </button>
        {file && <span class="tab library">{file.replace("<stdlib>/", "")}</span>}
        <span class="spacer" />
        <button title="Shift+Alt+F" onClick={() => void format().catch(complain)}>
          Format
        </button>
        <button title="Ctrl+Enter" onClick={() => void runTests().catch(complain)}>
          Run tests
        </button>
      </div>
      <Mounted view={packView} hidden={Boolean(file)} />
      <Mounted view={libraryView} hidden={!file} />
      <div class="results" aria-live="polite">
        {problems.value.map((problem) => (
          <Problem problem={problem} />
        ))}
        {testRuns.value?.length === 0 && (
          <p class="faint">There are no tests. Write one with `test "A name" {"{ … }"}`.</p>
        )}
        {testRuns.value?.map((run) => (
          <TestRun run={run} />
        ))}
      </div>
      <Status />
    </section>
  );
}

function Mounted({ view, hidden }: { view: EditorView; hidden: boolean }) {
  const mount = (parent: HTMLElement | null) => {
    if (parent && !parent.firstChild) parent.append(view.dom);
  };
  return <div class="code" hidden={hidden} ref={mount} />;
}

function Problem({ problem: { from, to, severity, source, message, actions = [] } }: { problem: Diagnostic }) {
  const { doc } = packView.state;
  const fix = (action: (typeof actions)[number]) => {
    // Its offsets are those of the text that was checked.
    if (packView.state.doc === doc) action.apply(packView, from, to);
  };
  return (
    <p class={`problem ${severity}`}>
      <button class="link" onClick={() => void reveal({ file: FILE, from })}>
        Line {doc.lineAt(Math.min(from, doc.length)).number}
      </button>{" "}
      <b>{source}</b> {message}{" "}
      {actions.map((action) => (
        <button onClick={() => fix(action)}>{action.name}</button>
      ))}
    </p>
  );
}

function TestRun({ run: { test, failure, log } }: { run: editor.TestRun }) {
  return (
    <details class={failure ? "test failed" : "test passed"} open={Boolean(failure)}>
      <summary>
        <b>{failure ? "Failed" : "Passed"}</b> {test.label}
      </summary>
      <button class="link" onClick={() => void reveal(failure?.location ?? { file: FILE, from: test.from })}>
        Go to the line
      </button>
      <pre>{failure?.message ?? log.join("\n")}</pre>
    </details>
  );
}

function Status() {
  const errors = problems.value.filter((problem) => problem.severity === "error").length;
  const [tone, text] =
    errors > 0
      ? ["bad", `${counted(errors, "error")}. The scene plays on with the last good rules.`]
      : holdup.value
        ? ["bad", holdup.value]
        : draft.value === running.value?.source
          ? ["good", "Live: the scene is playing these rules."]
          : ["busy", "Checking…"];
  return <output class={`status ${tone}`}>{text}</output>;
}
