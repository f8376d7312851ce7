//! Runs pure code on the world as a player believes it to be, so that no result can depend on a secret.
//!
//! The tokens and effects that are hidden from them are taken out of the state, and put back afterwards.
//! Private values cannot be taken out, so each read of one gives a blank and is counted. Whoever ran the
//! code then knows that its result is only a guess.

use std::collections::BTreeSet;

use super::Viewer;
use crate::fault::{Outcome, Stop};
use crate::intrinsics::{Intrinsic, Shape};
use crate::machine::Machine;
use crate::pack::{ColumnId, Site, Sort, Subject, Type, Variable, Visibility, Word, builtin};
use crate::state::{Change, Instance, Life};
use crate::{EndReason, InstanceId, Player, TokenId};

/// The reads of private values by code that runs for a player.
pub(crate) struct Guesswork {
    player: Player,
    reads: usize,
    /// Whose values they were. None stands for any that was no visible token's, or that stopped the code.
    subjects: BTreeSet<Option<TokenId>>,
}

impl Machine<'_> {
    pub(crate) fn viewer<'a>(&'a self, player: &'a Player) -> Viewer<'a> {
        Viewer { rules: self.rules, state: self.state, player, moment: None }
    }

    /// The player that code is now running for.
    pub(crate) fn guesser(&self) -> Option<Viewer<'_>> {
        self.run.guesswork.as_ref().map(|guesswork| self.viewer(&guesswork.player))
    }

    /// Runs pure code with nothing in the world that the player does not know of. With no player, it is the GM's.
    pub(crate) fn as_known_to<T>(&mut self, player: Option<&Player>, work: impl FnOnce(&mut Self) -> T) -> T {
        let Some(player) = player else { return work(self) };
        self.as_seen_by(player, |machine| {
            let guesswork = Guesswork { player: player.clone(), reads: 0, subjects: BTreeSet::new() };
            let outer = machine.run.guesswork.replace(Box::new(guesswork));
            let result = work(machine);
            machine.run.guesswork = outer;
            result
        })
    }

    /// Runs pure code without the tokens, effects and areas that are hidden from the player. Values stay true.
    pub(crate) fn as_seen_by<T>(&mut self, player: &Player, work: impl FnOnce(&mut Self) -> T) -> T {
        let viewer = self.viewer(player);
        let is_hidden = |&id: &InstanceId| {
            let has_area = self.area(id).is_some();
            self.sort_of(id) != Some(Sort::Duration)
                && !if has_area { viewer.knows_of(id) } else { viewer.may_name(id) }
        };
        let hidden = self.state.instances().filter(is_hidden).map(|id| self.ending(id)).collect();
        let tokens = self.hidden_from(player);
        self.supposing(hidden, |machine| {
            machine.without_tokens(&tokens, |machine| {
                tokens.iter().for_each(|&token| machine.state.set_known(token, false));
                let result = work(machine);
                tokens.iter().for_each(|&token| machine.state.set_known(token, true));
                result
            })
        })
    }

    /// The tokens, removed ones too, that the player does not see.
    pub(crate) fn hidden_from(&self, player: &Player) -> Vec<TokenId> {
        let tokens = self.state.columns().tokens().iter().copied();
        tokens.filter(|&token| self.state.knows(token) && !self.viewer(player).sees(token)).collect()
    }

    /// Runs pure code as if the tokens had been removed.
    pub(crate) fn without_tokens<T>(&mut self, tokens: &[TokenId], work: impl FnOnce(&mut Self) -> T) -> T {
        let removals = tokens.iter().map(|&token| Change::Column { token, column: builtin::PRESENT, word: 0 });
        self.supposing(removals.collect(), work)
    }

    /// Runs pure code without the items and effects of a token that the player it runs for does not know of.
    pub(crate) fn without_private_items<T>(&mut self, token: TokenId, work: impl FnOnce(&mut Self) -> T) -> T {
        let borne = self.state.token(token).borne.iter().map(|&(id, _)| id);
        let unknown = borne.filter(|&id| self.guesser().is_some_and(|viewer| !viewer.knows_of(id)));
        self.supposing(unknown.map(|id| self.ending(id)).collect(), work)
    }

    /// An instance that has ended does nothing, but whatever refers to it can still be run.
    fn ending(&self, id: InstanceId) -> Change {
        let ended =
            |instance: &Instance| Box::new(Instance { life: Life::Ended(EndReason::Lapsed), ..instance.clone() });
        Change::Instance(id, self.state.instance(id).map(ended))
    }

    /// Runs pure code with some changes made. Nothing follows from them, and they are taken back.
    fn supposing<T>(&mut self, changes: Vec<Change>, work: impl FnOnce(&mut Self) -> T) -> T {
        let inverses: Vec<_> = changes.into_iter().map(|change| self.state.apply(self.rules, change)).collect();
        let result = work(self);
        for inverse in inverses.into_iter().rev() {
            self.state.apply(self.rules, inverse);
        }
        result
    }

    /// Runs pure code that may read private values, even for a player.
    pub(crate) fn with_true_values<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let guesswork = self.run.guesswork.take();
        let result = work(self);
        self.run.guesswork = guesswork;
        result
    }

    /// The result of pure code, or none if it runs for a player who cannot tell what that is.
    pub(crate) fn if_known<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<Option<T>> {
        let reads = |machine: &Self| machine.run.guesswork.as_ref().map(|guesswork| guesswork.reads);
        let Some(before) = reads(self) else { return work(self).map(Some) };
        let result = work(self);
        // Even a fault may have come of a blank.
        if reads(self) == Some(before) { result.map(Some) } else { Ok(None) }
    }

    /// All that the actor's player must think could be in a list of options. None if there is no telling.
    ///
    /// A token is taken to be in it if working the list out read a private value of that token.
    pub(crate) fn possible_options(
        &mut self,
        actor: Option<TokenId>,
        ty: &Type,
        list: impl FnOnce(&mut Self) -> Outcome<Option<Vec<Word>>>,
    ) -> Outcome<Option<Vec<Word>>> {
        let Some(guesswork) = &mut self.run.guesswork else { return list(self) };
        guesswork.subjects.clear();
        let options = list(self);
        let subjects = self.run.guesswork.as_ref().map(|it| it.subjects.clone()).unwrap_or_default();
        Ok(match options {
            Ok(options) if subjects.is_empty() => options,
            _ if *ty != Type::Token => None,
            Ok(Some(options)) if !subjects.contains(&None) && !subjects.contains(&actor) => {
                let doubtful = subjects.into_iter().flatten().filter(|&token| self.state.is_present(token));
                Some(BTreeSet::from_iter(doubtful.map(TokenId::word).chain(options)).into_iter().collect())
            }
            _ => Some(self.state.present().map(TokenId::word).collect()),
        })
    }

    fn note_guess(&mut self, subject: Option<TokenId>) {
        if let Some(guesswork) = &mut self.run.guesswork {
            guesswork.reads += 1;
            guesswork.subjects.insert(subject);
        }
    }

    fn give_up(&mut self) -> Outcome<Word> {
        self.note_guess(None);
        Err(Stop::invalid("that depends on something that you do not know"))
    }

    /// A column's word, for code that runs for a player.
    #[cold]
    pub(crate) fn guess_column(&mut self, token: TokenId, column: ColumnId) -> Outcome<Word> {
        match self.guesser() {
            Some(viewer) if !viewer.sees(token) => self.give_up(),
            Some(viewer) if !viewer.reads_column(token, column) => {
                self.note_guess(Some(token));
                Ok(0)
            }
            _ => Ok(self.state.get(token, column)),
        }
    }

    /// Runs an intrinsic, for code that runs for a player.
    #[cold]
    pub(crate) fn guess_intrinsic(&mut self, site: &Site, arguments: &[Word]) -> Outcome<Word> {
        let Some(viewer) = self.guesser() else { return site.intrinsic.run(self, &site.subject, arguments) };
        let token = |index: usize| TokenId::from_word(arguments[index]);
        let is_token = |shape: &Shape| shape.with(&Type::Never).is_some_and(|ty| *ty.present() == Type::Token);
        let parameters = site.intrinsic.entry().parameters.iter().zip(arguments);
        let mut tokens =
            parameters.filter(|((_, shape), _)| is_token(shape)).filter_map(|(_, &it)| TokenId::from_word(it));
        if tokens.any(|token| !viewer.sees(token)) {
            return self.give_up();
        }
        let is_unread = |token: &TokenId| !viewer.reads_sheet(*token);

        match (site.intrinsic, &site.subject) {
            // A scene's variables set the rules of the table, unless they are marked secret.
            (Intrinsic::Variable, &Subject::Variable(variable @ Variable::Scene(_)))
                if self.rules.marks.variable(variable) != Visibility::Secret => {}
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
                    return if site.intrinsic == Intrinsic::Rolled { self.add_dice(0.into()) } else { Ok(0) };
                } else if let Some(other) = token(2).filter(is_unread) {
                    return self.without_private_items(other, |it| site.intrinsic.run(it, &site.subject, arguments));
                }
            }
            (Intrinsic::IsImmune, _) if let Some(subject) = token(0).filter(is_unread) => {
                self.note_guess(Some(subject));
                return Ok(false.into());
            }
            (Intrinsic::AllBorne | Intrinsic::FirstBorne, &Subject::Class(class))
                if let Some(subject) = token(0).filter(is_unread) =>
            {
                if self.rules.marks.classes[class] != Visibility::Public {
                    self.note_guess(Some(subject));
                }
                return self
                    .without_private_items(subject, |machine| site.intrinsic.run(machine, &site.subject, arguments));
            }
            _ => {}
        }
        site.intrinsic.run(self, &site.subject, arguments)
    }
}
