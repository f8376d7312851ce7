//! Hands a command's outputs to the host, each once and each with its number.

use std::cell::OnceCell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::narrate::{Narrated, narrate};
use super::world::World;
use crate::api::view::Numbering;
use crate::engine::outputs::{Brief, Output};

/// Which of the recorded outputs belong to the last call of [`World::send`].
///
/// A command that has waited runs again from its start, so it records again what the host has had already.
#[derive(Clone, Default)]
pub(super) struct Delivery {
    /// The position of the first that is new.
    pub first_new: usize,
    /// The number that the output after the recorded ones will have.
    pub next_number: u64,
    /// All the recorded outputs, once somebody has read them.
    decoded: OnceCell<Vec<Output>>,
    /// The same with their words, in the order of telling.
    narrated: OnceCell<Vec<Output>>,
    /// Players' outputs are numbered as they are first asked for, which must need only a shared reference.
    numbering: Arc<Mutex<Numbering>>,
}

impl Delivery {
    pub fn numbering(&self) -> MutexGuard<'_, Numbering> {
        self.numbering.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl World {
    /// What the last call of [`send`](World::send) made happen.
    pub fn outputs(&self) -> &[Output] {
        &self.narrated_outputs()[self.delivery.first_new..]
    }

    /// As [`outputs`](World::outputs), without the cost of decoding events and rolls.
    #[doc(hidden)]
    pub fn outputs_in_brief(&self) -> impl Iterator<Item = Brief<'_>> {
        self.game.outputs.briefs(self.delivery.first_new)
    }

    /// All the command's outputs. Those that earlier calls have delivered may lack their words.
    fn narrated_outputs(&self) -> &[Output] {
        self.delivery.narrated.get_or_init(|| {
            let recorded = self.game.outputs.decode(self.rules().program(), 0);
            let narrated = narrate(self, recorded.into_iter().map(Some).collect());
            let mut numbers = vec![0; narrated.len()];
            let number = |(Narrated { position, cause, output }, index)| {
                numbers[position] = self.first_number().wrapping_add(index);
                Output { number: numbers[position], cause: cause.map(|cause| numbers[cause]), ..output }
            };
            narrated.into_iter().zip(0..).map(number).collect()
        })
    }

    /// Likewise, as they were recorded: with no numbers, causes or words.
    pub(super) fn recorded_outputs(&self) -> &[Output] {
        self.delivery.decoded.get_or_init(|| self.game.outputs.decode(self.rules().program(), 0))
    }

    /// The number of the command's first output.
    pub(super) fn first_number(&self) -> u64 {
        self.delivery.next_number.wrapping_sub(self.game.outputs.count() as u64)
    }

    #[inline]
    pub(super) fn deliver_nothing(&mut self) {
        self.delivery.first_new = self.game.outputs.count();
    }

    /// Numbers the recorded outputs from a position on. It must follow every run of a command.
    #[inline]
    pub(crate) fn deliver_from(&mut self, position: usize) {
        let count = self.game.outputs.count();
        let delivery = &mut self.delivery;
        if delivery.decoded.get().is_some() || delivery.narrated.get().is_some() {
            (delivery.decoded, delivery.narrated) = Default::default();
        }
        delivery.first_new = position.min(count);
        delivery.next_number = delivery.next_number.wrapping_add((count - delivery.first_new) as u64);
    }

    /// Makes these the outputs, with no command waiting.
    pub(super) fn deliver(&mut self, outputs: Vec<Output>) {
        self.game.clear_journal();
        self.game.outputs.retell(outputs);
        self.deliver_from(0);
    }
}
