// What is timed, as protocol messages. Each scenario is given `send`, and `lap(job, count, work)` to time some.

import { readFileSync } from "node:fs";

const LAPS = 5;
const SQUAD = 8;

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** `game.rules`, and items that each have a modifier, a reaction and a buff. */
export function game(items) {
  const item = (index) => `
item gadget_${index} "Gadget ${index}" is Trait {
  add ${(index % 3) + 1} to sensors when hp * 2 > max_hp
  activation {
    on hit by ally
    when distance <= ${(index % 5) + 2} and event.face >= ${(index % 10) + 10}
    do { apply "Spurred" to self until end of self's next turn { add 1 to speed } }
  }
}
`;
  return readFileSync(new URL("game.rules", import.meta.url), "utf8") + times(items, item).join("");
}

/** It has no need of replies, so it is given as its laps. */
export function compiling(source) {
  const message = JSON.stringify({ method: "compile", params: { files: { "game.rules": source } } });
  return times(3, () => ({ job: "Compile and load", count: 1, messages: [message] }));
}

/** Squads of four against four, out of each other's reach. The first does the same job whatever the size. */
export function skirmish({ send, lap }, { base64, tokens }) {
  const laps = (work) => times(LAPS, work);
  laps(() => {
    lap("Load a pack", 1, () => send("load_pack", { base64 }));
    send("drop_pack");
  });
  send("load_pack", { base64 });
  laps((done) => {
    if (done) send("drop_world");
    send("new_world", { seed: 1 });
    lap("Add a token", tokens, (token) => {
      const [squad, place] = [Math.floor(token / SQUAD), token % SQUAD];
      const at = [(squad % 12) * 40 + (place % 2) * 5, Math.floor(squad / 12) * 40 + (place >> 1) * 2];
      const values = { at, side: place % 2 ? "garrison" : "lancers", max_hp: 1000 };
      send("add_token", { name: `Unit ${token}`, template: "npc", items: ["rifle", `gadget_${token}`], values });
    });
  });

  const poll = (questions) => {
    let { prompts } = send("raise", { event: "poll", fields: { source: 0, questions } });
    while (prompts.length) ({ prompts } = send("answer", { prompt: prompts[0].id, value: true }));
  };
  laps(() => {
    lap("A whole attack", 20, () => send("act", { actor: 0, action: "skirmish", arguments: { target: 1 } }));
    lap("Undo an attack", 20, () => send("undo"));
    lap("An event and three bodies", 50, () => send("raise", { event: "rally", fields: { source: 0 } }));
    lap("Start and end a buff", 50, () => {
      send("end_effect", send("start_effect", { buff: { class: "braced_up" }, bearer: 0 }).value);
    });
    lap("Reach of 6", 10, () => send("reach", { wanted: { token: 0 }, budget: 6 }));
    lap("50 prompts", 1, () => poll(50));
    lap("500 prompts", 1, () => poll(500));
  });
  send("start_combat", { order: "fixed", seats: times(tokens, (token) => ({ token, initiative: -token })) });
  laps(() => lap("End a turn", 2 * SQUAD, () => send("end_turn")));
  laps(() => {
    const [save] = lap("Save", 1, () => send("save"));
    lap("Load", 1, () => send("load", { save, dry_run: true }));
  });
  // So many that the world forgets them at least twice in each lap.
  const comeAndGo = () => send("remove_token", send("add_token", { template: "npc", items: ["rifle"] }).value);
  laps(() => lap("Add and remove a token", 2 * tokens + 150, comeAndGo));
}

/** A `set` and a `reactions` for each of a workload's first events, as `dispatch-bench` does through the Rust API. */
export function dispatch({ send, lap }, { base64, workload: { tokens, events } }) {
  const status = (id) => ["concealed", "disengage", "provoke_immune", "intangible"][id] ?? `status_${id}`;
  send("load_pack", { base64 });
  send("new_world", { seed: 0 });
  for (const { q, r, team, max_hp, hp, heat, size, reaction, statuses, items } of tokens) {
    const values = { at: [q, r], side: `team_${team}`, max_hp, hp, heat, size, reaction: +reaction };
    for (const id of statuses) values[status(id)] = true;
    send("add_token", { values, items: items.map((item) => `item_${item}`) });
  }
  const [held, count] = [tokens.map((token) => new Set(token.statuses)), Math.min(200, Math.floor(events.length / LAPS))];
  const play = ({ mutation: { kind, token, args }, trigger, source, targets, amount, tags }) => {
    const toggle = (id) => [status(id), !held[token].delete(id) && Boolean(held[token].add(id))];
    const [stat, value] = kind === "move" ? ["at", args] : kind === "status" ? toggle(args[0]) : [kind, args[0]];
    send("set", { token, stat, value });
    const fields = { source, targets, amount, tags: tags.map((tag) => `tag_${tag}`) };
    send("reactions", { event: `trigger_${trigger}`, fields, phase: "on" });
  };
  times(LAPS, (done) => lap("Dispatch an event", count, (index) => play(events[done * count + index])));
}
