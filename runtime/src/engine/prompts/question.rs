//! Questions that the rules put to players.

use serde::{Deserialize, Serialize};

use crate::data::{Dice, Player, Sender, Text, TokenId, Value};
use crate::program::Reaction;

/// Never reused in one world, so that a late answer cannot land on another question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct PromptId(pub u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prompt {
    pub id: PromptId,
    /// Who may answer besides the GM.
    pub player: Option<Player>,
    pub question: Question,
}

impl Prompt {
    pub fn is_for(&self, sender: &Sender) -> bool {
        !matches!(sender, Sender::Player(player) if self.player.as_ref() != Some(player))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Question {
    /// The token whose player is asked. With none, the GM is.
    pub to: Option<TokenId>,
    pub text: Text,
    pub kind: QuestionKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", content = "data", rename_all = "snake_case")]
pub enum QuestionKind {
    /// Answered with a [`Value::Bool`].
    Offer(Reaction),
    /// Answered with a [`Value::Bool`].
    Confirm,
    /// Answered with an option's position from 0, or with `up_to`, a list of positions.
    Choose {
        options: Vec<Value>,
        up_to: Option<u32>,
    },
    Number {
        least: i32,
        most: i32,
    },
    /// Answered with `true` to have the dice rolled, `false` to decline, or the total of real dice.
    Roll(Dice),
}

impl QuestionKind {
    /// The answer that does least.
    pub fn default_answer(&self) -> Value {
        match self {
            QuestionKind::Offer(_) | QuestionKind::Confirm | QuestionKind::Roll(_) => Value::Bool(false),
            QuestionKind::Choose { up_to: None, .. } => Value::Int(0),
            QuestionKind::Choose { .. } => Value::List(Vec::new()),
            QuestionKind::Number { least, .. } => Value::Int(*least),
        }
    }

    /// Why a value does not answer it, if so.
    pub fn flaw(&self, answer: &Value) -> Option<String> {
        let between = |value: &Value, least: i64, most: i64| matches!(value, Value::Int(n) if (least..=most).contains(&i64::from(*n)));
        let is_bool = matches!(answer, Value::Bool(_));
        let (fits, wanted) = match self {
            QuestionKind::Offer(_) | QuestionKind::Confirm => (is_bool, "yes or no".to_owned()),
            &QuestionKind::Number { least, most } => {
                (between(answer, least.into(), most.into()), format!("a number from {least} to {most}"))
            }
            QuestionKind::Roll(dice) => {
                let (least, most) = dice.range();
                (
                    is_bool || between(answer, least.max((-i32::MAX).into()), most),
                    format!("yes, no, or a total from {least} to {most}"),
                )
            }
            QuestionKind::Choose { options, up_to } => {
                let last = options.len() as i64 - 1;
                match (up_to, answer) {
                    (None, _) => (between(answer, 0, last), format!("a position from 0 to {last}")),
                    (Some(most), _) => {
                        let mut seen = std::collections::BTreeSet::new();
                        let is_new = |choice: &Value| matches!(choice, Value::Int(n) if between(choice, 0, last) && seen.insert(*n));
                        let fits =
                            matches!(answer, Value::List(all) if all.len() <= *most as usize && all.iter().all(is_new));
                        (fits, format!("a list of at most {most} different positions from 0 to {last}"))
                    }
                }
            }
        };
        (!fits).then(|| format!("the answer must be {wanted}"))
    }
}
