//! What a player reads of a token: its values, its items and its effects.

use std::sync::Arc;

use turnwright_pack::{ClassId, ColumnId, ColumnKind, Variable, Word};

use crate::api::status::Refusal;
use crate::api::world::World;
use crate::data::{InstanceId, Sender, TokenId, Value};
use crate::engine::effects::{EffectView, Timeline};
use crate::engine::secrets::Viewer;
use crate::engine::stats::{Breakdown, Dormancy};
use crate::store::Until;

/// Stands for an item or an effect that the player does not know of.
const UNNAMED: &str = "something";

impl World {
    /// As [`get`](World::get). A value that the reader may not know is refused.
    pub fn get_for(&mut self, sender: &Sender, token: TokenId, column: ColumnId) -> Result<Value, Refusal> {
        self.check_column(sender, token, column)?;
        self.get(token, column).map_err(|refusal| self.refusal_for(sender, refusal))
    }

    fn check_column(&mut self, sender: &Sender, token: TokenId, column: ColumnId) -> Result<(), Refusal> {
        self.check_seen(sender, token)?;
        self.rules().program().require_column(column)?;
        self.check_known(sender, |viewer| viewer.reads_column(token, column))
    }

    /// All the stats, pools, conditions and properties of a token that the reader may know.
    pub fn values_for(&mut self, sender: &Sender, token: TokenId) -> Result<Vec<(ColumnId, Value)>, Refusal> {
        self.check_seen(sender, token)?;
        let is_read = |&column: &ColumnId| self.viewer(sender).is_none_or(|it| it.reads_column(token, column));
        let columns: Vec<_> = self.rules().pack().columns.ids().filter(is_read).collect();
        let mut values = Vec::with_capacity(columns.len());
        for column in columns {
            values.push((column, self.get(token, column).map_err(|refusal| self.refusal_for(sender, refusal))?));
        }
        Ok(values)
    }

    /// Those of a token's [`items`](World::items) that the reader knows of.
    pub fn items_for(&self, sender: &Sender, token: TokenId) -> Vec<(InstanceId, ClassId)> {
        self.items(token).filter(|&(id, _)| self.knows_of(sender, id)).collect()
    }

    /// As [`variable`](World::variable). A value that the reader may not know is refused.
    pub fn variable_for(&mut self, sender: &Sender, token: Option<TokenId>, name: &str) -> Result<Value, Refusal> {
        token.into_iter().try_for_each(|token| self.check_seen(sender, token))?;
        let (variable, owner) = self.store().named_variable(token, name)?;
        self.read_for(sender, variable, owner)
    }

    /// As [`field`](World::field). What the reader does not know of is refused as what has never been.
    pub fn field_for(&mut self, sender: &Sender, instance: InstanceId, name: &str) -> Result<Value, Refusal> {
        let is_known = self.knows_of(sender, instance);
        let variable = self.store().named_field(if is_known { instance } else { InstanceId(u32::MAX) }, name)?;
        self.read_for(sender, variable, instance.word())
    }

    /// A variable of something that the reader knows of.
    pub(in crate::api) fn read_for(
        &mut self,
        sender: &Sender,
        variable: Variable,
        owner: Word,
    ) -> Result<Value, Refusal> {
        self.check_known(sender, |viewer| viewer.reads_variable(variable, owner))?;
        let value = self.query(|reader| reader.decode_variable(variable, owner))?;
        Ok(match self.viewer(sender) {
            Some(viewer) => viewer.redact(&value, self.rules().program().type_of(variable)).unwrap_or(Value::None),
            None => value,
        })
    }

    /// As [`breakdown`](World::breakdown), for a token whose sheet the reader knows. What a hidden item or effect
    /// adds is shown with no cause. A modifier that turns on the other token's secrets is left as situational.
    pub fn breakdown_for(
        &mut self,
        sender: &Sender,
        token: TokenId,
        column: ColumnId,
        against: Option<TokenId>,
    ) -> Result<Breakdown, Refusal> {
        self.check_column(sender, token, column)?;
        self.check_sheet(sender, token)?;
        against.into_iter().try_for_each(|other| self.check_seen(sender, other))?;
        let known = match against.filter(|_| *sender != Sender::Gm) {
            Some(_) => self.query_as(sender, |reader| reader.if_known(|it| it.breakdown(token, column, against)))?,
            None => None,
        };
        let breakdown =
            known.map_or_else(|| self.breakdown(token, column, against.filter(|_| *sender == Sender::Gm)), Ok);
        let breakdown = breakdown.map_err(|refusal| self.refusal_for(sender, refusal))?;
        Ok(match self.viewer(sender) {
            Some(viewer) => redact_breakdown(viewer, breakdown),
            None => breakdown,
        })
    }

    /// An effect as the reader's timeline has it, if it does.
    pub(in crate::api) fn effect_for(&mut self, sender: &Sender, id: InstanceId) -> Option<EffectView> {
        let mut effect = self.knows_of(sender, id).then(|| self.effect(id))?.ok()?;
        self.viewer(sender).into_iter().for_each(|viewer| redact_effect(viewer, &mut effect));
        Some(effect)
    }

    /// The clock, and the effects that the reader knows of.
    pub fn timeline_for(&mut self, sender: &Sender) -> Result<Timeline, Refusal> {
        let mut timeline = self.timeline().map_err(|refusal| self.refusal_for(sender, refusal))?;
        if let Some(viewer) = self.viewer(sender) {
            timeline.effects.retain(|effect| viewer.knows_of(effect.id));
            timeline.effects.iter_mut().for_each(|effect| redact_effect(viewer, effect));
        }
        Ok(timeline)
    }
}

fn redact_effect(viewer: Viewer, effect: &mut EffectView) {
    if effect.source.take_if(|source| !viewer.sees(*source)).is_some() {
        effect.starter = Sender::Gm;
    }
    let links = effect.until.len();
    effect.until.retain_mut(|until| match until {
        Until::Turn { token, .. } | Until::Token(token) => viewer.sees(*token),
        Until::Parent(parent) => viewer.knows_of(*parent),
        Until::Round { anchor, .. } => {
            anchor.take_if(|anchor| !viewer.sees(*anchor));
            true
        }
        Until::Event(_) | Until::Combat | Until::Scene => true,
    });
    if effect.until.len() < links {
        effect.rounds_left = None;
    }
    match (&mut effect.dormant, effect.bearer) {
        (Some(Dormancy::Parent(_)), _) if effect.until.len() == links => {}
        (Some(dormancy), Some(bearer)) => unname_cause(dormancy, &known_labels(viewer, bearer)),
        _ => {}
    }
}

pub(super) fn redact_breakdown(viewer: Viewer, mut breakdown: Breakdown) -> Breakdown {
    let labels = known_labels(viewer, breakdown.token);
    breakdown.contributions.retain_mut(|part| {
        let is_known = match part.instance {
            Some(id) => viewer.knows_of(id),
            None => labels.contains(&part.label) || is_public_condition(viewer, &part.label),
        };
        if !is_known {
            part.label = UNNAMED.into();
            part.instance = None;
        }
        part.source.take_if(|source| !is_known || !viewer.sees(*source));
        part.dormant.iter_mut().for_each(|dormancy| unname_cause(dormancy, &labels));
        is_known || part.dormant.is_none()
    });
    breakdown
}

fn is_public_condition(viewer: Viewer, label: &str) -> bool {
    let mut classes = viewer.program().pack.classes.entries();
    classes.any(|(id, class)| *class.label == *label && viewer.admits(viewer.program().marks.classes[id], None))
}

/// The labels of the conditions, items and effects that the player can know a token to have.
fn known_labels(viewer: Viewer, token: TokenId) -> Vec<Arc<str>> {
    let pack = &viewer.program().pack;
    let conditions = pack.columns.entries().filter_map(|(id, column)| match column.kind {
        ColumnKind::Condition(class) if viewer.reads_column(token, id) => Some(pack.classes[class].label.clone()),
        _ => None,
    });
    let attached = viewer.store.token(token).attached.iter().filter(|&&(id, _)| viewer.knows_of(id));
    conditions.chain(attached.map(|&(id, _)| viewer.store.label(id))).collect()
}

fn unname_cause(dormancy: &mut Dormancy, known_labels: &[Arc<str>]) {
    if let Dormancy::Suppressed(label) | Dormancy::Beaten(label) | Dormancy::Parent(label) = dormancy
        && !known_labels.contains(label)
    {
        *label = UNNAMED.into();
    }
}
