//! Where each aura or zone lies, and who is in it.

use serde::{Deserialize, Serialize};

use super::Store;
use super::instance::Instance;
use super::region::Region;
use super::stored::Stored;
use crate::data::{InstanceId, TokenId};

/// Where an aura or a zone lies. One that is dormant lies nowhere.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Area {
    pub region: Region,
    /// In scene order. It may still list a token that has been removed.
    pub occupants: Vec<TokenId>,
}

impl Area {
    pub fn tokens(&self) -> impl Iterator<Item = TokenId> {
        self.region.around.into_iter().chain(self.occupants.iter().copied())
    }
}

impl Store {
    pub(crate) fn area(&self, id: InstanceId) -> Option<&Area> {
        self.instance(id)?.area()
    }

    pub(crate) fn occupants(&self, id: InstanceId) -> Vec<TokenId> {
        let listed = self.area(id).into_iter().flat_map(|area| &area.occupants);
        listed.copied().filter(|&token| self.is_present(token)).collect()
    }

    pub(crate) fn is_inside(&self, id: InstanceId, token: TokenId) -> bool {
        self.is_present(token) && self.area(id).is_some_and(|area| area.occupants.binary_search(&token).is_ok())
    }

    /// False for an `inside` block whose bearer is not in its area. `Engine::update_inside_blocks` keeps this true.
    pub(crate) fn is_in_its_area(&self, instance: &Instance) -> bool {
        let is_from = |area: InstanceId| {
            instance.fields == [Stored::Word(area.word())]
                && instance.bearer.is_some_and(|bearer| self.is_inside(area, bearer))
        };
        !self.program.dependencies.classes[instance.class].is_inside || instance.parents().any(is_from)
    }
}
