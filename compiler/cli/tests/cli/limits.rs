//! Past a limit there is a short, clear refusal, within a gigabyte. Well short of it, all is as usual.

#![cfg(target_os = "linux")]

use crate::{Ran, folder, has};

fn confined(arguments: &str, text: &str) -> Ran {
    folder(&[("a.rules", text)]).run_after("ulimit -v 1000000 -t 90", arguments)
}

/// So many lines, with each one's number for `#` and the next for `@`.
fn lines(count: usize, line: &str) -> String {
    (0..count)
        .map(|index| line.replace('#', &index.to_string()).replace('@', &(index + 1).to_string()) + "\n")
        .collect()
}

fn scene(declarations: &str, body: &str) -> String {
    format!("{declarations}\nscene s {{\n{body}\n}}")
}

#[track_caller]
fn limit(rules: impl Fn(usize) -> String, [plenty, too_many]: [usize; 2], refusal: &str) {
    confined("run", &rules(plenty)).exits(0);
    let out = confined("run", &rules(too_many)).exits(1);
    let error = &out[out.find("error").unwrap()..];
    has(error, refusal);
    assert!(error.len() < 2000, "{error}");
}

#[test]
fn a_file_is_not_read_past_its_limit() {
    confined("check", &lines(20_000, "// A long comment, of which a large file has a great many: #")).exits(0);
    let folder = folder(&[]);
    std::fs::File::create(folder.path("a.rules")).unwrap().set_len(4 << 30).unwrap();
    folder.run_after("ulimit -v 1000000", "check").refuses("larger than 16 MB");
}

#[test]
fn what_is_written() {
    let value = |value: String| scene("", &format!("say \"{{{value}}}\""));
    limit(|n| value("(".repeat(n) + "1" + &")".repeat(n)), [60, 100_000], "at most 64 brackets");
    limit(|n| value("1 + ".repeat(n) + "1"), [190, 20_000], "more than 200 steps");
    limit(|n| scene("", &format!("say \"{}\"", "a".repeat(n))), [10_000, 100_001], "at most 100000 bytes");
    limit(|n| scene(&format!("stat {} = 1", "a".repeat(n)), ""), [200, 100_000], "at most 200 characters");
    limit(|n| scene(&format!("stat {}a = 1", "a.".repeat(n)), ""), [99, 100_000], "at most 200 characters");
    limit(|n| value(format!("roll({n}d6)")), [1000, 1001], "at most 1000 dice");
}

#[test]
fn what_is_declared() {
    let kinds = |n| scene(&format!("{}kind K{}\nitem a is K0", lines(n - 1, "kind K# is K@"), n - 1), "");
    limit(kinds, [30, 31], "over 30 kinds");
    let movements = |n| scene(&format!("{}movement m{} {{}}", lines(n - 1, "movement m# is m@ {}"), n - 1), "");
    limit(movements, [32, 33], "over 32 types");
    limit(|n| scene(&lines(n, "side s#"), ""), [1000, 1001], "at most 1000 sides");
    let families = |n| scene(&format!("enum E {{\n{}}}\n{}", lines(n, "v#,"), lines(n, "stat s#[E] = 1")), "");
    limit(families, [30, 2000], "more than 50000 stats");
    limit(|n| scene(&format!("record R({})", lines(n, "f#: Int = 1,")), ""), [100, 101], "at most 100 parameters");
    limit(|n| scene(&format!("item a {{\n{}}}", lines(n, "var v# = 1")), ""), [100, 20_000], "at most 100 `var`s");
    let wildcard = |n| scene(&format!("{}buff b {{ add 1 to all.* }}", lines(n, "stat all.s# = 1")), "");
    limit(wildcard, [1000, 1001], "at most 1000 stats");
}

#[test]
fn what_multiplies() {
    let too_many = "more than 5000000 things in all";
    let family = |n| format!("enum E {{\n{}}}\nstat s[E] = 1\nscene var key: E = v0\n", lines(n, "v#,"));
    limit(|n| scene(&(family(n) + &lines(n, "stat r# = self.s[key]")), ""), [300, 3000], too_many);
    let heirs = |n| format!("kind K {{\n{}}}\n{}", lines(n, "add # to span"), lines(n, "item i# is K"));
    limit(|n| scene(&heirs(n), ""), [300, 3000], too_many);
    let wards = |n| lines(n, "item w# { suppress c }\nbuff b# {\ncategory c\nadd 1 to span\n}") + "category c";
    limit(|n| scene(&wards(n), ""), [300, 3000], too_many);
    let copies = |n| {
        format!("{}activation a {{\n{}do {{\n{}}}\n}}", lines(n, "event e#"), lines(n, "on e#"), lines(n, "say \"#\""))
    };
    limit(|n| scene(&copies(n), ""), [30, 2000], "too many clauses");
}

#[test]
fn a_match_lists_only_the_first_cases_that_it_misses() {
    let rules = |n| format!("enum E {{\n{}}}\nfn f(e: E) -> Int {{ match e {{ v0 => 1 }} }}", lines(n, "v#,"));
    has(&confined("check", &rules(1000)).exits(1), "`v9`, `v10` and 989 more");
    has(&confined("check", &rules(1001)).exits(1), "add `else => ...`");
}

#[test]
fn what_rules_make() {
    let doubled =
        |first: &str, twice: &str, n| scene("", &format!("var a = {first}\nfor _ in range(1, {n}) {{ a = {twice} }}"));
    limit(|n| doubled("[1]", "a + a", n), [19, 60], "1000000 elements in one list");
    limit(|n| doubled("\"a\"", "\"{a}{a}\"", n), [10, 60], "4000000 bytes in one text");
    limit(|n| doubled("d6", "a + a", n), [9, 60], "at most 1000 dice");
    let said =
        |n| scene("", &format!("var a = \"{}\"\nfor n in range(1, {n}) {{ a = \"{0}{{n}}\" }}", "a".repeat(90_000)));
    limit(said, [100, 100_000], "bytes in one command");
}

#[test]
fn what_a_world_keeps() {
    let crowd = |declarations: String| move |n| scene(&declarations, &format!("for _ in range(1, {n}) {{ token() }}"));
    limit(crowd("token var hoard = range(1, 50000)".into()), [10, 1000], "bytes in one world");
    let pools = format!("enum E {{\n{}}}\n{}", lines(100, "v#,"), lines(100, "pool p#[E]"));
    limit(crowd(pools), [10, 10_000], "bytes in one world");
}

#[test]
fn what_rules_do() {
    let calls = |n| scene("fn f(n: Int) -> Int { if n > 0 { f(n - 1) } else { 0 } }", &format!("let _ = f({n})"));
    limit(calls, [190, 1_000_000], "more than 200 deep");
    let cascade = |n| scene("event e(n: Int) { if n > 0 { e(n - 1) } }", &format!("e({n})"));
    limit(cascade, [90, 1_000_000], "more than 100 deep");
    let prompts = |n| scene("", &format!("let t = token()\nfor _ in range(1, {n}) {{ if ask t \"Go on?\" {{}} }}"));
    limit(prompts, [1000, 1_000_000], "10000 questions");
    let work = |n| scene("", &format!("let all = range(1, {n})\nfor _ in all {{ for _ in all {{}} }}"));
    limit(work, [1000, 1_000_000], "too much work");
}

#[test]
fn the_map() {
    let token =
        |field: &'static str| move |n| scene("", &format!("let _ = token({})", field.replace('#', &format!("{n}"))));
    limit(token("at: (#, 0)"), [4000, 4001], "more than 4000 cells");
    limit(token("elevation: -#"), [4000, 4001], "4000 cells above or below");
    limit(token("span: #"), [20, 21], "20 cells across");
    limit(|n| scene(&format!("buff big {{ add {n} to span }}"), "apply big to token()"), [19, 20], "20 cells across");
    let climb = |n| {
        scene("movement walk {}", &format!("paint([(1, 0)], height: 4000)\nmove(token(), [(1, 0)], walk, offset: {n})"))
    };
    limit(climb, [0, 1], "4000 cells above or below");
    let mud = |n| format!("movement walk {{}}\nbuff mud {{\narea burst(bearer, 2)\nterrain difficult({n})\n}}");
    limit(
        |n| scene(&mud(n), "let t = token()\napply mud to t\nmove(t, [(1, 0)], walk)"),
        [4000, 4001],
        "4000 for a penalty",
    );
    limit(|n| scene("", &format!("paint(cells_in(blast((0, 0), {n})), penalty: 1)")), [150, 501], "at most 500 cells");
}

#[test]
fn areas_that_all_overlap() {
    let aura = "stat s = 1\nbuff z {\narea burst(bearer, 5)\ninside self or ally { add 1 to s }\n}";
    let crowd = |n| scene(aura, &format!("for _ in range(1, {n}) {{ apply z to token() }}"));
    limit(crowd, [50, 2000], "too much work");
}

#[test]
fn a_long_order_of_play() {
    let seats = "start combat token()\nfor _ in range(1, 2000) { set_initiative(token(), 0) }";
    let rounds = |n| scene("", &format!("{seats}\nfor n in range(1, {n}) {{ set_initiative(tokens()[0], n) }}"));
    limit(rounds, [10, 100_000], "bytes in one command");
}

#[test]
fn only_the_first_of_many_unknown_names_are_searched_for() {
    let out = confined("check --format short", &lines(5000, "stat armour_# = armor_@")).exits(1);
    assert_eq!((out.lines().count(), out.matches("did you mean").count()), (5000, 100));
}

#[test]
fn a_long_line_of_constants_is_checked_for_circles() {
    let constants = lines(10_000, "const c#: Int = c@");
    confined("check", &format!("{constants}const c10000 = 1")).exits(0);
    let out = confined("check --format short", &format!("{constants}const c10000: Int = c9999")).exits(1);
    assert_eq!(out.matches("depends on itself").count(), 2, "{out}");
}

#[test]
fn reads_pass_up_a_long_line_of_calls_once() {
    let functions = lines(700, "stat s# = 1\nfn f#(t: Token) -> Int { t.s# + f@(t) }");
    let rules = format!("{functions}fn f700(t: Token) -> Int {{ t.total }}\nstat total = f0(self)");
    has(&confined("check", &rules).exits(1), "`total` depends on itself");
}

#[test]
fn wildcards_over_many_stats_fit() {
    confined("check", &lines(1000, "stat all.s# = 1\nbuff b# { add 1 to all.* }")).exits(0);
}
