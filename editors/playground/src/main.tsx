// The page.

import { render } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { EditorPane } from "./editor/EditorPane";
import { running } from "./game/session";
import { boot } from "./game/work";
import { listenForKeys } from "./map/keys";
import { MapPane } from "./map/MapPane";
import { messageOf, notice } from "./notice";
import { Header } from "./panels/Header";
import { Log } from "./panels/Log";
import { Sheet } from "./panels/Sheet";
import { Timeline } from "./panels/Timeline";
import "./styles/page.css";
import "./styles/editor.css";
import "./styles/map.css";
import "./styles/panels.css";

/** A rule can fault as it is read. The pane then says so until the game changes, and the others work on. */
function Guarded({ name, children }: { name: string; children: preact.VNode }) {
  const [thrown, retry] = useErrorBoundary() as [unknown, () => void];
  useEffect(retry, [running.value]);
  return thrown ? <p class={`pane ${name} fault`}>{messageOf(thrown)}</p> : children;
}

function Notice() {
  const now = notice.value;
  useEffect(() => {
    const timer = setTimeout(() => (notice.value = undefined), now?.isError ? 10_000 : 4000);
    return () => clearTimeout(timer);
  }, [now]);
  return <div role="alert">{now && <p class={now.isError ? "notice bad" : "notice"}>{now.text}</p>}</div>;
}

function Page() {
  return (
    <>
      <Header />
      <main>
        <EditorPane />
        <div class="table">
          <Guarded name="map">
            <MapPane />
          </Guarded>
          <Guarded name="timeline">
            <Timeline />
          </Guarded>
        </div>
        <Guarded name="sheet">
          <Sheet />
        </Guarded>
        <Log />
      </main>
      <Notice />
    </>
  );
}

render(<Page />, document.body);
listenForKeys();
boot();
