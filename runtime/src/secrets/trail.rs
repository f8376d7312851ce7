//! The circumstances of a command's outputs, which decide who is told each.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::SeenBy;
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::state::Instance;
use crate::{InstanceId, TokenId};

/// A position in [`Trail::scopes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ScopeId(pub u32);

/// A stretch of a command, inside another or at its top.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    /// The position of the first output that could lie in it. For an event, that is where it is raised.
    pub first_output: usize,
    /// Whether its rolls come from the second stream of dice, which no player sees a roll of.
    is_offstage: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum ScopeKind {
    /// An event, with its source and one of its targets.
    Event([Option<TokenId>; 2]),
    /// An activation or a handler, with its token and what holds it.
    Rule(Option<TokenId>, Option<InstanceId>),
    /// A `secretly` block, with the token whose player it is for.
    Secret(Option<TokenId>),
    /// One pass of a loop over tokens, for one that is concealed.
    Regarding(TokenId),
}

#[derive(Default)]
pub(crate) struct Trail {
    /// Each comes after its parent.
    pub scopes: Vec<Scope>,
    pub current: Option<ScopeId>,
    /// The scope of each output.
    pub outputs: Vec<Option<ScopeId>>,
    /// This token and those after it were made by the command.
    pub first_new_token: Option<TokenId>,
    /// Whether a token was concealed before a change, by how many outputs came before that change.
    concealments: BTreeMap<(TokenId, usize), bool>,
    /// The items and effects that have ended and left the state.
    departed: FxHashMap<InstanceId, Instance>,
}

impl Trail {
    #[inline]
    pub fn begin(&mut self) {
        self.scopes.clear();
        self.outputs.clear();
        self.current = None;
        self.first_new_token = None;
        if !self.concealments.is_empty() || !self.departed.is_empty() {
            self.concealments.clear();
            self.departed.clear();
        }
    }

    /// Makes this the trail of outputs that are told again with no circumstances, so that only plain facts show.
    pub fn retell(&mut self, outputs: usize) {
        let secret = Scope { parent: None, kind: ScopeKind::Secret(None), first_output: 0, is_offstage: true };
        self.scopes = vec![secret];
        self.outputs = vec![Some(ScopeId(0)); outputs];
        self.concealments.clear();
    }

    /// Takes what an earlier command's trail knows of the items and effects that have gone.
    pub fn inherit(&mut self, earlier: &mut Trail) {
        self.departed.extend(earlier.departed.drain());
    }

    /// A token that is concealed by the command that made it was never seen.
    pub fn note_concealment(&mut self, token: TokenId, was_concealed: bool, outputs: usize) {
        if was_concealed || self.first_new_token.is_none_or(|first| token < first) {
            self.concealments.entry((token, outputs)).or_insert(was_concealed);
        }
    }

    /// None if the token is still as it was at that output.
    pub fn was_concealed(&self, token: TokenId, output: usize) -> Option<bool> {
        self.concealments.range((token, output + 1)..=(token, usize::MAX)).next().map(|(_, &was)| was)
    }

    pub fn note_departure(&mut self, id: InstanceId, instance: &Instance) {
        self.departed.insert(id, instance.clone());
    }

    pub fn departed(&self, id: InstanceId) -> Option<&Instance> {
        self.departed.get(&id)
    }

    fn scope(&self) -> Option<&Scope> {
        self.scopes.get(self.current?.0 as usize)
    }

    pub fn is_offstage(&self) -> bool {
        self.scope().is_some_and(|scope| scope.is_offstage)
    }
}

/// How far a command's outputs have got.
#[derive(Clone, Copy)]
pub(crate) struct OutputMark {
    pub outputs: usize,
    scopes: usize,
    concealments: usize,
    questions: usize,
}

impl Machine<'_> {
    pub(crate) fn mark_outputs(&self) -> OutputMark {
        OutputMark {
            outputs: self.run.outputs.len(),
            scopes: self.run.trail.scopes.len(),
            concealments: self.run.trail.concealments.len(),
            questions: self.run.journal.questions_put(),
        }
    }

    /// Not if the host may have had them at a prompt, or if they time a change of concealment.
    pub(crate) fn can_forget_outputs(&self, mark: OutputMark) -> bool {
        let now = self.mark_outputs();
        now.questions == mark.questions && now.concealments == mark.concealments
    }

    /// Drops the outputs since a mark. No scope that was opened since may still be in use.
    pub(crate) fn forget_outputs(&mut self, mark: OutputMark) {
        let outputs: usize = self.run.outputs.drain(mark.outputs..).map(|output| output.happening.size()).sum();
        let scopes = self.run.trail.scopes.drain(mark.scopes..).len() * size_of::<Scope>();
        self.run.trail.outputs.truncate(mark.outputs);
        self.run.reserved = self.run.reserved.saturating_sub(outputs + scopes);
    }

    #[inline]
    pub(crate) fn within_scope<T>(
        &mut self,
        kind: ScopeKind,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let outer = self.run.trail.current;
        let result = self.open_scope(kind).and_then(|()| work(self));
        self.run.trail.current = outer;
        result
    }

    pub(crate) fn open_scope(&mut self, kind: ScopeKind) -> Outcome {
        let is_concealed = |token: &TokenId| self.state.is_concealed(*token);
        let is_offstage = match kind {
            ScopeKind::Event([None, None]) | ScopeKind::Rule(None, _) | ScopeKind::Secret(Some(_)) => {
                self.run.trail.is_offstage()
            }
            ScopeKind::Event(parties) => parties.iter().flatten().any(is_concealed),
            ScopeKind::Rule(Some(token), _) => is_concealed(&token) || self.run.trail.is_offstage(),
            ScopeKind::Secret(None) | ScopeKind::Regarding(_) => true,
        };
        let trail = &mut self.run.trail;
        let scope = Scope { parent: trail.current, kind, first_output: self.run.outputs.len(), is_offstage };
        trail.current = Some(ScopeId(trail.scopes.len() as u32));
        trail.scopes.push(scope);
        self.reserve(size_of::<Scope>())
    }

    pub(crate) fn restore_scope(&mut self, scope: Option<ScopeId>) {
        if self.can_output() {
            self.run.trail.current = scope.filter(|scope| (scope.0 as usize) < self.run.trail.scopes.len());
        }
    }

    /// The concealed token that a loop has come to, if the code that is running lies directly in that loop.
    pub(crate) fn regarded(&self) -> Option<TokenId> {
        if let ScopeKind::Regarding(token) = self.run.trail.scope()?.kind { Some(token) } else { None }
    }

    /// Who knows of an effect that starts now, if it starts directly in a `secretly` block.
    pub(crate) fn secret_audience(&self) -> Option<SeenBy> {
        let trail = &self.run.trail;
        let mut scopes = std::iter::successors(trail.scope(), |scope| trail.scopes.get(scope.parent?.0 as usize));
        let nearest = scopes.find(|scope| !matches!(scope.kind, ScopeKind::Regarding(_)))?;
        let ScopeKind::Secret(witness) = nearest.kind else { return None };
        Some(witness.and_then(|token| self.state.token(token).owner.clone()).map_or(SeenBy::Gm, SeenBy::Player))
    }
}
