//! Finds the functions that call themselves, directly or not, in linear time.

use rustc_hash::FxHashSet;
use turnwright_runtime::pack::{FunctionId, Pack, Table};

/// By Kosaraju's two searches. Neither recurses, as a line of calls may be of any length.
pub(super) fn recursive(pack: &Pack) -> FxHashSet<FunctionId> {
    let mut callers: Table<FunctionId, Vec<FunctionId>> = pack.functions.iter().map(|_| Vec::new()).collect();
    let (mut seen, mut finished) = (FxHashSet::default(), Vec::new());
    let mut pending: Vec<_> = pack.functions.ids().map(|id| (id, false)).collect();
    while let Some((id, is_finished)) = pending.pop() {
        if is_finished {
            finished.push(id);
        } else if seen.insert(id) {
            pending.push((id, true));
            for callee in pack.functions[id].callees() {
                callers[callee].push(id);
                pending.push((callee, false));
            }
        }
    }
    let mut recursive = FxHashSet::default();
    for root in finished.into_iter().rev() {
        // The callers that no earlier root has taken are those that the root calls in turn.
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            for &caller in callers[id].iter().filter(|caller| seen.remove(caller)) {
                recursive.insert(caller);
                pending.push(caller);
            }
        }
        seen.remove(&root);
    }
    recursive
}
