//! The nodes that a search has found, and its queue. Costs are small, so the queue has a bucket for each cost.

use rustc_hash::FxHashMap;
use turnwright_pack::{Cell, Word};

use super::mover::MoverState;
use crate::store::CellTable;

/// A position among the nodes or the sites. The first node is the start, and the first site is every unseen cell's.
pub(super) type NodeIndex = u32;

/// A group of paths with the same memory and, under overhangs, elevation. Paths compete only within a layer.
pub(super) type LayerId = u32;

/// How many layers have their costs kept with the cell. Any more go in a hash table.
const NEAR_LAYERS: usize = 7;

/// Where the rules price a move of one step in its own way, a first step either stops or goes on.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(u32)]
pub(super) enum StepRole {
    #[default]
    Either,
    Stops,
    GoesOn,
}

/// One way to a cell.
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub state: MoverState,
    pub layer: LayerId,
    pub cost: i32,
    pub role: StepRole,
    pub parent: NodeIndex,
    pub site: NodeIndex,
}

/// What is known of a cell.
#[derive(Clone, Copy)]
struct CellCosts {
    /// By layer, the cost that a new way must beat.
    costs: [i32; NEAR_LAYERS],
    is_reported: bool,
}

/// Working memory, kept to save allocating it for each search.
#[derive(Default)]
pub(crate) struct Frontier {
    /// Each with the next in its bucket.
    nodes: Vec<(Node, NodeIndex)>,
    sites: Vec<CellCosts>,
    pub(super) cells: CellTable<NodeIndex>,
    layers: FxHashMap<(Word, i32), LayerId>,
    far_costs: FxHashMap<(NodeIndex, LayerId), i32>,
    /// By estimated cost, the node that was added last.
    buckets: Vec<NodeIndex>,
    /// The buckets before this one are empty.
    cheapest: usize,
}

impl Frontier {
    pub(super) fn restart(&mut self, start: Node, budget: i32) {
        self.nodes.clear();
        self.nodes.push((start, 0));
        self.sites.clear();
        self.sites.push(CellCosts { costs: [budget + 1; NEAR_LAYERS], is_reported: false });
        self.cells.clear();
        self.layers.clear();
        self.far_costs.clear();
        self.buckets.clear();
        self.cheapest = 0;
    }

    #[inline]
    pub(super) fn node(&self, link: NodeIndex) -> &Node {
        &self.nodes[link as usize].0
    }

    pub(super) fn layer(&mut self, memory: Word, elevation: i32) -> LayerId {
        let next = self.layers.len() as LayerId;
        *self.layers.entry((memory, elevation)).or_insert(next)
    }

    /// Whether a path at this cost might beat the best that is known for the cell and layer.
    #[inline(always)]
    pub(super) fn may_improve(&self, site: NodeIndex, layer: LayerId, cost: i32) -> bool {
        self.sites[site as usize].costs.get(layer as usize).is_none_or(|&best| cost < best)
    }

    #[inline(always)]
    fn best(&mut self, site: NodeIndex, layer: LayerId) -> &mut i32 {
        #[cold]
        fn far(costs: &mut FxHashMap<(NodeIndex, LayerId), i32>, key: (NodeIndex, LayerId)) -> &mut i32 {
            costs.entry(key).or_insert(i32::MAX)
        }
        match self.sites[site as usize].costs.get_mut(layer as usize) {
            Some(best) => best,
            None => far(&mut self.far_costs, (site, layer)),
        }
    }

    /// Queues a way, unless one as cheap is known. `ahead` is the least that is left to pay.
    #[inline(always)]
    pub(super) fn offer(&mut self, mut node: Node, ahead: i32) {
        if node.site == 0 {
            node.site = self.sites.len() as NodeIndex;
            self.sites.push(self.sites[0]);
            self.cells.set(node.state.cell, node.site);
        }
        if node.role == StepRole::Either {
            match self.best(node.site, node.layer) {
                best if node.cost < *best => *best = node.cost,
                _ => return,
            }
        }
        let bucket = (node.cost + ahead) as usize;
        if self.buckets.len() <= bucket {
            self.buckets.resize(bucket + 1, 0);
        }
        let next = std::mem::replace(&mut self.buckets[bucket], self.nodes.len() as NodeIndex);
        self.nodes.push((node, next));
    }

    /// The way with the least estimate that no other has beaten. Of several, the one that was queued last.
    #[inline(always)]
    pub(super) fn take(&mut self) -> Option<(NodeIndex, Node)> {
        loop {
            let link = *self.buckets.get(self.cheapest)?;
            if link == 0 {
                self.cheapest += 1;
                continue;
            }
            let (node, next) = self.nodes[link as usize];
            self.buckets[self.cheapest] = next;
            if node.role != StepRole::Either || *self.best(node.site, node.layer) == node.cost {
                return Some((link, node));
            }
        }
    }

    #[inline]
    pub(super) fn is_reported(&mut self, site: NodeIndex) -> &mut bool {
        &mut self.sites[site as usize].is_reported
    }

    pub(super) fn path(&self, end: NodeIndex) -> Vec<Cell> {
        let links = std::iter::successors(Some(end), |&link| Some(self.node(link).parent));
        let mut path: Vec<_> = links.take_while(|&link| link != 0).map(|link| self.node(link).state.cell).collect();
        path.reverse();
        path
    }
}
