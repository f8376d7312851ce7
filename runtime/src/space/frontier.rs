//! What a search has found so far, and its queue. Costs are small whole numbers, so that is a row of buckets.

use rustc_hash::FxHashMap;

use super::mover::Stance;
use super::sheet::Sheet;
use crate::Cell;
use crate::pack::Word;

/// A position among the nodes or the sites. The first node is the start, and the first site is every unseen cell's.
pub(super) type Link = u32;

/// Ways to one cell compete only within a layer: when they bring the same memory and, under overhangs, elevation.
pub(super) type Layer = u32;

/// How many layers have their costs kept with the cell. Any more go in a hash table.
const NEAR_LAYERS: usize = 7;

/// Where the rules price a move of one step in its own way, a first step either stops or goes on.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(u32)]
pub(super) enum Role {
    #[default]
    Either,
    Stops,
    GoesOn,
}

/// One way to a cell.
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    pub stance: Stance,
    pub layer: Layer,
    pub cost: i32,
    pub role: Role,
    pub parent: Link,
    pub site: Link,
}

/// What is known of a cell.
#[derive(Clone, Copy)]
struct Site {
    /// By layer, the cost that a new way must beat.
    costs: [i32; NEAR_LAYERS],
    is_reported: bool,
}

/// Working memory, kept to save allocating it for each search.
#[derive(Default)]
pub(crate) struct Frontier {
    /// Each with the next in its bucket.
    nodes: Vec<(Node, Link)>,
    sites: Vec<Site>,
    pub(super) cells: Sheet<Link>,
    layers: FxHashMap<(Word, i32), Layer>,
    far_costs: FxHashMap<(Link, Layer), i32>,
    /// By estimated cost, the node that was added last.
    buckets: Vec<Link>,
    /// The buckets before this one are empty.
    cheapest: usize,
}

impl Frontier {
    pub(super) fn restart(&mut self, start: Node, budget: i32) {
        self.nodes.clear();
        self.nodes.push((start, 0));
        self.sites.clear();
        self.sites.push(Site { costs: [budget + 1; NEAR_LAYERS], is_reported: false });
        self.cells.clear();
        self.layers.clear();
        self.far_costs.clear();
        self.buckets.clear();
        self.cheapest = 0;
    }

    #[inline]
    pub(super) fn node(&self, link: Link) -> &Node {
        &self.nodes[link as usize].0
    }

    pub(super) fn layer(&mut self, memory: Word, elevation: i32) -> Layer {
        let next = self.layers.len() as Layer;
        *self.layers.entry((memory, elevation)).or_insert(next)
    }

    /// If not, a way at this cost is sure to be of no use.
    #[inline(always)]
    pub(super) fn may_improve(&self, site: Link, layer: Layer, cost: i32) -> bool {
        self.sites[site as usize].costs.get(layer as usize).is_none_or(|&best| cost < best)
    }

    #[inline(always)]
    fn best(&mut self, site: Link, layer: Layer) -> &mut i32 {
        #[cold]
        fn far(costs: &mut FxHashMap<(Link, Layer), i32>, key: (Link, Layer)) -> &mut i32 {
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
            node.site = self.sites.len() as Link;
            self.sites.push(self.sites[0]);
            self.cells.set(node.stance.cell, node.site);
        }
        if node.role == Role::Either {
            match self.best(node.site, node.layer) {
                best if node.cost < *best => *best = node.cost,
                _ => return,
            }
        }
        let bucket = (node.cost + ahead) as usize;
        if self.buckets.len() <= bucket {
            self.buckets.resize(bucket + 1, 0);
        }
        let next = std::mem::replace(&mut self.buckets[bucket], self.nodes.len() as Link);
        self.nodes.push((node, next));
    }

    /// The way with the least estimate that no other has beaten. Of several, the one that was queued last.
    #[inline(always)]
    pub(super) fn take(&mut self) -> Option<(Link, Node)> {
        loop {
            let link = *self.buckets.get(self.cheapest)?;
            if link == 0 {
                self.cheapest += 1;
                continue;
            }
            let (node, next) = self.nodes[link as usize];
            self.buckets[self.cheapest] = next;
            if node.role != Role::Either || *self.best(node.site, node.layer) == node.cost {
                return Some((link, node));
            }
        }
    }

    #[inline]
    pub(super) fn is_reported(&mut self, site: Link) -> &mut bool {
        &mut self.sites[site as usize].is_reported
    }

    pub(super) fn path(&self, end: Link) -> Vec<Cell> {
        let links = std::iter::successors(Some(end), |&link| Some(self.node(link).parent));
        let mut path: Vec<_> = links.take_while(|&link| link != 0).map(|link| self.node(link).stance.cell).collect();
        path.reverse();
        path
    }
}
