//! A generated pack of any size, in the proportions of a game: mostly items, buffs and tests.

use turnwright_compiler::{Package, SourceFile, Sources};

const LINES_PER_FILE: usize = 1000;

const CORE: &str = r#"side heroes
side raiders
category magic
enum Ability { str, dex, con }
stat ability[Ability] = 10
stat mod[a: Ability] = (ability[a] - 10) / 2
stat ac = 10 + mod.dex
stat speed = 30
stat max_hp = 20
pool hp up to max_hp
pool reaction up to 1, refills on turn_start
condition prone { cap speed at 5 }
kind Weapon(range: Int)
event strike(source: Token, target: Token, weapon: Weapon)
event damage(source: Token?, target: Token, var amount: Int) { target.hp -= amount }
"#;

/// Each `N` becomes the group's number, and each `P` that of an earlier group.
const GROUP: &str = r#"
/// How hard weapon N hits.
fn power_N(wielder: Token, bonus: Int) -> Int {
  let base = wielder.mod.str + bonus
  if wielder.hp * 2 <= wielder.max_hp { return base * 2 }
  max(base, 1)
}

buff blessing_N(boost: Int = 2) "Blessing N" {
  positive magic
  add boost to ac when bearer.hp > 3
  multiply speed by 2
  on end { apply prone to bearer until end of bearer's next turn }
}

item weapon_N "Weapon N" is Weapon(range: 2) {
  var charge = 3
  activation parry_N {
    before damage by hostile against self
    when distance <= 3 and event.amount > power_P(self, 1)
    costs reaction
    offer "Parry {source}?"
    do {
      event.amount -= roll(1d6 + 2)
      apply blessing_P to self for 2 rounds
    }
  }
  activation {
    on strike by self using this
    costs charge
    do {
      let amount = power_N(self, charge) + 1
      damage(self, target, amount)
      say "{self} hits {target} for {amount}."
    }
  }
}

test "Weapon N wounds" {
  let hero = token(side: heroes, at: (0, 0), items: [weapon_N])
  let orc = token(side: raiders, at: (1, 0))
  strike(hero, orc, hero.weapon_N)
  expect orc.hp < orc.max_hp
}
"#;

pub fn generate(lines: usize) -> Sources {
    let group = |number: usize| {
        GROUP
            .replace("_N", &format!("_{number}"))
            .replace(" N", &format!(" {number}"))
            .replace("_P", &format!("_{}", number / 2))
    };
    let per_file = LINES_PER_FILE.div_ceil(GROUP.lines().count());
    let groups: Vec<_> = (0..lines.div_ceil(GROUP.lines().count())).map(group).collect();
    let texts = [CORE.to_owned()].into_iter().chain(groups.chunks(per_file).map(<[_]>::concat));
    let files =
        texts.zip(0..).map(|(text, index)| SourceFile { path: format!("{index:03}.rules").into(), text: text.into() });
    Sources { root: Package { name: "bench".into(), files: files.collect() }, ..Sources::default() }
}
