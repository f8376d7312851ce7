//! The job in Lua 5.4. Tokens are plain tables, which it reads faster than a host's own objects.

use mlua::{Function, Lua, Table};

use crate::Pass;
use crate::job::{self, LISTENERS, PREDICATES, STATS};

fn scene(lua: &Lua) -> (Vec<Function>, Vec<Table>) {
    let function = |index| {
        let predicate = job::predicate(index, |token, stat| format!("{token}.{stat}"));
        lua.load(format!("return function(me, source) return {predicate} end")).eval().unwrap()
    };
    let table = |token| lua.create_table_from(STATS.into_iter().zip(token)).unwrap();
    ((0..PREDICATES).map(function).collect(), job::tokens().into_iter().map(table).collect())
}

/// The host calls each predicate for each token.
pub fn calling() -> Pass {
    let lua = Lua::new();
    let (functions, tokens) = scene(&lua);
    Box::new(move || {
        let _keeps_functions_alive = &lua;
        job::pass(|index, me, source| functions[index].call((&tokens[me], &tokens[source])).unwrap())
    })
}

/// Gives the checksum at once, which spares it the list of matches.
const LOOP: &str = "
local predicates, tokens = ...
return function(first, last, source)
  local tokens, sum = tokens, 0
  local count, source = #tokens, tokens[source + 1]
  for index = first, last do
    local holds = predicates[index + 1]
    for token = 1, count do
      if holds(tokens[token], source) then sum = sum + index * count + token end
    end
  end
  return sum
end";

/// The host calls once for each event.
pub fn looping() -> Pass {
    let lua = Lua::new();
    let sweep: Function = lua.load(LOOP).call(scene(&lua)).unwrap();
    Box::new(move || {
        let _keeps_functions_alive = &lua;
        let ask = |(event, source)| sweep.call::<u64>((event * LISTENERS, (event + 1) * LISTENERS - 1, source));
        job::events().map(ask).map(Result::unwrap).sum()
    })
}
