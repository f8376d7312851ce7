//! Generated well-typed functions give what they mean, with the same faults and fuel on both engines.
//!
//! Each term is made twice over: as text, and as a Rust closure that says what the text means.

use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::{Union, ValueTree};
use proptest::test_runner::TestRunner;
use turnwright_runtime::{FaultKind, Refusal, Value, World};
use turnwright_tests::{engines, pack};

/// The names in scope. A lambda or a loop hides `a`, and a variable hides `b`.
#[derive(Clone, Debug)]
struct Scope {
    a: i32,
    b: i32,
    list: Vec<i32>,
    maybe: Option<i32>,
}

type Meaning<T> = Result<T, FaultKind>;
type Model<T> = Rc<dyn Fn(&Scope) -> Meaning<T>>;

#[derive(Clone)]
struct Term<T> {
    text: String,
    meaning: Model<T>,
}

impl<T> Term<T> {
    fn new(text: String, meaning: impl Fn(&Scope) -> Meaning<T> + 'static) -> Term<T> {
        Term { text, meaning: Rc::new(meaning) }
    }

    fn of(&self, scope: &Scope) -> Meaning<T> {
        (self.meaning)(scope)
    }

    /// As the body of a lambda.
    fn at(&self, scope: &Scope, a: i32) -> Meaning<T> {
        self.of(&Scope { a, ..scope.clone() })
    }

    fn each(&self, scope: &Scope, list: Vec<i32>) -> Meaning<Vec<(i32, T)>> {
        list.into_iter().map(|a| Ok((a, self.at(scope, a)?))).collect()
    }
}

impl Term<bool> {
    /// The first element for which this is as sought. Later ones are not tried.
    fn seek(&self, scope: &Scope, list: Vec<i32>, sought: bool) -> Meaning<Option<i32>> {
        list.into_iter().find_map(|a| self.at(scope, a).map(|it| (it == sought).then_some(a)).transpose()).transpose()
    }
}

impl<T> fmt::Debug for Term<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// One form: its parts, its text and its meaning.
macro_rules! form {
    ($($part:ident: $terms:expr),* => $text:literal, |$scope:ident| $meaning:expr) => {
        (Just(()), $($terms.clone(),)*)
            .prop_map(|((), $($part,)*)| Term::new(format!(concat!("(", $text, ")") $(, $part = $part)*), move |$scope| Ok($meaning)))
            .boxed()
    };
}

#[derive(Clone)]
struct Terms {
    int: BoxedStrategy<Term<i32>>,
    bool: BoxedStrategy<Term<bool>>,
    list: BoxedStrategy<Term<Vec<i32>>>,
    maybe: BoxedStrategy<Term<Option<i32>>>,
}

fn numbers() -> impl Strategy<Value = i32> + Clone {
    prop_oneof![12 => -4..9, 1 => select(vec![i32::MAX, -i32::MAX, 46_341, -65_536])]
}

fn fit(number: i64) -> Meaning<i32> {
    i32::try_from(number).ok().filter(|&number| number != i32::MIN).ok_or(FaultKind::Overflow)
}

fn add(left: i32, right: i32) -> Meaning<i32> {
    fit(i64::from(left) + i64::from(right))
}

fn times(left: i32, right: i32) -> Meaning<i32> {
    fit(i64::from(left) * i64::from(right))
}

fn divide(left: i32, right: i32) -> Meaning<i32> {
    if right == 0 { Err(FaultKind::DivisionByZero) } else { Ok((f64::from(left) / f64::from(right)).floor() as i32) }
}

fn element(list: &[i32], position: i32) -> Option<i32> {
    list.get(usize::try_from(position).ok()?).copied()
}

fn leaves() -> Terms {
    Terms {
        int: Union::new([form!(=> "a", |s| s.a), form!(=> "b", |s| s.b), form!(n: numbers() => "{n}", |_s| n)]).boxed(),
        bool: form!(truth: any::<bool>() => "{truth}", |_s| truth),
        list: form!(=> "list", |s| s.list.clone()),
        maybe: form!(=> "maybe", |s| s.maybe),
    }
}

#[rustfmt::skip]
fn deeper(Terms { int, bool, list, maybe }: Terms) -> Terms {
    let ints = [
        int.clone(),
        form!(x: int, y: int => "{x:?} + {y:?}", |s| add(x.of(s)?, y.of(s)?)?),
        form!(x: int, y: int => "{x:?} - {y:?}", |s| add(x.of(s)?, -y.of(s)?)?),
        form!(x: int, y: int => "{x:?} * {y:?}", |s| times(x.of(s)?, y.of(s)?)?),
        form!(x: int, y: int => "{x:?} / {y:?}", |s| divide(x.of(s)?, y.of(s)?)?),
        form!(x: int, y: int => "{x:?} * {y:?}%", |s| divide(times(x.of(s)?, y.of(s)?)?, 100)?),
        form!(x: int, y: int => "max({x:?}, -{y:?})", |s| x.of(s)?.max(-y.of(s)?)),
        form!(x: int, y: int => "(2d6 + {x:?} - {y:?}).flat", |s| add(x.of(s)?, -y.of(s)?)?),
        form!(x: int, y: int => "Pair({x:?}, {y:?}).second", |s| (x.of(s)?, y.of(s)?).1),
        form!(c: bool, x: int, y: int => "if {c:?} {{ {x:?} }} else {{ {y:?} }}", |s| if c.of(s)? { x.of(s)? } else { y.of(s)? }),
        form!(x: int, y: int => "match {x:?} {{ 0, 1 => {y:?}, else => 7 }}", |s| if matches!(x.of(s)?, 0 | 1) { y.of(s)? } else { 7 }),
        form!(m: maybe, x: int => "{m:?} or {x:?}", |s| m.of(s)?.map_or_else(|| x.of(s), Ok)?),
        form!(x: int => "if maybe != none {{ maybe }} else {{ {x:?} }}", |s| s.maybe.map_or_else(|| x.of(s), Ok)?),
        form!(l: list, x: int => "{l:?}[{x:?}]", |s| element(&l.of(s)?, x.of(s)?).ok_or(FaultKind::OutOfRange)?),
        form!(l: list, c: bool => "{l:?}.count(a => {c:?})", |s| c.each(s, l.of(s)?)?.iter().filter(|it| it.1).count() as i32),
        form!(l: list, x: int => "{l:?}.sum(a => {x:?})", |s| l.of(s)?.into_iter().try_fold(0, |sum, a| add(sum, x.at(s, a)?))?),
        form!(x: int, l: list, skip: bool, y: int, stop: bool =>
            "if true {{\nvar b = {x:?}\nfor a in {l:?} {{\nif {skip:?} {{ continue }}\nb += {y:?}\nif {stop:?} {{ break }}\n}}\nb\n}} else {{ 0 }}",
            |s| {
                let mut inner = Scope { b: x.of(s)?, ..s.clone() };
                for a in l.of(&inner)? {
                    if skip.at(&inner, a)? { continue }
                    inner.b = add(inner.b, y.at(&inner, a)?)?;
                    if stop.at(&inner, a)? { break }
                }
                inner.b
            }),
    ];
    let bools = [
        form!(x: int, y: int => "{x:?} < {y:?}", |s| x.of(s)? < y.of(s)?),
        form!(x: int, y: int => "{x:?} >= {y:?}", |s| x.of(s)? >= y.of(s)?),
        form!(m: maybe, x: int => "{m:?} == {x:?}", |s| m.of(s)? == Some(x.of(s)?)),
        form!(l: list, k: list => "{l:?} != {k:?}", |s| l.of(s)? != k.of(s)?),
        form!(x: int, y: int => "Pair({x:?}, 1) == Pair({y:?}, 1)", |s| x.of(s)? == y.of(s)?),
        form!(c: bool, d: bool => "{c:?} and not {d:?}", |s| c.of(s)? && !d.of(s)?),
        form!(c: bool, d: bool => "{c:?} or {d:?}", |s| c.of(s)? || d.of(s)?),
        form!(l: list, x: int => "{l:?} has {x:?}", |s| l.of(s)?.contains(&x.of(s)?)),
        form!(l: list, c: bool => "{l:?}.any(a => {c:?})", |s| c.seek(s, l.of(s)?, true)?.is_some()),
        form!(l: list, c: bool => "{l:?}.all(a => {c:?})", |s| c.seek(s, l.of(s)?, false)?.is_none()),
    ];
    let lists = [
        list.clone(),
        form!(x: int, y: int => "[{x:?}, {y:?}]", |s| vec![x.of(s)?, y.of(s)?]),
        form!(l: list, k: list => "{l:?} + {k:?}", |s| [l.of(s)?, k.of(s)?].concat()),
        form!(l: list, k: list => "{l:?} - {k:?}", |s| { let (l, k) = (l.of(s)?, k.of(s)?); l.into_iter().filter(|a| !k.contains(a)).collect() }),
        form!(l: list, x: int => "{l:?}.reversed.take({x:?})", |s| l.of(s)?.into_iter().rev().take(x.of(s)?.max(0) as usize).collect()),
        form!(l: list, x: int => "{l:?}.map(a => {x:?})", |s| x.each(s, l.of(s)?)?.into_iter().map(|it| it.1).collect()),
        form!(l: list, k: list => "{l:?}.flat_map(a => {k:?})", |s| k.each(s, l.of(s)?)?.into_iter().flat_map(|it| it.1).collect()),
        form!(l: list, c: bool => "{l:?}.where(a => {c:?})", |s| c.each(s, l.of(s)?)?.into_iter().filter(|it| it.1).map(|it| it.0).collect()),
        form!(l: list, x: int => "{l:?}.sort_by(a => {x:?})", |s| { let mut keyed = x.each(s, l.of(s)?)?; keyed.sort_by_key(|it| it.1); keyed.into_iter().map(|it| it.0).collect() }),
    ];
    let maybes = [
        maybe.clone(),
        form!(l: list => "{l:?}.last", |s| l.of(s)?.pop()),
        form!(l: list => "{l:?}.min", |s| l.of(s)?.into_iter().min()),
        form!(l: list, x: int => "{l:?}.get({x:?})", |s| element(&l.of(s)?, x.of(s)?)),
        form!(l: list, x: int => "{l:?}.max_by(a => {x:?})", |s| x.each(s, l.of(s)?)?.into_iter().min_by_key(|it| -it.1).map(|it| it.0)),
        form!(l: list, x: int => "{l:?}.position_of({x:?})", |s| { let (l, x) = (l.of(s)?, x.of(s)?); l.iter().position(|&a| a == x).map(|it| it as i32) }),
        form!(l: list, c: bool => "{l:?}.find(a => {c:?})", |s| c.seek(s, l.of(s)?, true)?),
        form!(c: bool, x: int => "if {c:?} {{ {x:?} }} else {{ maybe }}", |s| if c.of(s)? { Some(x.of(s)?) } else { s.maybe }),
    ];
    Terms { int: Union::new(ints).boxed(), bool: Union::new(bools).boxed(), list: Union::new(lists).boxed(), maybe: Union::new(maybes).boxed() }
}

#[test]
fn functions_mean_the_same_on_both_engines() {
    let mut runner = TestRunner::deterministic();
    let terms = (0..3).fold(leaves(), |terms, _| deeper(terms)).int;
    let terms: Vec<_> = (0..400).map(|_| terms.new_tree(&mut runner).unwrap().current()).collect();
    let declare =
        |(index, term)| format!("fn f{index}(a: Int, b: Int, list: [Int], maybe: Int?) -> Int {{ {term:?} }}\n");
    let text = terms.iter().enumerate().map(declare).collect::<String>() + "record Pair(first: Int, second: Int)";
    let mut worlds = engines(pack(&text)).map(|(_, rules)| World::new(&rules, 0).unwrap());

    let scopes = (numbers(), numbers(), proptest::collection::vec(numbers(), 0..5), proptest::option::of(numbers()));
    let mut outcomes = BTreeSet::new();
    for (index, term) in terms.iter().enumerate().flat_map(|it| [it; 12]) {
        let (a, b, list, maybe) = scopes.new_tree(&mut runner).unwrap().current();
        let arguments: [Value; 4] = [a.into(), b.into(), list.clone().into(), maybe.into()];
        let [interpreted, native] = worlds.each_mut().map(|world| {
            let function = world.rules().function(&format!("f{index}")).unwrap();
            let result = world.call(function, &arguments).map_err(|refusal| match refusal {
                Refusal::Fault(fault) => fault,
                other => panic!("{other}"),
            });
            (result, world.fuel_used())
        });
        let scope = Scope { a, b, list, maybe };
        assert_eq!(interpreted, native, "{term:?} with {scope:?}");
        let meant = term.of(&scope).map(Value::Int);
        assert_eq!(native.0.map_err(|fault| fault.kind), meant, "{term:?} with {scope:?}");
        outcomes.insert(meant.map_or_else(|fault| format!("{fault:?}"), |_| "Value".into()));
    }
    assert_eq!(Vec::from_iter(outcomes), ["DivisionByZero", "OutOfRange", "Overflow", "Value"]);
}
