//! The circumstances of each output, which decide who is told it.

use std::iter::successors;
use std::sync::Arc;

use super::{Recorded, Recorder};
use crate::data::{InstanceId, Outcome, SeenBy, TokenId};
use crate::engine::Engine;
use crate::store::Instance;

/// A position among a command's scopes.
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

impl Scope {
    pub(super) const SECRET: Scope =
        Scope { parent: None, kind: ScopeKind::Secret(None), first_output: 0, is_offstage: true };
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

impl Recorder {
    /// Each comes after its parent.
    pub fn scopes(&self) -> &[Scope] {
        &self.scopes
    }

    pub fn scope_of(&self, output: usize) -> Option<ScopeId> {
        self.records.get(output)?.scope
    }

    /// For each output, the position of the nearest event or firing that it lies in, of those that `opens` accepts.
    pub fn causes(&self, opens: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let mut openers: Vec<Option<usize>> = Vec::with_capacity(self.scopes.len());
        let opener = |openers: &[Option<usize>], scope: Option<ScopeId>| openers[scope?.0 as usize];
        for (scope, id) in self.scopes.iter().zip(0..) {
            let is_opened = matches!(scope.kind, ScopeKind::Event(_) | ScopeKind::Rule(..))
                && self.scope_of(scope.first_output) == Some(ScopeId(id))
                && opens(scope.first_output);
            openers.push(if is_opened { Some(scope.first_output) } else { opener(&openers, scope.parent) });
        }
        let cause = |(position, record): (usize, &Recorded)| match opener(&openers, record.scope) {
            Some(own) if own == position => opener(&openers, self.scopes[record.scope?.0 as usize].parent),
            cause => cause,
        };
        self.records.iter().enumerate().map(cause).collect()
    }

    /// The source of the innermost event round an output, or the token of the innermost rule, other than `victim`.
    pub fn culprit(&self, output: usize, victim: Option<TokenId>) -> Option<TokenId> {
        let scope = |id: ScopeId| &self.scopes[id.0 as usize];
        successors(self.scope_of(output).map(scope), |it| it.parent.map(scope)).find_map(|it| match it.kind {
            ScopeKind::Event([token, _]) | ScopeKind::Rule(token, _) => token.filter(|_| token != victim),
            _ => None,
        })
    }

    /// The scope that new outputs lie in.
    #[inline]
    pub fn scope(&self) -> Option<ScopeId> {
        self.current
    }

    /// Leaves the scopes that were opened inside this one.
    #[inline]
    pub fn return_to(&mut self, scope: Option<ScopeId>) {
        self.current = scope.filter(|scope| (scope.0 as usize) < self.scopes.len());
    }

    /// The current scope, and then those round it.
    pub fn enclosing(&self) -> impl Iterator<Item = &Scope> {
        let get = |scope: Option<ScopeId>| self.scopes.get(scope?.0 as usize);
        std::iter::successors(get(self.current), move |scope| get(scope.parent))
    }

    #[inline]
    pub fn is_offstage(&self) -> bool {
        self.current.is_some_and(|scope| self.scopes[scope.0 as usize].is_offstage)
    }

    /// The concealed token that a loop has come to, if the code that is running lies directly in that loop.
    pub fn regarded(&self) -> Option<TokenId> {
        if let ScopeKind::Regarding(token) = self.enclosing().next()?.kind { Some(token) } else { None }
    }

    pub fn note_new_token(&mut self, token: TokenId) {
        self.first_new_token.get_or_insert(token);
    }

    /// A token that is concealed by the command that made it counts as never having been seen.
    pub fn note_concealment(&mut self, token: TokenId, was_concealed: bool) {
        if was_concealed || self.first_new_token.is_none_or(|first| token < first) {
            self.concealments.entry((token, self.records.len())).or_insert(was_concealed);
        }
    }

    /// None if the token is still as it was at that output.
    pub fn was_concealed(&self, token: TokenId, output: usize) -> Option<bool> {
        self.concealments.range((token, output + 1)..=(token, usize::MAX)).next().map(|(_, &was)| was)
    }

    pub fn note_departure(&mut self, id: InstanceId, instance: Arc<Instance>) {
        self.departed.insert(id, instance);
    }

    /// An item or an effect that the outputs may name, though it has left the store.
    pub fn departed(&self, id: InstanceId) -> Option<&Instance> {
        self.departed.get(&id).map(Arc::as_ref)
    }

    pub fn take_departed(&mut self) -> impl Iterator<Item = (InstanceId, Arc<Instance>)> {
        self.departed.drain()
    }
}

impl Engine<'_> {
    #[inline]
    pub fn within_scope<T>(&mut self, kind: ScopeKind, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let outer = self.outputs.current;
        let result = self.open_scope(kind).and_then(|()| work(self));
        self.outputs.current = outer;
        result
    }

    #[inline(always)]
    pub fn open_scope(&mut self, kind: ScopeKind) -> Outcome {
        let outputs = &mut *self.outputs;
        let is_concealed = |token: &TokenId| self.store.is_concealed(*token);
        let is_offstage = match kind {
            ScopeKind::Event([None, None]) | ScopeKind::Rule(None, _) | ScopeKind::Secret(Some(_)) => {
                outputs.is_offstage()
            }
            ScopeKind::Event(parties) => parties.iter().flatten().any(is_concealed),
            ScopeKind::Rule(Some(token), _) => is_concealed(&token) || outputs.is_offstage(),
            ScopeKind::Secret(None) | ScopeKind::Regarding(_) => true,
        };
        let parent = outputs.current.replace(ScopeId(outputs.scopes.len() as u32));
        outputs.scopes.push(Scope { parent, kind, first_output: outputs.records.len(), is_offstage });
        outputs.bytes += size_of::<Scope>();
        self.vm.reserve(size_of::<Scope>())
    }

    /// Who knows of an effect that starts now, if it starts directly in a `secretly` block.
    pub fn secret_audience(&self) -> Option<SeenBy> {
        let nearest = self.outputs.enclosing().find(|scope| !matches!(scope.kind, ScopeKind::Regarding(_)))?;
        let ScopeKind::Secret(witness) = nearest.kind else { return None };
        Some(self.store.player_of(witness).map_or(SeenBy::Gm, SeenBy::Player))
    }
}
