//! The job that every language does: tokens, and predicates on a pair of them.

pub const TOKENS: usize = 200;
pub const PREDICATES: usize = 200;
/// How many predicates listen to each event.
pub const LISTENERS: usize = 10;

pub const STATS: [&str; 3] = ["might", "hp", "max_hp"];

/// Its stats, in the order of [`STATS`].
pub type Token = [i32; 3];

pub fn tokens() -> Vec<Token> {
    let mut state = 1_u32;
    let mut roll = |sides: u32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((state >> 16) % sides + 1) as i32
    };
    (0..TOKENS).map(|_| [roll(20), roll(40), 40 + roll(20)]).collect()
}

/// Each multiplies two stats, which no index covers. `read` spells a stat of `me` or of `source`.
pub fn predicate(index: usize, read: impl Fn(&str, &str) -> String) -> String {
    let [[might, hp, max_hp], [their_might, their_hp, their_max_hp]] =
        ["me", "source"].map(|token| STATS.map(|stat| read(token, stat)));
    match index % 3 {
        0 => format!("{might} * {their_might} > {}", 150 + index),
        1 => format!("{hp} * {their_max_hp} + {} < {their_hp} * {max_hp}", 900 + index),
        _ => format!("({might} - {their_might}) * {hp} >= {their_hp} + {}", 100 + index),
    }
}

/// The events of one pass: each one's number and source.
pub fn events() -> impl Iterator<Item = (usize, usize)> {
    (0..5 * PREDICATES / LISTENERS).map(|turn| (turn % (PREDICATES / LISTENERS), turn * 7 % TOKENS))
}

pub fn evaluations() -> usize {
    events().count() * LISTENERS * TOKENS
}

/// Sums up one event's matches, each a predicate and a token, in any order.
pub fn checksum(matches: impl Iterator<Item = (usize, usize)>) -> u64 {
    matches.map(|(predicate, token)| (predicate * TOKENS + token + 1) as u64).sum()
}

/// Lists each event's matches as a host would, by asking `holds(predicate, token, source)` of them all.
pub fn pass(mut holds: impl FnMut(usize, usize, usize) -> bool) -> u64 {
    let (mut matches, mut sum) = (Vec::new(), 0);
    for (event, source) in events() {
        for predicate in event * LISTENERS..(event + 1) * LISTENERS {
            matches
                .extend((0..TOKENS).filter(|&token| holds(predicate, token, source)).map(|token| (predicate, token)));
        }
        sum += checksum(matches.drain(..));
    }
    sum
}
