// The entry `turnwright/maps`: pixels, Foundry's grids and walls, and Universal VTT files.

import assert from "node:assert/strict";
import { test } from "node:test";
import { FoundryGrid, PixelGrid, readUniversalVtt } from "turnwright/maps";

const TYPES = { gridless: 0, square: 1, "odd rows": 2, "even rows": 3, "odd columns": 4, "even columns": 5 };
const scene = (type, padding = 0) => ({ grid: { type, size: 100 }, width: 1000, height: 800, padding });
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
const OFFSETS = range(-3, 6).flatMap((i) => range(-3, 6).map((j) => ({ i, j })));

function near(found, wanted) {
  const gaps = Object.keys(wanted).map((key) => Math.abs(found[key] - wanted[key]));
  assert.ok(gaps.every((gap) => gap < 0.01), `${JSON.stringify(found)} is not ${JSON.stringify(wanted)}`);
}

function refuses(words, act) {
  assert.throws(act, (error) => error.kind === "malformed" && error.message.includes(words), words);
}

/** The engine's distance in steps. */
function steps(grid, a, b) {
  const [dx, dy] = [a.x - b.x, a.y - b.y];
  return Math.max(Math.abs(dx), Math.abs(dy), grid === "hex" ? Math.abs(dx + dy) : 0);
}

/** Where Foundry draws the centre of a cell, whatever the padding. */
function centre(name, { i, j }) {
  if (name === "square") return { x: 100 * j + 50, y: 100 * i + 50 };
  const [line, place] = name.endsWith("rows") ? [i, j] : [j, i];
  const isShifted = Math.abs(line % 2) === (name.startsWith("odd") ? 1 : 0);
  const along = 100 * place + (isShifted ? 50 : 0);
  const across = 57.735 + 86.6025 * line;
  return name.endsWith("rows") ? { x: along, y: across } : { x: across, y: along };
}

for (const [name, type] of Object.entries(TYPES).slice(1)) {
  // The two paddings come to an odd and an even number of rows, and of columns.
  for (const padding of [0, 0.1, 0.25]) {
    test(`${name}, with a padding of ${padding}`, () => {
      const grid = new FoundryGrid(scene(type, padding));
      for (const offset of OFFSETS) {
        const cell = grid.fromOffset(offset);
        const pixel = centre(name, offset);
        assert.deepEqual(grid.toOffset(cell), offset);
        near(grid.toPixel(cell), pixel);
        near(grid.toPoint(pixel), [cell.x, cell.y]);
        const touching = OFFSETS.filter((it) => it !== offset && gap(centre(name, it), pixel) < 150);
        assert.deepEqual(OFFSETS.filter((it) => steps(grid.grid, grid.fromOffset(it), cell) === 1), touching);
      }
      for (const pixel of range(0, 900).map((n) => ({ x: ((n * 37.13) % 400) - 99.9, y: ((n * 53.71) % 400) - 99.9 }))) {
        const nearest = OFFSETS.reduce((a, b) => (gap(centre(name, a), pixel) < gap(centre(name, b), pixel) ? a : b));
        assert.deepEqual(grid.toCell(pixel), grid.fromOffset(nearest));
        near(grid.toPixel(grid.toPoint(pixel)), pixel);
      }
    });
  }

  test(`${name}: a wall's left stays its left`, () => {
    const grid = new FoundryGrid(scene(type));
    const { from, to } = grid.toWall({ c: [0, 0, 300, 0] });
    const above = grid.toPoint({ x: 100, y: -100 });
    assert.ok((to[0] - from[0]) * (above[1] - from[1]) < (to[1] - from[1]) * (above[0] - from[0]));
  });
}

function gap(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

test("the cell (0, 0) is at the picture's corner", () => {
  const first = (type) => new FoundryGrid(scene(type, 0.25)).toOffset({ x: 0, y: 0 });
  assert.deepEqual([1, 2, 3, 4, 5].map(first), [{ i: 2, j: 3 }, { i: 3, j: 3 }, { i: 3, j: 4 }, { i: 2, j: 3 }, { i: 3, j: 3 }]);
});

test("a gridless scene is measured in the world's units", () => {
  const grid = new FoundryGrid(scene(TYPES.gridless, 0.25), { subdivisions: 5 });
  assert.equal(grid.grid, "gridless");
  assert.deepEqual(grid.toCell({ x: 905, y: 205 }), { x: 30, y: 0 });
  assert.deepEqual(grid.toOffset({ x: 30, y: 0 }), { i: 210, j: 910 });
  assert.deepEqual(grid.fromOffset({ i: 210, j: 910 }), { x: 30, y: 0 });
});

test("Foundry's walls", () => {
  const grid = new FoundryGrid(scene(TYPES.square, 0.25));
  const wall = (more) => grid.toWall({ c: [300, 200, 450, 400], ...more });
  assert.deepEqual(wall(), { from: [-0.5, -0.5], to: [1, 1.5], blocks: "both", one_way: null, door: null });
  assert.deepEqual([0, 10, 20, 30, 40].map((sight) => wall({ sight }).blocks), ["movement", "movement", "both", "both", "both"]);
  assert.equal(wall({ move: 0 }).blocks, "sight");
  assert.deepEqual([1, 2].map((dir) => wall({ dir }).one_way), ["left", "right"]);
  const doors = (door) => [0, 1, 2].map((ds) => wall({ door, ds }).door);
  assert.deepEqual([0, 1, 2].map(doors), [[null, null, null], ["closed", "open", "closed"], [null, "open", null]]);
  assert.deepEqual([wall({ move: 0, sight: 0 }), wall({ c: [1, 2, 1, 2] })], [null, null]);
  refuses("`c`", () => wall({ c: [0, 0, 1, NaN] }));
  refuses("`c`", () => grid.toWall(null));
  refuses("`dir` is one of 0, 1, 2, not 3", () => wall({ dir: 3 }));
});

test("a grid refuses what it cannot convert", () => {
  refuses("`grid.type`", () => new FoundryGrid(scene(6)));
  refuses("`grid.type`", () => new FoundryGrid({}));
  refuses("`padding`", () => new FoundryGrid(scene(1, -1)));
  refuses("size", () => new FoundryGrid(scene(0), { subdivisions: 0 }));
  refuses("`hex`", () => new PixelGrid("hex", 50));
  refuses("a pixel", () => new PixelGrid("square", 50).toCell({ x: 1 }));
  refuses("an offset", () => new FoundryGrid(scene(2)).fromOffset({ i: 0.5, j: 0 }));
});

const line = (...pairs) => pairs.map(([x, y]) => ({ x, y }));
const RESOLUTION = { map_origin: { x: 2, y: 1 }, map_size: { x: 4, y: 3 }, pixels_per_grid: 64 };
const read = (more) => readUniversalVtt(JSON.stringify({ format: 0.3, resolution: RESOLUTION, ...more }));

test("a Universal VTT map", () => {
  const map = read({
    line_of_sight: [line([2, 1], [6, 1], [6, 1], [6, 2.25]), []],
    objects_line_of_sight: [line([3, 3], [4, 3])],
    portals: [{ bounds: line([6, 2.25], [6, 3]), closed: true }, { bounds: line([2, 2], [2, 3]), closed: false }],
    image: btoa("\x89PNG\r\n"),
  });
  assert.deepEqual(map.walls, {
    "wall-0-0": { from: [-0.5, -0.5], to: [3.5, -0.5] },
    "wall-0-2": { from: [3.5, -0.5], to: [3.5, 0.75] },
    "object-0-0": { from: [0.5, 1.5], to: [1.5, 1.5] },
    "door-0": { from: [3.5, 0.75], to: [3.5, 1.5], door: "closed" },
    "door-1": { from: [-0.5, 0.5], to: [-0.5, 1.5], door: "open" },
  });
  assert.deepEqual([map.columns, map.rows, map.grid.toPixel(map.walls["wall-0-0"].to)], [4, 3, { x: 256, y: 0 }]);
  assert.deepEqual(map.picture, { type: "image/png", bytes: new Uint8Array([0x89, 80, 78, 71, 13, 10]) });
  assert.equal(read({ image: btoa("RIFF\n\0\0\0WEBP") }).picture.type, "image/webp");
  assert.deepEqual([read().walls, read().picture], [{}, null]);
});

test("a malformed Universal VTT file is refused, with the place of its flaw", () => {
  refuses("must be JSON", () => readUniversalVtt("{"));
  refuses("as text", () => readUniversalVtt(new Uint8Array()));
  refuses("must be an object", () => readUniversalVtt("null"));
  const flaws = {
    "`resolution`": { resolution: [] },
    "`resolution.map_origin`": { resolution: { ...RESOLUTION, map_origin: 3 } },
    "`resolution.map_size`": { resolution: { ...RESOLUTION, map_size: { x: 0, y: 1 } } },
    "`resolution.pixels_per_grid`": { resolution: { ...RESOLUTION, pixels_per_grid: "64" } },
    "`line_of_sight` must be a list": { line_of_sight: {} },
    "`objects_line_of_sight[0][1]`": { objects_line_of_sight: [line([0, 0], [1, "1"])] },
    "`portals[0]`": { portals: [null] },
    "`portals[0].bounds` must have two": { portals: [{ bounds: line([0, 0]) }] },
    "`portals[0].closed`": { portals: [{ bounds: line([0, 0], [0, 1]), closed: "no" }] },
    base64: { image: "!" },
    PNG: { image: btoa("text") },
  };
  for (const [words, flaw] of Object.entries(flaws)) refuses(words, () => read(flaw));
});

test("any value anywhere in a Universal VTT file gives finite walls, or is refused as malformed", () => {
  const file = { resolution: RESOLUTION, line_of_sight: [line([2, 1], [6, 1])], portals: [{ bounds: line([6, 2], [6, 3]), closed: true }], image: "" };
  const paths = (value) => Object.entries(Object(value)).flatMap(([key, part]) => [[key], ...paths(part).map((rest) => [key, ...rest])]);
  const replaced = (value, [key, ...rest], by) =>
    key === undefined ? by : Object.assign(structuredClone(value), { [key]: replaced(value[key], rest, by) });
  const strangers = [undefined, null, true, 0, -1, 1e308, -1e308, 1e-320, "1", [], [[]], [null], {}, { x: 1 }, { x: 1e308, y: -1e308 }];
  for (const path of paths(file)) {
    for (const stranger of strangers) {
      try {
        const walls = Object.values(read(replaced(file, path, stranger)).walls);
        assert.ok(walls.flatMap((wall) => [...wall.from, ...wall.to]).every(Number.isFinite));
      } catch (error) {
        assert.equal(error.kind, "malformed", `${path.join(".")} as ${JSON.stringify(stranger)}: ${error}`);
      }
    }
  }
});
