//! Ordinary edits to the rules between a save and its load. Nothing stored is known by its position.

use serde_json::{Value as Json, json};

use super::{ASH, Client};

const STATS: &str = "stat ac = 10\nstat speed = 30\npool hp up to 20\npool gold\n\
                     event rest(source: Token)\nevent jump(source: Token)\n";

impl Client {
    /// Saves the game and loads it under other rules. A live reload must report the same.
    #[track_caller]
    pub(super) fn update(&mut self, rules: &str) -> Json {
        let pack = self.compile(rules);
        let save = self.ask("save");
        let reloaded = self.ok("reload", json!({ "pack": pack, "dry_run": true }));
        let report = self.enter("load", json!({ "pack": pack, "save": save }));
        assert!(reloaded["waiting"] == true || reloaded == report, "{reloaded} is not {report}");
        report
    }

    /// Why the game's save does not load under other rules.
    #[track_caller]
    pub(super) fn refusal(&mut self, rules: &str) -> String {
        let params = json!({ "pack": self.compile(rules), "save": self.ask("save") });
        let error = self.error(json!({ "method": "load", "params": params }));
        assert_eq!(error["kind"], "does_not_fit");
        error["message"].as_str().unwrap().into()
    }

    pub(super) fn by_ash(&mut self, event: &str) -> Json {
        self.raise(event, json!({ "source": ASH }))
    }

    fn ac_and_speed(&mut self) -> [Json; 2] {
        [self.get(ASH, "ac"), self.get(ASH, "speed")]
    }
}

fn with_ash(rules: &str, items: &[&str]) -> Client {
    let mut client = Client::new(rules);
    client.ok("add_token", json!({ "name": "Ash", "items": items }));
    client
}

/// Rules whose action `ward` has this body, which starts on line 10.
fn ward(body: &str) -> String {
    format!("{STATS}buff armour {{ add 2 to ac }}\nbuff light\naction ward {{ do {{\n{body}\n}} }}\n")
}

fn warded(body: &str) -> Client {
    let mut client = with_ash(&ward(body), &[]);
    client.ok("act", json!({ "action": "ward", "actor": ASH }));
    client
}

const WARD: &str = "apply \"Ward\" to self for 8 hours { add 2 to ac }";
const WINDED: &str = "apply \"Winded\" to self for 1 round { cap speed at 0 }";

#[test]
fn an_inline_effect_is_kept_when_another_is_put_before_it() {
    let mut client = warded(WARD);
    assert!(!client.ask("save").as_str().unwrap().contains("#effect#"));
    assert_eq!(client.update(&ward(&format!("{WINDED}\n{WARD}")))["changes"], json!([]));
    assert_eq!(client.ac_and_speed(), [12, 30]);
    client.update(&ward(&format!("// Stronger now.\n{}", WARD.replace("add 2", "add   3"))));
    assert_eq!(client.ac_and_speed(), [13, 30]);
}

#[test]
fn an_inline_effect_follows_a_new_label_or_a_new_body_and_says_so() {
    let mut client = warded(WARD);
    let report = client.update(&ward(&format!("{WINDED}\n{}", WARD.replace("Ward", "Aegis"))));
    let note = "`ward: Ward` on Ash now follows `ward: Aegis` at game.rules:11, which has been edited";
    assert_eq!(report["changes"], json!([note]));
    client.update(&ward("apply \"Aegis\" to self { add 5 to speed }"));
    assert_eq!(client.ac_and_speed(), [10, 35]);
    assert_eq!(client.effects(), ["Aegis"]);
}

#[test]
fn effects_with_one_label_are_told_apart_by_their_bodies() {
    let twin = "if false { apply \"Ward\" to self for 8 hours { add 7 to speed } }";
    let mut client = warded(&format!("{WARD}\n{twin}"));
    client.update(&ward(&format!("{}\n{}", twin.replace('7', "9"), WARD.replace("add 2", "add 4"))));
    assert_eq!(client.ac_and_speed(), [14, 30]);
}

#[test]
fn an_unclear_update_is_refused_with_the_place_and_a_fix_that_works() {
    let mut client = warded(WARD);
    let reused = ward(&format!("{}\n{}", WINDED.replace("Winded", "Ward"), WARD.replace("Ward", "Aegis")));
    let why = client.refusal(&reused);
    assert!(why.contains("`ward: Ward` at game.rules:10 or `ward: Aegis` at game.rules:11"), "{why}");
    client.update(&format!("{reused}renamed \"ward: Ward\" to \"ward: Aegis\""));
    assert_eq!(client.ac_and_speed(), [12, 30]);

    let why = client.refusal(&ward(WINDED));
    assert!(why.contains("game.rules:10") && why.ends_with("or `removed \"ward: Aegis\"`"), "{why}");
    let report = client.update(&format!("{}removed \"ward: Aegis\"", ward(WINDED)));
    assert_eq!(report["changes"], json!(["`ward: Aegis` on Ash is dropped, as the rules have removed `ward: Aegis`"]));
    assert_eq!(client.ac_and_speed(), [10, 30]);
}

#[test]
fn twins_are_not_paired_when_one_takes_the_number_of_the_other() {
    let twins = |first: i32| {
        let glow = |bonus| format!("apply \"Glow\" to self {{ add {bonus} to ac }}");
        format!("if false {{ {} }}\n{}", glow(first), glow(first + 1))
    };
    assert!(warded(&twins(1)).refusal(&ward(&twins(2))).contains("it is not clear"));
}

#[test]
fn an_inline_effect_can_become_a_buff() {
    let mut client = warded("let bonus = 3\napply \"Ward\" to self { add bonus to ac }");
    let buff = "buff warded(bonus: Int) { add bonus to ac }\nrenamed \"ward: Ward\" to warded";
    client.update(&format!("{}{buff}", ward("apply warded(1) to self")));
    assert_eq!(client.get(ASH, "ac"), 13);
}

#[test]
fn an_effect_in_an_activation_with_two_triggers_survives_the_loss_of_one() {
    let rules = |triggers: &str, bonus: i32| {
        format!("{STATS}activation {{\n{triggers}\ndo {{ apply \"Glow\" to self {{ add {bonus} to ac }} }}\n}}")
    };
    let mut client = with_ash(&rules("on rest by self\non jump by self", 1), &[]);
    client.by_ash("jump");
    client.update(&rules("on jump by self\non rest by self", 4));
    client.update(&rules("on rest by self", 4));
    assert_eq!(client.get(ASH, "ac"), 14);
}

#[test]
fn an_until_and_a_while_are_kept_when_others_are_put_before_them() {
    for (lifetime, other) in [("until rest by self", "until jump by self"), ("while bearer.gold == 0", "while false")] {
        let armour = format!("apply armour to self {lifetime}");
        let mut client = warded(&armour);
        client.update(&ward(&format!("apply light to self {other}\n{armour}")));
        client.by_ash("jump");
        assert_eq!(client.get(ASH, "ac"), 12);
        client.by_ash("rest");
        client.ok("set", json!({ "token": ASH, "stat": "gold", "value": 1 }));
        assert_eq!(client.get(ASH, "ac"), 10);
    }
}

#[test]
fn an_inside_block_is_kept_when_another_is_put_before_it_and_goes_when_it_is_deleted() {
    let rules = |blocks: &str| format!("{STATS}buff chant {{\narea burst(bearer, 1)\n{blocks}\n}}");
    let own = "inside self {\nadd 2 to ac\non start { bearer.gold += 1 }\n}";
    let mut client = with_ash(&rules(own), &[]);
    client.apply("chant", ASH);
    client.update(&rules(&format!("inside other {{ cap speed at 0 }}\n{own}")));
    assert_eq!(client.ac_and_speed(), [12, 30]);
    assert_eq!(client.get(ASH, "gold"), 1, "it has not started again");
    assert_ne!(client.update(&rules("inside other { cap speed at 0 }"))["changes"], json!([]));
    assert_eq!(client.ac_and_speed(), [10, 30]);
}

#[test]
fn captured_variables_follow_their_names_and_a_new_one_is_refused() {
    let body =
        |effect: &str| format!("let bonus = 2\nlet haste = 5\nlet more = 9\napply \"Ward\" to self {{\n{effect}\n}}");
    let mut client = warded(&body("add bonus to ac\nadd haste to speed"));
    client.update(&ward(&body("add haste to speed\nadd bonus to ac")));
    client.update(&ward(&body("add haste to speed\nadd bonus to ac").replace("bonus", "extra")));
    assert_eq!(client.ac_and_speed(), [12, 35]);
    client.update(&ward(&body("add haste to speed")));
    assert_eq!(client.ac_and_speed(), [10, 35]);
    let why = client.refusal(&ward(&body("add haste + more to speed")));
    assert!(why.contains("at game.rules:13 it now uses `more`"), "{why}");
}

fn once(body: &str) -> String {
    format!("activation {{\non jump by self\nonce per rest\ndo {{ {body} }}\n}}\n")
}

#[test]
fn a_spent_limit_is_kept_when_an_activation_is_put_before_it() {
    for (open, close) in [("item ring {\n", "}"), ("item ring\n", "")] {
        let rules = |first: &str, gold| format!("{STATS}{open}{first}{}{close}", once(&format!("gold += {gold}")));
        let mut client = with_ash(&rules("", 100), &["ring"]);
        client.by_ash("jump");
        client.update(&rules(&once("hp -= 1"), 150));
        client.by_ash("jump");
        assert_eq!([client.get(ASH, "gold"), client.get(ASH, "hp")], [100, 19]);
    }
}

#[test]
fn a_spent_limit_is_kept_when_its_activation_gains_or_loses_a_name() {
    let rules =
        |opening: &str| format!("{STATS}item ring {{\n{}}}", once("gold += 100").replace("activation", opening));
    let mut client = with_ash(&rules("activation"), &["ring"]);
    for opening in ["activation pay", "activation \"Pay\"", "activation"] {
        client.by_ash("jump");
        client.update(&rules(opening));
    }
    client.by_ash("jump");
    assert_eq!(client.get(ASH, "gold"), 100);
    let why = client.refusal(&rules("activation").replace("on jump", "on rest").replace("100", "5"));
    assert!(why.contains("it is not clear whether it is now `ring: on rest by self` at game.rules:8"), "{why}");
}

#[test]
fn an_inline_effect_and_its_until_can_move_to_another_declaration() {
    let statement = "apply \"Ward\" to self until rest by self { add 2 to ac }";
    let mut client = warded(statement);
    client.update(&format!("{}fn protect(self: Token) {{ {statement} }}", ward("protect(self)")));
    assert_eq!(client.get(ASH, "ac"), 12);
    client.by_ash("rest");
    assert_eq!(client.get(ASH, "ac"), 10);
}

#[test]
fn a_count_is_kept_when_another_limit_is_put_before_its_own() {
    let rules = |first: &str| {
        let limited = format!("{first}\nonce per rest for each source\ndo {{ gold += 1 }}");
        format!("{STATS}activation {{\non jump by anyone\n{limited}\n}}")
    };
    let mut client = with_ash(&rules(""), &[]);
    client.by_ash("jump");
    client.update(&rules("at most 9 per rest for each self\nat most 5 per round"));
    client.by_ash("jump");
    assert_eq!(client.get(ASH, "gold"), 1);
}

#[test]
fn the_count_of_an_action_follows_a_rename_of_its_item() {
    let rules = |name: &str| format!("{STATS}item {name} {{\naction {{\nonce per rest\ndo {{ gold += 1 }}\n}}\n}}\n");
    let mut client = with_ash(&rules("wand"), &["wand"]);
    client.ok("act", json!({ "action": "wand", "actor": ASH }));
    assert_eq!(client.update(&(rules("rod") + "renamed wand to rod"))["changes"], json!([]));
    client.error(json!({ "method": "act", "params": { "action": "rod", "actor": ASH } }));
}

#[test]
fn a_rename_works_together_with_an_edit() {
    let kind = format!("{STATS}kind Armor(n: Int) {{ add n to ac }}\n");
    let mut client = with_ash(&format!("{kind}item mail is Armor(3)\nscene var day = 1"), &["mail"]);
    let renames = "renamed mail to chain\nrenamed day to date\nrenamed n to rating";
    let kind = kind.replace("(n:", "(rating:").replace("add n", "add rating");
    client.update(&format!("{kind}item chain is Armor(5)\nscene var date = 7\n{renames}"));
    assert_eq!([client.get(ASH, "ac"), client.ok("variable", json!({ "name": "date" }))], [15, 7]);
}

#[test]
fn a_rename_of_a_variant_reaches_the_families_of_it() {
    let rules = "enum Level { low, high }\npool slots[Level] up to 3\n";
    let mut client = with_ash(rules, &[]);
    client.ok("set", json!({ "token": ASH, "stat": "slots.low", "value": 1 }));
    client.update(&(rules.replace("low, high", "high, least") + "renamed low to least"));
    assert_eq!([client.get(ASH, "slots.least"), client.get(ASH, "slots.high")], [1, 3]);
}

#[test]
fn a_rename_is_followed_once_when_its_old_name_is_used_again() {
    let mut client = with_ash(&format!("{STATS}buff shield {{ add 5 to ac }}"), &[]);
    client.apply("shield", ASH);
    let second =
        format!("{STATS}buff barrier {{ add 5 to ac }}\nrenamed shield to barrier\nbuff shield {{ cap speed at 0 }}");
    client.update(&second);
    assert_eq!(client.ac_and_speed(), [15, 30]);
    client.apply("shield", ASH);
    client.update(&second.replace("at 0", "at 1"));
    assert_eq!(client.ac_and_speed(), [15, 1]);
    assert!(client.refusal(&second.replace("buff shield { cap speed at 0 }", "")).contains("do not declare `shield`"));
}

#[test]
fn two_names_can_be_swapped_but_two_values_cannot_become_one() {
    let mut client = with_ash("pool gold\npool silver", &[]);
    client.ok("set", json!({ "token": ASH, "stat": "gold", "value": 7 }));
    assert!(client.refusal("pool silver\nrenamed gold to silver").contains("another saved value"));
    assert!(client.refusal("pool gold\npool silver\nremoved gold").contains("both remove `gold` and declare it"));
    client.update("pool gold\npool silver\nrenamed gold to silver\nrenamed silver to gold");
    assert_eq!([client.get(ASH, "gold"), client.get(ASH, "silver")], [0, 7]);
}

#[test]
fn no_update_rolls_dice_again() {
    let rules = "kind Stone(var weight: Int = 1)\n\
                 item gem is Stone(roll(d6)) {\nvar worth: Int = roll(d6)\nvar price: Int = worth * 10\n}";
    let mut client = Client::new(rules);
    for _ in 0..18 {
        client.ok("add_token", json!({ "items": ["gem"] }));
    }
    let state = |client: &mut Client| {
        serde_json::from_str::<Json>(client.ask("save").as_str().unwrap()).unwrap()["state"].take()
    };
    let before = state(&mut client);
    for second in [rules.replace("d6", "d8").replace("* 10", "* 20"), rules.replace("roll(d6)", "9")] {
        let world = client.world;
        client.update(&second);
        assert_eq!(state(&mut client), before);
        client.world = world;
    }
}

#[test]
fn new_variables_start_from_the_saved_game() {
    let mut client = with_ash(&format!("{STATS}scene var day = 1\nitem ring"), &["ring"]);
    client.ok("set_variable", json!({ "name": "day", "value": 40 }));
    let ring = "item ring {\nvar a = 1\nvar b: Int = bearer.born\nadd a + b to ac\n}";
    client.update(&format!("{STATS}scene var day = 1\ntoken var born: Int = day\n{ring}"));
    assert_eq!(client.get(ASH, "ac"), 51);
}

#[test]
fn a_log_carries_on_across_reloads_and_replays() {
    let mut client = Client::new("pool hp up to 10");
    client.ask("start_log");
    client.ok("add_token", json!({ "name": "Ash" }));
    let second = "pool life up to 12\nrenamed hp to life";
    let mut pack = Json::Null;
    for (rules, stat) in [(second, "hp"), (second, "life"), ("pool life up to 2", "life")] {
        client.ok("set", json!({ "token": ASH, "stat": stat, "value": 3 }));
        pack = client.compile(rules);
        client.ok("reload", json!({ "pack": pack }));
    }
    let log = client.ask("log");
    let save = client.ask("save");
    assert_eq!(serde_json::from_str::<Json>(log.as_str().unwrap()).unwrap()["commands"].as_array().unwrap().len(), 7);
    client.enter("replay", json!({ "pack": pack, "log": log }));
    assert_eq!(client.ask("save"), save);
    assert_eq!(client.get(ASH, "life"), 2);
}
