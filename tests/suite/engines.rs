//! Native code must agree with the interpreter on values, faults, their places and fuel.

use std::collections::BTreeSet;
use std::{panic, thread};

use turnwright_runtime::pack::Arithmetic::{Add, Subtract};
use turnwright_runtime::pack::Instruction::{self, *};
use turnwright_runtime::pack::intrinsics::Intrinsic;
use turnwright_runtime::pack::{Comparison, Function, FunctionId, Pack, Register, Subject, Type};
use turnwright_runtime::{Fault, FaultKind, Host, LoadError, Value, limits};
use turnwright_tests::fuzz;
use turnwright_tests::ir::generate::{EDGES, OPERATORS};
use turnwright_tests::ir::{ASK, Engines, call, function, identity, intrinsic, numeric, pack, world};

/// Its kind, and the function and instruction that it is at.
fn summary(fault: Fault) -> (FaultKind, u32, usize) {
    let location = fault.location.expect("a place");
    (fault.kind, location.line, location.bytes.start)
}

/// Counts its argument down to zero, through the instruction that `recurse` makes, at position 6.
fn countdown(recurse: Instruction, registers: usize, after: Vec<Instruction>) -> Function {
    let mut code = vec![
        Constant { to: 1, value: 1 },
        Compare { to: 2, operator: Comparison::Less, left: 0, right: 1 },
        Branch { condition: 2, when: false, target: 4 },
        Return { from: 0 },
        Arithmetic { to: 0, operator: Subtract, left: 0, right: 1 },
        Copy { to: 1, from: 0 },
        recurse,
    ];
    code.extend(after.into_iter().chain([Return { from: 0 }]));
    let mut registers = vec![Type::Int; registers];
    registers[2] = Type::Bool;
    function(1, registers, code)
}

#[test]
fn generated_functions_agree() {
    let outcomes = fuzz::engines::seeds().into_iter().flat_map(|choices| fuzz::engines::outcomes(&choices));
    let name = |outcome: Result<_, Fault>| outcome.map_or_else(|fault| format!("{:?}", fault.kind), |_| "Done".into());
    let outcomes: BTreeSet<_> = outcomes.map(name).collect();
    for wanted in ["Done", "DivisionByZero", "Overflow", "OutOfRange", "Absent", "TooMany"] {
        assert!(outcomes.iter().any(|outcome| outcome.starts_with(wanted)), "no {wanted} among {outcomes:?}");
    }
}

#[test]
fn arithmetic_agrees_at_the_edges() {
    for operator in OPERATORS {
        let apply = Arithmetic { to: 0, operator, left: 0, right: 1 };
        // Cranelift has other ways to work with a constant.
        let by_constant = |value| numeric(1, 2, vec![Constant { to: 1, value }, apply.clone(), Return { from: 0 }]);
        let by_argument = numeric(2, 2, vec![apply.clone(), Return { from: 0 }]);
        let mut engines = Engines::new(pack(EDGES.map(by_constant).into_iter().chain([by_argument])));
        for left in EDGES {
            for (right, id) in EDGES.into_iter().zip(0..) {
                let (expected, arguments) = (
                    operator.apply(left, right).map(Value::Int).map_err(FaultKind::from),
                    [left, right].map(Value::Int),
                );
                assert_eq!(engines.call(id, &arguments[..1]).map_err(|fault| fault.kind), expected);
                assert_eq!(engines.call(EDGES.len() as u32, &arguments).map_err(|fault| fault.kind), expected);
            }
        }
    }
}

#[test]
fn fuel_runs_out_at_the_same_place() {
    // Dead code makes a turn of the loop, or entering the function, dear.
    let padding = |count| vec![Return { from: 0 }; count];
    let spin = [vec![Jump { target: 1_001 }], padding(1_000), vec![Jump { target: 0 }]].concat();
    let calling = vec![call(0, 0, &[0]), Jump { target: 0 }];
    let ranging = vec![
        Constant { to: 1, value: 1 },
        intrinsic(2, Intrinsic::Range, Subject::None, &[1, 0]),
        call(0, 0, &[0]),
        Jump { target: 1 },
    ];
    let ranging = function(1, vec![Type::Int, Type::Int, Type::Unit], ranging);
    let mut engines =
        Engines::new(pack([numeric(1, 1, padding(2_500)), numeric(1, 1, spin), numeric(1, 1, calling), ranging]));
    let mut fault = |id, argument| summary(engines.call(id, &[Value::Int(argument)]).unwrap_err());
    assert_eq!(fault(1, 0), (FaultKind::OutOfFuel, 1, 1_001));
    assert_eq!(fault(2, 0), (FaultKind::OutOfFuel, 2, 0));
    assert_eq!(fault(3, 100).0, FaultKind::OutOfFuel);
}

#[test]
fn recursion_stops_at_the_same_depth() {
    for recurse in [call(0, 0, &[0]), intrinsic(0, Intrinsic::CallHost, ASK, &[0])] {
        let mut engines = Engines::new(pack([countdown(recurse, 3, Vec::new())]));
        let deepest = limits::CALL_DEPTH as i32 - 1;
        assert_eq!(engines.call(0, &[Value::Int(deepest)]), Ok(Value::Int(0)));
        let fault = engines.call(0, &[Value::Int(deepest + 1)]).unwrap_err();
        assert_eq!(summary(fault), (FaultKind::CallsTooDeep, 0, 6));
    }
}

#[test]
fn large_functions_agree_and_keep_to_a_small_stack() {
    // Small enough to compile; with too large a frame; and too long to try.
    for live in [100, 700, 3_000] {
        let kept = 3..3 + live as Register;
        let mut after: Vec<_> = kept.clone().map(|to| call(to, 0, &[1])).collect();
        after.extend(kept.map(|right| Arithmetic { to: 0, operator: Add, left: 0, right }));
        let large = countdown(call(0, 2, &[0]), 3 + live, after);
        let small = numeric(1, 1, vec![call(0, 1, &[0]), Return { from: 0 }]);
        let mut engines = Engines::new(pack([identity(), large, small]));
        let run = move || {
            assert_eq!(engines.call(2, &[Value::Int(4)]), Ok(Value::Int(6 * live as i32)));
            for id in [1, 2] {
                assert_eq!(engines.call(id, &[Value::Int(1_000)]).unwrap_err().kind, FaultKind::CallsTooDeep);
            }
        };
        thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
    }
}

#[test]
fn a_list_is_still_read_after_the_heap_moves() {
    let grow = vec![
        Constant { to: 1, value: 0 },
        intrinsic(2, Intrinsic::Range, Subject::None, &[1, 0]),
        Element { to: 0, list: 2, index: 0 },
        Return { from: 0 },
    ];
    let keep = vec![
        intrinsic(2, Intrinsic::List, Subject::Type(Type::Int), &[0]),
        Length { to: 1, list: 2 },
        call(1, 0, &[0]),
        Constant { to: 0, value: 0 },
        Element { to: 0, list: 2, index: 0 },
        Arithmetic { to: 0, operator: Add, left: 0, right: 1 },
        Return { from: 0 },
    ];
    let functions = [grow, keep].map(|code| function(1, vec![Type::Int, Type::Int, Type::Int.list()], code));
    assert_eq!(Engines::new(pack(functions)).call(1, &[Value::Int(500_000)]), Ok(Value::Int(1_000_000)));
}

#[test]
fn a_hosts_panic_is_a_fault_on_both_engines() {
    #[derive(Clone)]
    struct Touchy;

    impl Host for Touchy {
        fn call(&mut self, _: &str, arguments: &[Value]) -> Option<Result<Value, String>> {
            match arguments {
                [Value::Int(0)] => panic::resume_unwind(Box::new("zero")),
                _ => Some(Err("not now".into())),
            }
        }
    }

    let asking = numeric(1, 1, vec![intrinsic(0, Intrinsic::CallHost, ASK, &[0]), Return { from: 0 }]);
    let outer = numeric(1, 1, vec![call(0, 1, &[0]), Return { from: 0 }]);
    let mut engines = Engines::new(pack([identity(), asking, outer])).with_host(Touchy);
    for number in [0, 1] {
        assert!(matches!(summary(engines.call(2, &[Value::Int(number)]).unwrap_err()), (FaultKind::Host { .. }, 1, 0)));
    }
}

#[test]
fn threads_share_one_set_of_rules() {
    let after = vec![Arithmetic { to: 0, operator: Add, left: 0, right: 1 }];
    let rules = turnwright_jit::load(pack([countdown(call(0, 0, &[0]), 3, after)])).unwrap();
    let play = |mut world: turnwright_runtime::World| {
        for count in (0..150).cycle().take(3_000) {
            assert_eq!(world.call(FunctionId(0), &[Value::Int(count)]), Ok(Value::Int((0..count).sum())));
        }
    };
    let threads = [(); 4].map(|()| world(&rules)).map(|world| thread::spawn(move || play(world)));
    // The worlds alone now keep the code alive.
    drop(rules);
    threads.into_iter().for_each(|thread| thread.join().unwrap());
}

#[test]
fn a_damaged_pack_is_refused() {
    let unset = || pack([numeric(1, 2, vec![Return { from: 1 }])]);
    assert!(matches!(turnwright_jit::load(unset()), Err(LoadError::Damaged(_))));
    assert!(matches!(turnwright_jit::load_strictly(unset()), Err(LoadError::Damaged(_))));
}

#[test]
fn a_pack_may_have_no_functions() {
    turnwright_jit::load_strictly(Pack { host_functions: Default::default(), ..pack([]) }).unwrap();
}
