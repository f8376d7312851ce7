// The map: its frame, its pointer, and its tools.

import { computed, signal, type Signal } from "@preact/signals";
import { pieceOf, pieces, selected, tiles } from "../game/board";
import { running, send, variantsOf } from "../game/session";
import { opening } from "../game/work";
import { Dialog } from "../panels/Dialog";
import { Prompts, targets } from "../panels/Prompts";
import { wantsCell } from "../panels/Actions";
import { filled, grid, isSame, SIZE, translate, type Point } from "./grid";
import { Areas, Ground, Tokens } from "./layers";
import * as ruler from "./plan";
import { Reach, Ruler } from "./Ruler";

const MARGIN = SIZE * 1.1;

const zoom = signal(1);
/** Where the pointer is, while it drags. */
const pointer = signal<Point>();

opening.subscribe(ruler.cancel);

let seen = { opening: -1, points: [] as Point[] };

/** It grows to hold every token and tile, and within a scene never shrinks, so that the map keeps still. */
const frame = computed(() => {
  const cells = [...pieces.value.flatMap((piece) => piece.cells), ...tiles.value.map(([cell]) => cell)];
  const points = [...cells.map(grid.value.centre), ...(seen.opening === opening.value ? seen.points : [])];
  if (points.length === 0) return "0 0 600 400";
  const corner = (pick: (a: number, b: number) => number) =>
    points.reduce((a, b) => ({ x: pick(a.x, b.x), y: pick(a.y, b.y) }));
  const [low, high] = [corner(Math.min), corner(Math.max)];
  seen = { opening: opening.value, points: [low, high] };
  const span = (axis: "x" | "y") => Math.max(high[axis] - low[axis], SIZE * 6) + MARGIN * 2;
  return [(low.x + high.x - span("x")) / 2, (low.y + high.y - span("y")) / 2, span("x"), span("y")].join(" ");
});

function pointOf(event: PointerEvent): Point {
  const toMap = (event.currentTarget as SVGSVGElement).getScreenCTM()?.inverse();
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(toMap);
}

function press(event: PointerEvent): void {
  if (event.button !== 0) return;
  const cell = grid.value.cellAt(pointOf(event));
  const target = targets.value.find((it) => it.cells.some((other) => isSame(other, cell)));
  if (target) return target.choose();
  if (wantsCell.value) return wantsCell.value(cell);

  const id = (event.target as Element).closest<SVGElement>("[data-token]")?.dataset.token;
  const piece = id ? pieceOf(Number(id)) : ruler.isMeasuring.value ? selected.value : undefined;
  if (!piece) return ruler.cancel();
  (event.currentTarget as Element).setPointerCapture(event.pointerId);
  ruler.begin(piece);
  pointer.value = pointOf(event);
  if (!id) ruler.aim(cell);
}

function drag(event: PointerEvent): void {
  if (!pointer.value) return;
  pointer.value = pointOf(event);
  ruler.aim(grid.value.cellAt(pointer.value));
}

function release(finish: () => void): void {
  if (pointer.value) finish();
  pointer.value = undefined;
}

/** A finger that drags a token must not scroll the page. */
function holdStill(event: TouchEvent): void {
  if (pointer.value) event.preventDefault();
}

function mark(event: Event): void {
  if (!pointer.value) return;
  event.preventDefault();
  ruler.addWaypoint();
}

export function MapPane() {
  return (
    <section class="pane map" aria-label="Map">
      <Tools />
      <div class="stage">
        <div class="scroller">
          <svg
            class={ruler.mover.value ? "board planning" : "board"}
            viewBox={frame.value}
            style={{ width: `${zoom.value * 100}%`, height: `${zoom.value * 100}%` }}
            tabindex={0}
            role="application"
            aria-label="The map. Square brackets select a token, the arrows plan its move, and Enter makes it."
            onPointerDown={press}
            onPointerMove={drag}
            onPointerUp={() => release(ruler.commit)}
            onPointerCancel={() => release(ruler.cancel)}
            onTouchStart={holdStill}
            onContextMenu={mark}
          >
            <Ground />
            <Areas />
            <Reach />
            <Targets />
            <Tokens />
          </svg>
          {/* A layer of its own, so that a drag does not repaint every token. */}
          <svg
            class="overlay"
            viewBox={frame.value}
            style={{ width: `${zoom.value * 100}%`, height: `${zoom.value * 100}%` }}
          >
            <Ghost />
            <Ruler />
          </svg>
        </div>
        {pieces.value.length === 0 && (
          <p class="empty">
            {running.value
              ? "Write a scene that makes some tokens, and they appear here."
              : "Waiting for the rules to compile…"}
          </p>
        )}
        <div class="zoom">
          <button aria-label="Zoom in" onClick={() => (zoom.value = Math.min(zoom.value * 1.5, 8))}>
            +
          </button>
          <button
            aria-label="Zoom out"
            disabled={zoom.value === 1}
            onClick={() => (zoom.value = Math.max(zoom.value / 1.5, 1))}
          >
            −
          </button>
        </div>
        <Prompts />
      </div>
      <Hint />
      {ruler.isWheelOpen.value && <Wheel />}
    </section>
  );
}

function Ghost() {
  const piece = ruler.mover.value;
  if (!piece || !pointer.value || ruler.isMeasuring.value) return null;
  return <circle r={SIZE * 0.3} fill={piece.colour} opacity={0.55} transform={translate(pointer.value)} />;
}

function Targets() {
  return <path class="targets" d={filled(targets.value.flatMap((target) => target.cells))} />;
}

function Toggle({ on, name, letter, title }: { on: Signal<boolean>; name: string; letter: string; title: string }) {
  return (
    <button aria-pressed={on.value} title={title} onClick={() => (on.value = !on.value)}>
      {name} <kbd>{letter}</kbd>
    </button>
  );
}

function Tools() {
  const token = selected.value?.id;
  const type = variantsOf("Movement").find((it) => it.name === ruler.movement.value);
  return (
    <div class="bar tools">
      <button title="The type of movement" onClick={() => (ruler.isWheelOpen.value = true)}>
        {type?.label ?? "Movement"} <kbd>M</kbd>
      </button>
      <Toggle on={ruler.isPathfinding} name="Path" letter="X" title="Find the cheapest way" />
      <button aria-pressed={Boolean(ruler.footing.value)} title="Swap Ground and Hold" onClick={ruler.swapFooting}>
        {ruler.footing.value === "ground" ? "Ground" : "Hold"} <kbd>Z</kbd>
      </button>
      <Toggle on={ruler.isFree} name="Free" letter="V" title="Ignore terrain and the turn's limit" />
      <Toggle on={ruler.isSilent} name="Silent" letter="B" title="Move without automation" />
      <Toggle on={ruler.isMeasuring} name="Measure" letter="R" title="Measure, and move nothing" />
      <span class="spacer" />
      <button
        title="Take back this token's last move"
        disabled={token === undefined}
        onClick={() => token !== undefined && send((view) => view.call("revert_move", token))}
      >
        Revert
      </button>
    </div>
  );
}

function Hint() {
  const quote = ruler.preview.value?.quote;
  if (!quote)
    return (
      <p class="hint">
        Drag a token, or use the arrow keys. <kbd>[</kbd> <kbd>]</kbd> select another.
      </p>
    );
  return (
    <p class="hint" aria-live="polite">
      Costs {quote.cost}. <kbd>Space</kbd> waypoint <kbd>E</kbd> <kbd>Q</kbd> raise, lower <kbd>Enter</kbd> move{" "}
      <kbd>Esc</kbd> cancel
    </p>
  );
}

function Wheel() {
  const types = variantsOf("Movement");
  const option = (label: string, name?: string, angle?: string) => (
    <button
      class={angle && "spoke"}
      style={{ "--angle": angle }}
      aria-pressed={ruler.movement.value === name}
      onClick={() => (ruler.movement.value = name)}
    >
      {label}
    </button>
  );
  return (
    <Dialog label="Movement" class="wheel" onClose={() => (ruler.isWheelOpen.value = false)}>
      {option("Preferred")}
      {types.map(({ name, label }, index) => option(label ?? name, name, `${index / types.length}turn`))}
    </Dialog>
  );
}
