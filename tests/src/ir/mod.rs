//! A small pack built by hand, and the two engines side by side on it.

pub mod generate;

use turnwright_runtime::pack::intrinsics::Intrinsic;
use turnwright_runtime::pack::*;
use turnwright_runtime::{Command, EndReason, Fault, Host, NewToken, Refusal, Rules, Value, World};

/// The first of three pools, which the variants of [`MEMBERS`] choose among.
pub const POOLS: ColumnId = builtin::FIRST_CONDITION;
pub const MEMBERS: EnumId = EnumId(builtin::SHAPE_FORMS.0 + 1);
/// Two numbers.
pub const PAIR: Type = Type::Record(RecordId(builtin::PAST_MOVE.0 + 1));
/// Takes a number and gives one. It falls back on the first function.
pub const ASK: Subject = Subject::HostFunction(HostFunctionId(0));
/// More than a world first has room for.
pub const TOKENS: u32 = 11;

pub fn function(parameters: u16, registers: Vec<Type>, code: Vec<Instruction>) -> Function {
    Function { name: None, parameters, registers, returns: Type::Int, code, places: Vec::new() }
}

/// A function whose registers are all numbers.
pub fn numeric(parameters: u16, registers: usize, code: Vec<Instruction>) -> Function {
    function(parameters, vec![Type::Int; registers], code)
}

pub fn identity() -> Function {
    numeric(1, 1, vec![Instruction::Return { from: 0 }])
}

pub fn call(to: Register, function: u32, arguments: &[Register]) -> Instruction {
    Instruction::Call { to, function: FunctionId(function), arguments: arguments.into() }
}

pub fn intrinsic(to: Register, intrinsic: Intrinsic, subject: Subject, arguments: &[Register]) -> Instruction {
    Instruction::Intrinsic { to, site: Box::new(Site { intrinsic, subject, arguments: arguments.into() }) }
}

/// The first function must take one number. An instruction's place has its function as the line,
/// and its position as the first byte.
pub fn pack(functions: impl IntoIterator<Item = Function>) -> Pack {
    let field = |ty| Field { name: "field".into(), ty, default: None };
    let family = |count| {
        let variant = |index| Variant { name: format!("v{index}").into(), label: "".into() };
        Enum { name: "Family".into(), variants: (0..count).map(variant).collect() }
    };
    let event = |types: Vec<Type>| {
        let fields = [Type::Bool].into_iter().chain(types).map(field).collect();
        Event { name: "event".into(), fields, stages: Vec::new(), body: None }
    };
    let record = |types: Vec<Type>| Record { name: "Record".into(), fields: types.into_iter().map(field).collect() };
    let own = builtin::columns().map(|(name, ty, _)| Column { name: name.into(), ty, kind: ColumnKind::Engine });
    let pools = [0, 1, 2].map(|member| {
        let kind = ColumnKind::Pool { minimum: -Word::MAX, maximum: None, start: None, member, refills: Vec::new() };
        Column { name: format!("pool{member}").into(), ty: Type::Int, kind }
    });
    let placed = |(function, line): (Function, u32)| {
        let places = (0..function.code.len() as u32).map(|start| Place { file: 0, start, end: start + 1, line });
        Function { places: places.collect(), ..function }
    };
    let fallback = Some(FunctionId(0));
    let ask = HostFunction { name: "ask".into(), parameters: vec![Type::Int], returns: Type::Int, fallback };
    Pack {
        files: vec!["rules.tw".into()],
        enums: [1, 0, 0, 0, 0, own.len() + pools.len(), 0, 0, EndReason::ALL.len(), 1, 3, 3, 3]
            .map(family)
            .into_iter()
            .collect(),
        sides: vec![Side::default()],
        records: builtin::records().into_iter().chain([vec![Type::Int; 2]]).map(record).collect(),
        events: builtin::events().into_iter().map(event).collect(),
        columns: own.into_iter().chain(pools).collect(),
        classes: [Sort::Item, Sort::Effect]
            .map(|sort| Class { sort, is_kind: true, ..Class::default() })
            .into_iter()
            .collect(),
        host_functions: [ask].into_iter().collect(),
        functions: functions.into_iter().zip(0..).map(placed).collect(),
        ..Pack::default()
    }
}

pub fn world(rules: &Rules) -> World {
    let mut world = World::new(rules, 0).unwrap();
    for token in 0..TOKENS as i32 {
        let value = |member| (ColumnId(POOLS.0 + member), Value::Int(token * 10 - 30 + member as i32));
        let token = NewToken { values: (0..3).map(value).collect(), ..NewToken::default() };
        world.send(Command::AddToken(Box::new(token))).unwrap();
    }
    world
}

pub struct Engines {
    pub interpreted: World,
    pub native: World,
}

impl Engines {
    pub fn new(pack: Pack) -> Engines {
        let interpreted = world(&Rules::load(pack.clone()).unwrap());
        Engines { interpreted, native: world(&turnwright_jit::load_strictly(pack).unwrap()) }
    }

    pub fn with_host(mut self, host: impl Host + Clone + 'static) -> Engines {
        self.interpreted.set_host(host.clone()).unwrap();
        self.native.set_host(host).unwrap();
        self
    }

    /// The outcome, once both are seen to agree on it and on the fuel.
    #[track_caller]
    pub fn call(&mut self, function: u32, arguments: &[Value]) -> Result<Value, Fault> {
        let run = |world: &mut World| (world.call(FunctionId(function), arguments), world.fuel_used());
        let (expected, found) = (run(&mut self.interpreted), run(&mut self.native));
        assert_eq!(found, expected, "function {function} on {arguments:?}");
        found.0.map_err(|refusal| match refusal {
            Refusal::Fault(fault) => *fault,
            other => panic!("the call was refused: {other}"),
        })
    }
}
