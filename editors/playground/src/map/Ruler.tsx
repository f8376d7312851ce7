// Draws the planned move: reach beneath the tokens, and the path, its labels and the distances above them.

import type { protocol } from "turnwright";
import { pieceOf } from "../game/board";
import { rise, spaced } from "../words";
import { filled, grid, isSame, middleOf, outlined, SIZE, threaded, translate, type Cell } from "./grid";
import { isFree, isSilent, movement, mover, plan, preview, reach } from "./plan";

const OBSTACLES = {
  limit: "out of movement",
  disallowed: "cannot go that way",
  edge: "the map ends",
  wall: "a wall is in the way",
  area: "a zone is in the way",
  token: "a token is in the way",
};

function colourOf(tier: number): string {
  if (isFree.value || isSilent.value) return "var(--free)";
  if (movement.value === "forced") return "var(--forced)";
  return tier < 0 ? "var(--beyond)" : `var(--tier-${Math.min(tier, 2)})`;
}

export function Reach() {
  return (
    <g class="reach">
      {[...Map.groupBy(reach.value, (it) => it.tier ?? 0)].map(([tier, reached]) => {
        const cells = reached.map((it) => it.cell);
        return (
          <g>
            <path d={filled(cells)} fill={colourOf(tier)} />
            <path d={outlined(cells)} stroke={colourOf(tier)} />
          </g>
        );
      })}
    </g>
  );
}

export function Ruler() {
  const [piece, planned, { quote, separations = [], refusal } = {}] = [mover.value, plan.value, preview.value];
  if (!piece || !planned) return null;
  const { marks, cursor } = planned;
  if (!quote) return <Label at={cursor} text={refusal ?? ""} colour="var(--beyond)" />;

  const landing = piece.cells.map(({ x, y }) => ({ x: x + quote.end.x - piece.at.x, y: y + quote.end.y - piece.at.y }));
  const tierOf = (leg: protocol.Leg) => (quote.tiers.length ? quote.tiers.findIndex((it) => it.name === leg.tier) : 0);
  // A route has a waypoint in every cell, and only the user's own are worth a label.
  let [from, since] = [piece.at, { total: 0, elevation: piece.elevation, isDifficult: false }];
  const [lines, labels] = [[], []] as [preact.VNode[], preact.VNode[]];
  for (const leg of quote.legs) {
    const [to, colour] = [leg.cells.at(-1) ?? from, colourOf(tierOf(leg))];
    lines.push(<path class="leg" d={threaded([from, ...leg.cells])} stroke={colour} />);
    lines.push(
      ...leg.difficult.map((cell) => (
        <text class="mark" transform={translate(grid.value.centre(cell))}>
          ⚠
        </text>
      )),
    );
    since.isDifficult ||= leg.difficult.length > 0;
    const isLast = leg === quote.legs.at(-1);
    if (isLast || (leg.ends_at_waypoint && marks.some((mark) => isSame(mark, to)))) {
      const delta = since.total > 0 && `(+${leg.total - since.total})`;
      const text = [String(leg.total), delta, rise(leg.elevation - since.elevation), since.isDifficult && "⚠"];
      const note = isLast ? noteOf(quote, leg) : undefined;
      labels.push(<Label at={to} text={text.filter(Boolean).join(" ")} note={note} colour={colour} />);
      since = { total: leg.total, elevation: leg.elevation, isDifficult: false };
    }
    from = to;
  }
  return (
    <g class="ruler">
      <path class="landing" d={outlined(landing)} />
      {lines}
      {separations.map((it) => (
        <Distance key={it.token} {...it} />
      ))}
      {labels}
    </g>
  );
}

function noteOf({ movement, footing, stop }: protocol.Quote, { tier }: protocol.Leg): string {
  const obstacle = stop && (stop.type === "refused" ? stop.data : OBSTACLES[stop.type]);
  const manner = [movement, tier, footing].flatMap((name) => (name ? spaced(name) : [])).join(" · ");
  return obstacle ? `${manner}\n${obstacle}` : manner;
}

function Label({ at, text, note, colour }: { at: Cell; text: string; note?: string; colour: string }) {
  const { x, y } = grid.value.centre(at);
  return (
    <foreignObject class="label" x={x - 200} y={y - 122} width={400} height={100}>
      <div>
        <p style={{ borderColor: colour }}>
          <b>{text}</b>
          {note && <small>{note}</small>}
        </p>
      </div>
    </foreignObject>
  );
}

function Distance({ token, distance, height }: protocol.Separation) {
  const piece = pieceOf(token);
  if (!piece) return null;
  const { x, y } = middleOf(piece.cells);
  return (
    <text class="distance" x={x} y={y + SIZE * 0.62}>
      {`${distance} ${rise(height)}`}
    </text>
  );
}
