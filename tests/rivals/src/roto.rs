//! The job in Roto, which reaches a host's data through getters, or else is handed it.

use roto::{FileTree, NoCtx, Package, Runtime, Val, library};

use crate::Pass;
use crate::job::{self, PREDICATES, STATS};

/// Only a pointer is copied for a call.
#[derive(Clone, Copy, PartialEq)]
struct Token(&'static job::Token);

fn runtime() -> Runtime<NoCtx> {
    let library = library! {
        #[copy] type Token = Val<Token>;

        impl Val<Token> {
            fn might(token: Val<Token>) -> i32 { token.0.0[0] }
            fn hp(token: Val<Token>) -> i32 { token.0.0[1] }
            fn max_hp(token: Val<Token>) -> i32 { token.0.0[2] }
        }
    };
    Runtime::from_lib(library).unwrap()
}

fn source(parameters: &str, read: fn(&str, &str) -> String) -> String {
    let function = |index| format!("fn holds_{index}({parameters}) -> bool {{ {} }}\n", job::predicate(index, read));
    (0..PREDICATES).map(function).collect()
}

fn source_with_getters() -> String {
    source("me: Token, source: Token", |token, stat| format!("{token}.{stat}()"))
}

fn source_with_arguments() -> String {
    let parameters = ["me", "source"].map(|token| STATS.map(|stat| format!("{token}_{stat}: i32")));
    source(&parameters.as_flattened().join(", "), |token, stat| format!("{token}_{stat}"))
}

fn compile(text: &str, runtime: &Runtime<NoCtx>) -> Package<NoCtx> {
    FileTree::test_file("predicates.roto", text, 0).compile(runtime).unwrap_or_else(|report| panic!("{report}"))
}

pub fn with_getters() -> Pass {
    let (mut package, tokens) = (compile(&source_with_getters(), &runtime()), &*job::tokens().leak());
    let get = |index| package.get_function::<fn(Val<Token>, Val<Token>) -> bool>(&format!("holds_{index}")).unwrap();
    let functions = Vec::from_iter((0..PREDICATES).map(get));
    let token = move |index: usize| Val(Token(&tokens[index]));
    Box::new(move || job::pass(|index, me, source| functions[index].call(token(me), token(source))))
}

type Flat = fn(i32, i32, i32, i32, i32, i32) -> bool;

pub fn with_arguments() -> Pass {
    let (mut package, tokens) = (compile(&source_with_arguments(), &Runtime::new()), job::tokens());
    let get = |index| package.get_function::<Flat>(&format!("holds_{index}")).unwrap();
    let functions = Vec::from_iter((0..PREDICATES).map(get));
    Box::new(move || {
        job::pass(|index, me, source| {
            let ([a, b, c], [d, e, f]) = (tokens[me], tokens[source]);
            functions[index].call(a, b, c, d, e, f)
        })
    })
}

/// The form that Roto compiles soonest, on a runtime that is already made.
pub fn compiling() -> Pass {
    let (text, runtime) = (source_with_arguments(), Runtime::new());
    Box::new(move || compile(&text, &runtime).get_function::<Flat>(&format!("holds_{}", PREDICATES - 1)).is_ok().into())
}
