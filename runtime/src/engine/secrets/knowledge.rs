//! Runs pure code on the world as a player believes it to be, so that no result can depend on a secret.
//!
//! The tokens and effects that are hidden from them are taken out of the store, and put back afterwards.
//! Private values cannot be taken out, so each read of one gives a blank and is counted. Whoever ran the
//! code then knows that its result is only a guess.

use std::collections::BTreeSet;

use turnwright_pack::intrinsics::{Intrinsic, Shape};
use turnwright_pack::{ColumnId, EndReason, Site, Sort, Subject, Type, Variable, Visibility, Word, builtin};

use super::viewer::Viewer;
use crate::data::{InstanceId, Outcome, Player, Stop, TokenId};
use crate::engine::Engine;
use crate::engine::reader::Reader;
use crate::eval::Environment;
use crate::store::{Change, Edit, Life};

/// The player that code is running for, and the private values that it has read.
pub(crate) struct PlayerKnowledge {
    player: Player,
    reads: usize,
    /// Whose values they were. None stands for any that was no visible token's, or that stopped the code.
    subjects: BTreeSet<Option<TokenId>>,
}

impl<'p> Engine<'p> {
    /// Runs pure code with nothing in the world that the player does not know of. With no player, it is the GM's.
    #[inline]
    pub fn as_known_to<T>(&mut self, player: Option<&Player>, work: impl FnOnce(&mut Reader<'p, '_>) -> T) -> T {
        let Some(player) = player else { return work(&mut self.reader()) };
        self.work.knowledge =
            Some(Box::new(PlayerKnowledge { player: player.clone(), reads: 0, subjects: BTreeSet::new() }));
        let result = self.as_seen_by(player, work);
        self.work.knowledge = None;
        result
    }

    /// Runs pure code without the tokens, effects and areas that are hidden from the player. Values stay true.
    pub fn as_seen_by<T>(&mut self, player: &Player, work: impl FnOnce(&mut Reader<'p, '_>) -> T) -> T {
        let viewer = Viewer::new(self.store, player);
        let is_hidden = |&id: &InstanceId| {
            let is_shown = if self.store.area(id).is_some() { viewer.knows_of(id) } else { viewer.may_name(id) };
            !is_shown && self.store.sort_of(id) != Some(Sort::Duration)
        };
        // An instance that has ended does nothing, but whatever refers to it can still be run.
        let end = |id| Change::Edit(id, Edit::Life(Life::Ended(EndReason::Lapsed)));
        let mut changes = Vec::from_iter(self.store.instances().filter(is_hidden).map(end));
        let tokens = self.hidden_from(player);
        changes.extend(tokens.iter().copied().map(removal));
        changes.extend(tokens.iter().map(|&token| Change::Known(token, false)));
        self.supposing(changes, work)
    }

    /// The tokens, removed ones too, that the player does not see.
    pub fn hidden_from(&self, player: &Player) -> Vec<TokenId> {
        let viewer = Viewer::new(self.store, player);
        self.store.columns().tokens().iter().copied().filter(|&token| !viewer.sees(token)).collect()
    }

    /// Runs pure code as if the tokens had been removed.
    #[inline]
    pub fn without_tokens<T>(&mut self, tokens: &[TokenId], work: impl FnOnce(&mut Reader<'p, '_>) -> T) -> T {
        if tokens.is_empty() {
            return work(&mut self.reader());
        }
        self.supposing(tokens.iter().copied().map(removal).collect(), work)
    }
}

fn removal(token: TokenId) -> Change {
    Change::Column { token, column: builtin::PRESENT, word: 0 }
}

impl Reader<'_, '_> {
    /// The player that code is now running for.
    #[inline]
    fn viewer(&self) -> Option<Viewer<'_>> {
        self.work.knowledge.as_ref().map(|knowledge| Viewer::new(self.store, &knowledge.player))
    }

    /// False if code is running for a player who does not know of the item or the effect.
    #[inline]
    pub fn is_known(&self, id: InstanceId) -> bool {
        self.viewer().is_none_or(|viewer| viewer.knows_of(id))
    }

    /// Runs pure code that may read private values, even for a player.
    pub fn with_true_values<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let knowledge = self.work.knowledge.take();
        let result = work(self);
        self.work.knowledge = knowledge;
        result
    }

    /// The result of pure code, or none if it runs for a player who cannot tell what that is.
    #[inline(always)]
    pub fn if_known<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<Option<T>> {
        let reads = |reader: &Self| reader.work.knowledge.as_ref().map(|knowledge| knowledge.reads);
        let before = reads(self);
        let result = work(self);
        // After reading a private value even a fault is unreliable, as the blank may have caused it.
        if reads(self) == before { result.map(Some) } else { Ok(None) }
    }

    /// All that the actor's player must think could be in a list of options. None if there is no telling.
    ///
    /// A token is taken to be in it if working the list out read a private value of that token.
    pub fn possible_options(
        &mut self,
        actor: Option<TokenId>,
        ty: &Type,
        list: impl FnOnce(&mut Self) -> Outcome<Option<Vec<Word>>>,
    ) -> Outcome<Option<Vec<Word>>> {
        let Some(knowledge) = &mut self.work.knowledge else { return list(self) };
        knowledge.subjects.clear();
        let options = list(self);
        let subjects = self.work.knowledge.as_ref().map(|it| it.subjects.clone()).unwrap_or_default();
        Ok(match options {
            Ok(options) if subjects.is_empty() => options,
            _ if *ty != Type::Token => None,
            Ok(Some(options)) if !subjects.contains(&None) && !subjects.contains(&actor) => {
                let doubtful = subjects.into_iter().flatten().filter(|&token| self.store.is_present(token));
                Some(BTreeSet::from_iter(doubtful.map(TokenId::word).chain(options)).into_iter().collect())
            }
            _ => Some(self.store.present().map(TokenId::word).collect()),
        })
    }

    fn note_guess(&mut self, subject: Option<TokenId>) {
        if let Some(knowledge) = &mut self.work.knowledge {
            knowledge.reads += 1;
            knowledge.subjects.insert(subject);
        }
    }

    fn give_up(&mut self) -> Outcome<Word> {
        self.note_guess(None);
        Err(Stop::invalid("that depends on something that you do not know"))
    }

    /// A column's word, for code that may be running for a player.
    #[cold]
    pub fn guess_column(&mut self, token: TokenId, column: ColumnId) -> Outcome<Word> {
        match self.viewer() {
            Some(viewer) if !viewer.sees(token) => self.give_up(),
            Some(viewer) if !viewer.reads_column(token, column) => {
                self.note_guess(Some(token));
                Ok(0)
            }
            _ => Ok(self.store.get(token, column)),
        }
    }

    /// Runs an intrinsic, for code that may be running for a player.
    #[cold]
    pub fn guess_intrinsic(&mut self, site: &Site, arguments: &[Word]) -> Outcome<Word> {
        let Some(viewer) = self.viewer() else { return self.run_intrinsic(site, arguments) };
        let token = |index: usize| TokenId::from_word(arguments[index]);
        let is_token = |shape: &Shape| shape.with(&Type::Never).is_some_and(|ty| *ty.present() == Type::Token);
        let parameters = site.intrinsic.signature().parameters.iter().zip(arguments);
        let mut tokens =
            parameters.filter(|((_, shape), _)| is_token(shape)).filter_map(|(_, &it)| TokenId::from_word(it));
        if tokens.any(|token| !viewer.sees(token)) {
            return self.give_up();
        }
        let is_unread = |token: &TokenId| !viewer.reads_sheet(*token);
        match (site.intrinsic, &site.subject) {
            // A scene's variables set the rules of the table, unless they are marked secret.
            (Intrinsic::Variable, &Subject::Variable(variable @ Variable::Scene(_)))
                if self.program.marks.variable(variable) != Visibility::Secret => {}
            (Intrinsic::Variable, &Subject::Variable(variable)) if !viewer.reads_variable(variable, arguments[0]) => {
                let subject = token(0).filter(|&token| matches!(variable, Variable::Token(_)) && viewer.sees(token));
                let first_value = self.pack.variable(variable).and_then(|field| field.default);
                self.note_guess(subject);
                return match subject.and(first_value) {
                    Some(first_value) => self.call(first_value, &[]),
                    None => self.give_up(),
                };
            }
            (Intrinsic::Rolled | Intrinsic::Against, &Subject::Columns { first, count }) => {
                let column = ColumnId(first.0 + (arguments[1] as u32).min(count - 1));
                if let Some(subject) = token(0).filter(|&token| !viewer.reads_column(token, column)) {
                    self.note_guess(Some(subject));
                    return if site.intrinsic == Intrinsic::Rolled { self.add_dice([], 0) } else { Ok(0) };
                }
            }
            (Intrinsic::IsImmune, _) if let Some(subject) = token(0).filter(is_unread) => {
                self.note_guess(Some(subject));
                return Ok(false.into());
            }
            (Intrinsic::AllAttached | Intrinsic::FirstAttached, &Subject::Class(class))
                if self.program.marks.classes[class] != Visibility::Public
                    && let Some(subject) = token(0).filter(is_unread) =>
            {
                self.note_guess(Some(subject));
            }
            _ => {}
        }
        self.run_intrinsic(site, arguments)
    }
}
