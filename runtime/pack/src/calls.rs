//! Which functions call which. Nothing here recurses, as a line of calls may be of any length.

use std::collections::BTreeSet;

use crate::{FunctionId, Id, Pack, Table};

impl Pack {
    pub(crate) fn callers(&self) -> Table<FunctionId, Vec<FunctionId>> {
        let mut callers: Table<FunctionId, Vec<FunctionId>> = self.functions.iter().map(|_| Vec::new()).collect();
        for (id, function) in self.functions.entries() {
            function.callees().for_each(|callee| callers[callee].push(id));
        }
        callers
    }

    /// The functions, each after those that it calls, as far as recursion allows.
    pub(crate) fn callees_first(&self) -> Vec<FunctionId> {
        let mut is_seen = vec![false; self.functions.len()];
        let mut order = Vec::new();
        let mut pending: Vec<_> = self.functions.ids().map(|id| (id, false)).collect();
        while let Some((id, is_finished)) = pending.pop() {
            if is_finished {
                order.push(id);
            } else if !std::mem::replace(&mut is_seen[id.index()], true) {
                pending.push((id, true));
                pending.extend(self.functions[id].callees().map(|callee| (callee, false)));
            }
        }
        order
    }

    /// Those that call themselves, directly or not, by Kosaraju's algorithm.
    pub fn recursive_functions(&self) -> BTreeSet<FunctionId> {
        let callers = self.callers();
        let mut is_taken = vec![false; self.functions.len()];
        let mut recursive = BTreeSet::new();
        for root in self.callees_first().into_iter().rev() {
            // The callers that no earlier root has taken are those that the root calls in turn.
            let mut pending = vec![root];
            while let Some(id) = pending.pop() {
                for &caller in callers[id].iter().filter(|it| !std::mem::replace(&mut is_taken[it.index()], true)) {
                    recursive.insert(caller);
                    pending.push(caller);
                }
            }
            is_taken[root.index()] = true;
        }
        recursive
    }
}
