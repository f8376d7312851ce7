//! Which bystanders' rules answer an event whose source is concealed: those that need not notice it.

use turnwright_pack::{ClassId, Sort, Type};

use super::context::EventContext;
use crate::data::TokenId;
use crate::engine::reader::Reader;
use crate::program::Reaction;
use crate::program::plan::Channel;
use crate::store::{Instance, Stored};

impl Reader<'_, '_> {
    /// Whether any of a channel's triggers could answer an event whose source is concealed.
    #[cold]
    #[inline(never)]
    pub(super) fn may_answer_unseen(&self, channel: &Channel) -> bool {
        channel.reactions.iter().filter_map(|&(_, holder)| holder).any(|holder| {
            let class = &self.pack.classes[holder];
            class.area.is_some() || is_timed(class.sort)
        })
    }

    /// Whether a bystander's rule answers a concealed source. An area's does if the source is inside, and an effect's
    /// does if it has an area or is tied to the source.
    pub(super) fn answers_unseen(&self, reaction: Reaction, holder: ClassId, context: &EventContext) -> bool {
        let (Some(id), Some(source)) = (reaction.instance, context.source) else { return false };
        let Some(instance) = self.store.instance(id) else { return false };
        if is_timed(self.pack.classes[instance.class].sort) {
            return self.program.dependencies.classes[instance.class].has_area || self.is_tied(instance, source);
        }
        // Most rules of a template or an item are its bearer's own, and have nothing to do with its area.
        self.pack.classes[holder].area.is_some()
            && self.program.trigger(reaction).offer.is_none()
            && self.store.is_inside(id, source)
    }

    /// Whether the token is the effect's source, or is in one of its fields.
    fn is_tied(&self, effect: &Instance, token: TokenId) -> bool {
        let mut fields = self.program.ancestry(effect.class).rev().flat_map(|class| &class.fields).zip(&effect.fields);
        effect.source == Some(token)
            || fields.any(|(field, value)| *field.ty.present() == Type::Token && *value == Stored::Word(token.word()))
    }
}

fn is_timed(sort: Sort) -> bool {
    matches!(sort, Sort::Effect | Sort::Duration)
}
