//! Any text as files to import: each is a name and its JSON, and a blank line comes between them.

use serde_json::json;
use turnwright_compiler::{Sources, compile};
use turnwright_grammar::format;
use turnwright_import::{Marks, Source, import};
use turnwright_runtime::pack::checksum;

use crate::{describe, repository};

const LANCER_DATA: [&str; 7] = ["frames", "weapons", "systems", "mods", "talents", "core_bonuses", "pilot_gear"];

const ABILITIES: [(&str, &str); 6] = [
    ("Multiattack", "The eel makes two snap attacks."),
    (
        "Snap",
        "Melee Weapon Attack: +5 to hit, reach 10 ft., one target. Hit: 7 (1d8 + 3) piercing damage plus 2 (1d4) cold \
         damage, and the target is grappled (escape DC 13).",
    ),
    ("Rake", "Melee Attack Roll: +6, reach 10 ft. Hit: 9 (2d4 + 4) Slashing damage."),
    (
        "Silt Spray (Recharge 5-6)",
        "The eel spits silt in a 15-foot cone. Each creature in that area must succeed on a DC 12 Dexterity saving throw \
         or take 7 (2d6) acid damage and be blinded for 2 rounds.",
    ),
    ("Soot", "Constitution Saving Throw: DC 13, each creature in a 30-foot Cone. Failure: 14 (4d6) Fire damage."),
    (
        "Spellcasting",
        "The eel is a 5th-level spellcaster. Its spellcasting ability is Wisdom (spell save DC 15).\n\
         Cantrips (at will): fire bolt\n3rd level (2 slots): fireball\n2/day each: fly",
    ),
];

pub fn seeds() -> Vec<Vec<u8>> {
    let abilities = ABILITIES.map(|(name, text)| json!({ "name": name, "desc": text }));
    let monster = json!({
        "name": "Bog Eel", "size": "Medium", "type": "beast", "armor_class": 13, "hit_points": 26, "hit_dice": "4d8",
        "speed": { "walk": "25 ft.", "swim": "40 ft." }, "challenge_rating": 0.5, "condition_immunities": ["Prone"],
        "strength": 16, "dexterity": 12, "constitution": 14, "intelligence": 3, "wisdom": 10, "charisma": 5,
        "damage_resistances": ["acid"], "actions": abilities[..5], "special_abilities": abilities[5..],
        "legendary_actions": [{ "name": "Lunge (Costs 2 Actions)", "desc": "The eel makes one snap attack." }],
    });
    let mount =
        json!({ "mount_type": "Heavy", "slots": [{ "weapon": { "id": "mw_reed_gun", "mod": { "id": "wm_quill" } } }] });
    let pilot = json!({
        "callsign": "Egret", "level": 5, "mechSkills": [2, 1, 3, 1], "talents": [{ "id": "t_wader", "rank": 2 }],
        "core_bonuses": ["cb_down"], "loadout": { "armor": [{ "id": "pg_waders" }] },
        "mechs": [{ "name": "Grey", "frame": "mf_heron", "loadouts": [{ "systems": [{ "id": "ms_croak" }], "mounts": [mount] }] }],
    });
    let file = |name| {
        let json = std::fs::read_to_string(repository(&format!("compiler/cli/tests/cli/lancer_data/{name}.json")));
        format!("{name}.json\n{}\n\n", json.unwrap().trim())
    };
    let lancer = format!("{}pilot.json\n{pilot:#}", LANCER_DATA.map(file).concat());
    vec![format!("monster.json\n{monster:#}").into(), lancer.into()]
}

/// What is imported is formatted rules. They are also checked for one input in eight, as that is slow.
pub fn run(input: &[u8]) -> bool {
    let Ok(text) = str::from_utf8(input) else { return false };
    let files = text.split("\n\n").filter_map(|file| file.split_once('\n'));
    let sources = Vec::from_iter(files.map(|(name, json)| Source { name: name.into(), json: json.into() }));
    let standard = turnwright_stdlib::packs().flat_map(|(_, files)| files).map(|file| (file.path, file.text));
    let Ok(imported) = import(&sources, &Vec::from_iter(standard), Marks::WithText) else { return false };
    for (path, rules) in &imported.files {
        assert_eq!(format(rules).as_ref(), Ok(rules), "{path} is not formatted");
    }
    if checksum(input).is_multiple_of(8) {
        let compilation = compile(&Sources::from_texts(imported.files.iter().map(|(path, rules)| (&**path, &**rules))));
        assert!(compilation.pack.is_some(), "{}", describe(&compilation));
    }
    true
}
