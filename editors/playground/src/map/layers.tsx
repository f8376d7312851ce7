// What lies on the map: the ground, the areas and the tokens.

import type { protocol } from "turnwright";
import { areas, pieces, selected, tiles, timeline, turns, type Piece } from "../game/board";
import { initials, rise } from "../words";
import { filled, grid, middleOf, outlined, SIZE, translate } from "./grid";

const MOST_CHIPS = 4;
const SIGNS = { positive: "+", neutral: "•", negative: "−" };
const AROUND = [-1, 0, 1, 2].flatMap((y) => [-1, 0, 1].map((x) => ({ x, y })));

export function Ground() {
  const where = (test: (tile: protocol.Tile) => unknown) =>
    tiles.value.filter(([, tile]) => test(tile)).map(([cell]) => cell);
  const heights = [...new Set(tiles.value.map(([, tile]) => tile.height ?? 0))].filter(Boolean);
  return (
    <g aria-hidden="true">
      <pattern id="cells" width={SIZE} height={grid.value.period} patternUnits="userSpaceOnUse">
        <path class="lines" d={filled(AROUND)} />
      </pattern>
      <pattern id="rough" width={9} height={9} patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
        <path class="hatch" d="M4 0V9" />
      </pattern>
      <rect x={-1e4} y={-1e4} width={2e4} height={2e4} fill="url(#cells)" />
      {heights.map((height) => {
        const cells = where((tile) => tile.height === height);
        return (
          <g class={height > 0 ? "high" : "low"}>
            <path d={filled(cells)} stroke="none" fill-opacity={Math.min(0.14 + Math.abs(height) * 0.12, 0.7)} />
            <path d={outlined(cells)} />
            {cells.map((cell) => (
              <text transform={translate(grid.value.centre(cell))}>{rise(height)}</text>
            ))}
          </g>
        );
      })}
      <path d={filled(where((tile) => tile.penalty))} fill="url(#rough)" />
      <path class="opaque" d={filled(where((tile) => tile.opaque || tile.overhangs?.length))} />
      <path class="wall" d={filled(where((tile) => tile.wall))} />
    </g>
  );
}

/** An effect's area has the effect's colour. One that a token always has is outlined only while it is selected. */
export function Areas() {
  return (
    <g class="areas">
      {areas.value.map(({ owner, bearer, cells, label }) => {
        const colour = timeline.value.effects.find((effect) => effect.id === owner)?.colour;
        if (!colour) return bearer === selected.value?.id && <path class="innate" d={outlined(cells)} />;
        return (
          <g key={owner}>
            <title>{label}</title>
            <path d={filled(cells)} fill={colour} fill-opacity={0.13} />
            <path d={outlined(cells)} stroke={colour} />
          </g>
        );
      })}
    </g>
  );
}

export function Tokens() {
  const borne = Map.groupBy(timeline.value.effects, (effect) => effect.bearer);
  return (
    <g>
      {pieces.value.map((piece) => (
        <Token
          key={piece.id}
          piece={piece}
          effects={borne.get(piece.id)}
          isSelected={piece === selected.value}
          isActing={piece.id === turns.value?.acting}
        />
      ))}
    </g>
  );
}

interface TokenProps {
  piece: Piece;
  effects?: protocol.EffectView[];
  isSelected: boolean;
  isActing: boolean;
}

function Token({ piece, effects = [], isSelected, isActing }: TokenProps) {
  const { x, y } = middleOf(piece.cells);
  const radius = SIZE * 0.35 * Math.sqrt(piece.cells.length);
  const classes = ["token", piece.isConcealed && "concealed", piece.health === 0 && "down"].filter(Boolean).join(" ");
  return (
    <g class={classes} style={{ translate: `${x}px ${y}px` }} role="img" aria-label={piece.name} data-token={piece.id}>
      {isActing && <circle class="acting" r={radius + 9} />}
      {isSelected && <circle class="selection" r={radius + 4} />}
      <circle class="body" r={radius} fill={piece.colour} />
      <text class="initials">{initials(piece.name)}</text>
      {piece.health !== undefined && (
        <g class="health" transform={`translate(-16 ${radius - 2})`}>
          <rect width={32} height={5} rx={2.5} />
          <rect width={32 * piece.health} height={5} rx={2.5} />
        </g>
      )}
      <text class="name" y={radius + 15}>{`${piece.name} ${rise(piece.elevation)}`}</text>
      {effects.slice(0, MOST_CHIPS).map(({ name, positivity }, index) => {
        const angle = -0.8 - index * 0.75;
        return (
          <g
            class={`chip ${positivity}`}
            transform={translate({ x: radius * Math.cos(angle), y: radius * Math.sin(angle) })}
          >
            <title>{name}</title>
            <circle r={7.5} />
            <text>{SIGNS[positivity]}</text>
          </g>
        );
      })}
    </g>
  );
}
