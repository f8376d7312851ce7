//! A case as `.rules` text. Its own names may be any text, so declarations are named by position.

use super::{Activation, Scene};

/// The statuses that bear on provoking.
pub const STATUSES: [&str; 3] = ["hidden", "disengage", "intangible"];

/// `out_of_combat` does not apply to these, nor to a custom trigger.
const COMBAT_TRIGGERS: [&str; 5] = ["onTurnStart", "onTurnEnd", "onRoundStart", "onEnterCombat", "onExitCombat"];

const GAME: &str = "
pool reaction up to 1
condition hidden
condition disengage
condition intangible
condition provoke_immune

kind Gear {
  var destroyed = false
  var disabled = false
  var loaded = true
  var charged = true
  var uses: Int? = none
  var uses_this_round: Int? = none
  works when not destroyed and not disabled
  usable when loaded and charged and (uses or 1) > 0 and (uses_this_round or 1) > 0
}

filter provoked(self: Token, source: Token?) after costs {
  source == none or not (source is hidden or source is disengage or source is provoke_immune
    or source is intangible and self is not intangible)
}
filter nobody() after role { false }

fn apart(first: Token, second: Token) -> Int { distance(first, second) }
";

fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<&'a String> {
    let mut names = Vec::from_iter(names);
    names.sort();
    names.dedup();
    names
}

fn numbered(prefix: &str, names: Vec<&String>, name: &String) -> String {
    format!("{prefix}_{}", names.partition_point(|&other| other < name))
}

impl Scene {
    fn sides(&self) -> Vec<&String> {
        let filtered = self.activations.iter().flat_map(|activation| &activation.dispositions);
        distinct(self.tokens.iter().map(|token| &token.disposition).chain(filtered))
    }

    fn lids(&self) -> Vec<&String> {
        let owned = self.tokens.iter().flat_map(|token| &token.items).map(|item| &item.lid);
        distinct(owned.chain(self.activations.iter().flat_map(|activation| &activation.item_lid)))
    }

    fn triggers(&self) -> Vec<&String> {
        distinct(self.activations.iter().flat_map(|activation| &activation.triggers).chain([&self.trigger.name]))
    }

    pub fn side(&self, disposition: &String) -> String {
        numbered("side", self.sides(), disposition)
    }

    pub fn item(&self, lid: &String) -> String {
        numbered("item", self.lids(), lid)
    }

    pub fn event(&self, trigger: &String) -> String {
        numbered("event", self.triggers(), trigger)
    }
}

pub fn write(scene: &Scene) -> String {
    let mut text = format!("grid {}\n{GAME}", scene.grid);
    let activations = |lid: Option<&String>| -> String {
        let held = scene.activations.iter().enumerate().filter(|(_, it)| it.item_lid.as_ref() == lid);
        held.map(|(index, it)| activation(scene, index, it)).collect()
    };
    for side in scene.sides() {
        text += &format!("side {}\n", scene.side(side));
    }
    for trigger in scene.triggers() {
        let fields = "source: Token?, targets: [Token], gear: Gear?, action_name: Text";
        text += &format!("event {}({fields})\n", scene.event(trigger));
    }
    for (index, activation) in scene.activations.iter().enumerate() {
        text += &own_filters(scene, index, activation);
    }
    for lid in scene.lids() {
        text += &format!("item {} is Gear {{\n{}}}\n", scene.item(lid), activations(Some(lid)));
    }
    text + &activations(None)
}

/// The filters for the source's side and the action's name.
fn own_filters(scene: &Scene, index: usize, activation: &Activation) -> String {
    let mut text = String::new();
    if !activation.dispositions.is_empty() {
        let sides: String =
            activation.dispositions.iter().map(|it| format!(" or source.side == {}", scene.side(it))).collect();
        text += &format!("filter disposition_{index}(source: Token?) after side {{ source == none{sides} }}\n");
    }
    if activation.only_on_source_match && activation.item_lid.is_none() {
        let name = activation.name.replace('\\', "\\\\").replace('"', "\\\"").replace('{', "\\{").replace('}', "\\}");
        text += &format!("filter named_{index}(action_name: Text) after scope {{ action_name == \"{name}\" }}\n");
    }
    text
}

fn chosen(options: &[(bool, &str)], separator: &str) -> String {
    Vec::from_iter(options.iter().filter(|(is_chosen, _)| *is_chosen).map(|&(_, text)| text)).join(separator)
}

fn activation(scene: &Scene, index: usize, it: &Activation) -> String {
    let (is_held, is_before) = (it.item_lid.is_some(), scene.trigger.phase == "before");
    let roles = [(it.trigger_self, "self"), (it.trigger_other, "other"), (it.trigger_target, "other against self")];
    let roles = chosen(&roles, " or ");
    let trigger = |trigger: &String| {
        let is_custom = scene.trigger.custom && *trigger == scene.trigger.name;
        let parts = [
            (true, if roles.is_empty() { "anyone" } else { &roles }),
            (it.only_on_source_match && is_held, " using this"),
            (it.only_on_source_match && !is_held, &format!(", named_{index}")),
            (!it.out_of_combat && !is_custom && !COMBAT_TRIGGERS.contains(&trigger.as_str()), ", in combat"),
            (roles.is_empty(), ", nobody"),
            (it.require_can_provoke, ", provoked"),
            (!it.dispositions.is_empty(), &format!(", disposition_{index}")),
        ];
        format!("  {} {} by {}\n", scene.trigger.phase, scene.event(trigger), chosen(&parts, ""))
    };
    let reach = format!("  when source != none and distance <= {}\n", it.max_distance.unwrap_or_default());
    let clauses = [
        (it.max_distance.is_some(), reach.as_str()),
        (it.check_reaction, "  needs reaction\n"),
        (is_held && !it.check_usage, "  ignores usage\n"),
        (!it.auto, "  offer \"React?\"\n"),
        (it.cancels && is_before, "  do { cancel }\n"),
    ];
    if it.triggers.is_empty() {
        return String::new();
    }
    let triggers = String::from_iter(it.triggers.iter().map(trigger));
    format!("activation rule_{index} {{\n{triggers}{}}}\n", chosen(&clauses, ""))
}
