//! The fields of items, as their bearer's modifiers alter them.

use std::sync::Arc;

use turnwright_pack::{NONE, Party, Type, Variable, Word};

use super::stages::combine;
use super::{Operand, Operands};
use crate::data::{InstanceId, Outcome};
use crate::engine::reader::Reader;
use crate::eval::Environment;
use crate::store::Attachment;

impl Reader<'_, '_> {
    /// A modifier that reads this field of the same token's items gets the `base`, so that it can test it.
    #[inline(never)]
    pub(crate) fn modified_field(&mut self, field: Variable, item: InstanceId, base: Word) -> Outcome<Word> {
        let is_modified = |item: &Attachment| {
            base != NONE
                && self.store.alters_items(item.bearer)
                && !self.work.open_fields.contains(&(item.bearer, field))
        };
        let Some(item) = self.store.attachment_of(item).filter(is_modified) else { return Ok(base) };
        self.work.open_fields.push((item.bearer, field));
        let operands = self.field_operands(field, item);
        self.work.open_fields.pop();

        if operands.as_ref().is_ok_and(Operands::is_empty) {
            return Ok(base);
        }
        let is_dice = *self.program.type_of(field).present() == Type::Dice;
        let base = if is_dice { self.vm.heap.dice(base) } else { base.into() };
        let value = combine(base, &mut operands?, |_| Arc::default())?;
        if is_dice { self.add_dice(value.terms, value.flat) } else { Ok(value.flat) }
    }

    fn field_operands(&mut self, field: Variable, item: Attachment) -> Outcome<Operands> {
        let (program, store, bearer) = (self.program, self.store, item.bearer);
        let alters = |party| matches!(party, Party::Item { kind, field: altered } if altered == field && program.is_a(item.class, kind));
        let conditions = store.field_conditions(bearer).map(|class| (None, class));
        let attached = &store.token(bearer).attached;
        self.vm.burn(attached.len())?;

        let attached = if store.token(bearer).summary.alters_items { &attached[..] } else { &[] };
        let attached = attached.iter().filter(|(_, class)| program.dependencies.classes[*class].summary.alters_items);
        let mut operands = Operands::new();
        for (instance, class) in conditions.chain(attached.map(|&(id, class)| (Some(id), class))) {
            let from = Attachment { bearer, class, instance };
            let arguments = from.arguments(item.instance.map_or(NONE, InstanceId::word));
            for modifier in program.ancestry(class).flat_map(|class| &class.modifiers).filter(|it| alters(it.party)) {
                if self.dormancy(from)?.is_none()
                    && modifier.when.as_ref().map_or(Ok(1), |guard| self.call(guard.function, &arguments))? != 0
                {
                    let amount = Some(self.amount(modifier, &arguments)?);
                    operands.push(Operand {
                        from,
                        operation: modifier.operation,
                        amount,
                        bonus: modifier.bonus,
                        dormant: None,
                    });
                }
            }
        }
        Ok(operands)
    }
}
