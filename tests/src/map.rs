//! Setting out a map, for the tests and the benchmark of space.

use turnwright_runtime::{ColumnId, Command, NewToken, Rules, Status, TokenId, Value, World};

use crate::conformance::Failure;

pub fn column(rules: &Rules, name: &str) -> Result<ColumnId, Failure> {
    Ok(rules.column(name).ok_or_else(|| format!("the rules have no `{name}`"))?)
}

/// Adds a token with some of its properties, stats and conditions given by name.
pub fn add_token<'a>(
    world: &mut World,
    template: Option<&str>,
    values: impl IntoIterator<Item = (&'a str, Value)>,
) -> Result<TokenId, Failure> {
    let rules = world.rules().clone();
    let values = values.into_iter().map(|(name, value)| Ok((column(&rules, name)?, value)));
    let template = template.map(|name| rules.class(name).ok_or("there is no such template")).transpose()?;
    let token = NewToken { template, values: values.collect::<Result<_, Failure>>()?, ..NewToken::default() };
    match world.send(Command::AddToken(Box::new(token)))? {
        Status::Done(Value::Token(token)) => Ok(token),
        other => Err(format!("adding a token gave {other:?}").into()),
    }
}
