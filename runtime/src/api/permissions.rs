//! Checks of players' commands. Each sees the world as the player knows it, so naming a hidden thing is as naming none.

use turnwright_pack::{ColumnId, Sort, Visibility};

use super::status::Refusal;
use crate::data::{Duration, InstanceId, Player, TokenId};
use crate::engine::Reader;
use crate::engine::effects::{EffectPatch, Link, Made, NOT_STARTER, NewEffect, cleansed_token};
use crate::engine::secrets::Viewer;
use crate::engine::space::Move;
use crate::store::Store;

const SECRET: &str = "only the GM may use what is secret";

type Checked = Result<(), Refusal>;

fn require(is_permitted: bool, rule: &'static str) -> Checked {
    if is_permitted { Ok(()) } else { Err(Refusal::NotPermitted(rule)) }
}

/// The player's view, if they play a token.
fn player_with_token<'a>(store: &'a Store, player: &'a Player) -> Result<Viewer<'a>, Refusal> {
    let viewer = Viewer::new(store, player);
    require(viewer.has_a_token(), "you play no token").map(|()| viewer)
}

/// The token whose turn it is, if the player sees it.
fn acting(viewer: Viewer) -> Option<TokenId> {
    viewer.store.clock().acting().filter(|&token| viewer.sees(token))
}

pub(super) fn gm_only(reader: &Reader, player: &Player) -> Checked {
    player_with_token(reader.store, player).and(require(false, "only the GM may do that"))
}

/// An action's own gates check who may take it, as they do for a menu.
pub(super) fn checked_by_its_gates() -> Checked {
    Ok(())
}

pub(super) fn check_their_turn(reader: &Reader, player: &Player, named: Option<TokenId>) -> Checked {
    let viewer = player_with_token(reader.store, player)?;
    require(acting(viewer).is_some_and(|token| viewer.owns(token)), "it is not your turn")?;
    Ok(named.into_iter().try_for_each(|token| reader.store.require_known(token).map(drop))?)
}

pub(super) fn check_move(reader: &Reader, player: &Player, wanted: &Move) -> Checked {
    let viewer = player_with_token(reader.store, player)?;
    require(viewer.owns(wanted.token), "that is not your token")?;
    require(wanted.is_voluntary(reader.pack), "only the GM may make that sort of move")?;
    require(
        reader.store.clock().combat.is_none() || acting(viewer) == Some(wanted.token),
        "it is not that token's turn",
    )
}

pub(super) fn check_cleanse(reader: &Reader, player: &Player, token: Option<TokenId>) -> Checked {
    let viewer = player_with_token(reader.store, player)?;
    Ok(cleansed_token(reader.store, token.or(acting(viewer))).map(drop)?)
}

pub(super) fn check_new_effect(reader: &mut Reader, player: &Player, new: &NewEffect) -> Checked {
    let viewer = player_with_token(reader.store, player)?;
    require(new.source.is_none_or(|it| viewer.owns(it)), "an effect's source must be your own token")?;
    new.bearer.map(|bearer| reader.store.require_present(bearer)).transpose()?;
    new.buff.iter().try_for_each(|buff| check_made(reader, buff))?;
    check_terms(reader, &new.terms)
}

pub(super) fn check_their_effect(
    reader: &mut Reader,
    player: &Player,
    id: InstanceId,
    patch: Option<&EffectPatch>,
) -> Checked {
    player_with_token(reader.store, player)?;
    let id = reader.store.require_listed(id, Sort::Effect)?;
    require(reader.store.starter(id).player() == Some(player), NOT_STARTER)?;
    patch.map_or(Ok(()), |patch| check_terms(reader, patch))
}

fn check_made(reader: &mut Reader, made: &Made) -> Checked {
    require(reader.program.marks.classes.get(made.class) != Some(&Visibility::Secret), SECRET)?;
    Ok(reader.typed_arguments(made).map(drop)?)
}

fn check_terms(reader: &mut Reader, terms: &EffectPatch) -> Checked {
    let EffectPatch { details: _, started: _, categories: _, duration, decided_by, links, conditions, modifiers } =
        terms;
    if let Some(Duration::Turn { token, .. }) = duration {
        reader.store.require_known(*token)?;
    }
    decided_by.iter().try_for_each(|made| check_made(reader, made))?;
    for &link in links.iter().flatten() {
        match link {
            Link::Token(token) => reader.store.require_present(token).map(drop)?,
            Link::Effect(id) => {
                reader.store.require_parent(if reader.is_known(id) { id } else { InstanceId(u32::MAX) })?
            }
        }
    }
    let modified = modifiers.iter().flatten().flat_map(|it| it.amount.plus.iter().chain([&it.target]));
    let is_secret = |column: &ColumnId| reader.program.marks.columns.get(*column) == Some(&Visibility::Secret);
    require(!modified.chain(conditions.iter().flatten()).any(is_secret), SECRET)
}
