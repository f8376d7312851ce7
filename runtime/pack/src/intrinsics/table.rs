//! Each intrinsic's id and signature. A documented row with a name is a function of the language.
//!
//! Compiled packs store the id, so a row may move anywhere, but its id never changes and is never reused.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Access::{Acts, Nothing, Own, Subject, World};
use super::Shape::{self, *};
use super::Signature;
use crate::{Input, Type, builtin};

const UNIT: Shape = Is(&Type::Unit);
const NEVER: Shape = Is(&Type::Never);
const BOOL: Shape = Is(&Type::Bool);
const INT: Shape = Is(&Type::Int);
const TEXT: Shape = Is(&Type::Text);
const DICE: Shape = Is(&Type::Dice);
const DURATION: Shape = Is(&Type::Duration);
const CELL: Shape = Is(&Type::Cell);
const TOKEN: Shape = Is(&Type::Token);
const ITEM: Shape = Is(&Type::Instance(builtin::ITEM));
const EFFECT: Shape = Is(&Type::Instance(builtin::EFFECT));
const ITEM_KIND: Shape = Is(&Type::Enum(builtin::ITEM_KINDS));
const CONDITION: Shape = Is(&Type::Enum(builtin::CONDITIONS));
const CATEGORY: Shape = Is(&Type::Enum(builtin::CATEGORIES));
const REASON: Shape = Is(&Type::Enum(builtin::END_REASONS));
const ACTION: Shape = Is(&Type::Enum(builtin::ACTIONS));
const WHO: Shape = Optional(&TOKEN);
const SHAPE: Shape = Is(&Type::Record(builtin::SHAPE));
const MOVEMENT: Shape = Is(&Type::Enum(builtin::MOVEMENTS));
const MAP: &[Input] = &[Input::SceneVariables];
const PLACES: &[Input] = &[Input::Body, Input::Column(builtin::PRESENT), Input::SceneVariables];
/// All that the lines of a `movement` may read.
const PRICES: &[Input] = &[Input::Anything, Input::Host];
const SIDES: &[Input] = &[Input::Column(builtin::SIDE)];

/// Something that is made anew for each intrinsic at compile time.
pub trait Specialise {
    type Output;

    fn to<const ID: u32>() -> Self::Output;
}

macro_rules! table {
    ($(
        $(#[doc = $docs:literal])*
        $id:literal $variant:ident $($name:literal)? ($($parameter:ident: $shape:expr),*) -> $returns:expr, $access:expr;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($(#[doc = $docs])* $variant = $id,)*
        }

        impl Intrinsic {
            pub const ALL: &[Intrinsic] = &[$(Intrinsic::$variant),*];

            pub fn specialise<S: Specialise>(self) -> S::Output {
                match self {
                    $(Intrinsic::$variant => S::to::<$id>(),)*
                }
            }

            pub fn signature(self) -> &'static Signature {
                match self {
                    $(Intrinsic::$variant => &Signature {
                        name: concat!("" $(, $name)?),
                        docs: concat!("" $(, $docs)*),
                        parameters: &[$((stringify!($parameter), $shape)),*],
                        returns: $returns,
                        access: $access,
                    },)*
                }
            }

            pub const fn from_id(id: u32) -> Option<Intrinsic> {
                match id {
                    $($id => Some(Intrinsic::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

impl Serialize for Intrinsic {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_u32(*self as u32)
    }
}

impl<'de> Deserialize<'de> for Intrinsic {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Intrinsic, D::Error> {
        Intrinsic::from_id(u32::deserialize(from)?).ok_or_else(|| D::Error::custom("an unknown intrinsic"))
    }
}

table! {
    0 List(elements: Spread) -> List(&T), Nothing;
    1 Push(list: List(&T), element: T) -> List(&T), Nothing;
    2 Join(first: List(&T), second: List(&T)) -> List(&T), Nothing;
    3 SortBy(list: List(&T), keys: List(&INT)) -> List(&T), Nothing;
    4 Equal(left: T, right: T) -> BOOL, Nothing;
    /// The numbers from `first` to `last`, both included.
    5 Range "range" (first: INT, last: INT) -> List(&INT), Nothing;
    /// The list backwards.
    6 Reversed ".reversed" (list: List(&T)) -> List(&T), Nothing;
    /// At most the first `count` elements.
    7 Take ".take" (list: List(&T), count: INT) -> List(&T), Nothing;
    /// All but the first `count` elements.
    8 Skip ".skip" (list: List(&T), count: INT) -> List(&T), Nothing;
    /// The list with each value only where it first appears.
    9 Distinct ".distinct" (list: List(&T)) -> List(&T), Nothing;
    /// The elements in words, with the separator between them.
    10 Joined ".joined" (list: List(&T), separator: TEXT) -> TEXT, Nothing;
    /// The list in a random order.
    148 Shuffled ".shuffled" (list: List(&T)) -> List(&T), Acts;
    /// The list without the first element that equals the value.
    149 WithoutOne ".without_one" (list: List(&T), value: T) -> List(&T), Nothing;
    /// The variant that is declared after this one, or `none` for the last.
    150 NextVariant ".next" (variant: T) -> Optional(&T), Nothing;
    /// The variant that is declared before this one, or `none` for the first.
    151 PreviousVariant ".previous" (variant: T) -> Optional(&T), Nothing;
    /// The list with another value at one position.
    164 Replaced ".replaced" (list: List(&T), position: INT, value: T) -> List(&T), Nothing;
    11 Record(fields: Spread) -> T, Nothing;
    12 Text(holes: Spread) -> TEXT, Nothing;

    13 Dice(count: INT, sides: INT, keep: INT) -> DICE, Nothing;
    14 FlatDice(flat: INT) -> DICE, Nothing;
    15 AddDice(left: DICE, right: DICE) -> DICE, Nothing;
    16 NegateDice(dice: DICE) -> DICE, Nothing;
    /// `count` dice with `sides` sides each.
    17 SomeDice "dice" (count: INT, sides: INT) -> DICE, Nothing;
    /// `times` as many of each die, with the same number added.
    18 MoreDice ".times_the_dice" (dice: DICE, times: INT) -> DICE, Nothing;
    // The last two are `DieOptions::to_words`.
    155 DiceWithOptions(count: INT, sides: INT, keep: INT, first: INT, second: INT) -> DICE, Nothing;
    /// The dice, where each that shows `at_least` or more adds another.
    156 Exploding ".exploding" (dice: DICE, at_least: INT) -> DICE, Nothing;
    /// The dice, where each that shows `at_most` or less is rolled again, once.
    157 Rerolling ".rerolling" (dice: DICE, at_most: INT) -> DICE, Nothing;
    /// The dice, where a lower face counts as this one.
    158 AtLeast ".at_least" (dice: DICE, face: INT) -> DICE, Nothing;
    /// The dice, giving how many of them show `at_least` or more.
    159 Successes ".successes" (dice: DICE, at_least: INT) -> DICE, Nothing;
    /// The dice, of which only the highest `count` are kept.
    160 KeepHighest ".keep_highest" (dice: DICE, count: INT) -> DICE, Nothing;
    /// The dice, of which only the lowest `count` are kept.
    161 KeepLowest ".keep_lowest" (dice: DICE, count: INT) -> DICE, Nothing;
    /// What the dice come to when they show these faces.
    162 Total ".total" (dice: DICE, faces: List(&INT)) -> INT, Nothing;
    /// The number that is added to the dice.
    19 FlatPart ".flat" (dice: DICE) -> INT, Nothing;
    /// Each die by itself, those not kept included.
    20 EachDie ".each_die" (dice: DICE) -> List(&DICE), Nothing;
    /// The lowest total that the dice can give.
    21 Lowest ".lowest" (dice: DICE) -> INT, Nothing;
    /// The highest total that the dice can give.
    22 Highest ".highest" (dice: DICE) -> INT, Nothing;
    /// Rolls the dice, and gives the total. `by:` says who rolls, and `purpose:` what for.
    23 Roll "roll" (dice: DICE) -> INT, Acts;
    /// Rolls the dice, and gives every face, those not kept included.
    24 RollEach "roll_each" (dice: DICE) -> List(&INT), Acts;
    200 RollBy(dice: DICE, by: WHO, purpose: Optional(&TEXT)) -> INT, Acts;
    201 RollEachBy(dice: DICE, by: WHO, purpose: Optional(&TEXT)) -> List(&INT), Acts;
    /// The same list. A host that rolls the dice is asked at once for the first roll of each pass of a loop over it.
    202 Together ".together" (list: List(&T)) -> List(&T), Nothing;
    203 BeginTogether() -> INT, Acts;
    204 NextTogether(start: INT) -> UNIT, Acts;
    205 EndTogether() -> UNIT, Acts;

    25 Cell(x: INT, y: INT) -> CELL, Nothing;
    /// A cell's first coordinate.
    26 X ".x" (cell: CELL) -> INT, Nothing;
    /// A cell's second coordinate.
    27 Y ".y" (cell: CELL) -> INT, Nothing;
    /// How many cells apart two cells are.
    28 CellDistance "cells_between" (first: CELL, second: CELL) -> INT, Nothing;
    /// How many cells apart two tokens are.
    29 Distance "distance" (first: TOKEN, second: TOKEN) -> INT, World(PLACES);
    /// Every token that is present, in scene order.
    30 Tokens "tokens" () -> List(&TOKEN), World(&[Input::Column(builtin::PRESENT)]);
    /// The other tokens at most `reach` cells from this one, in scene order.
    31 Within "within" (token: TOKEN, reach: INT) -> List(&TOKEN), World(PLACES);
    /// The tokens at most `reach` cells from a cell, in scene order.
    32 TokensNear "tokens_near" (cell: CELL, reach: INT) -> List(&TOKEN), World(PLACES);
    /// Whether two different tokens are on the same side, or on allied ones.
    33 IsAlly "is_ally" (first: TOKEN, second: TOKEN) -> BOOL, World(SIDES);
    /// Whether two tokens are on sides that are hostile to each other.
    34 IsHostile "is_hostile" (first: TOKEN, second: TOKEN) -> BOOL, World(SIDES);

    /// How many cells a token is from the ground of a cell.
    35 DistanceTo "distance_to" (token: TOKEN, cell: CELL) -> INT, World(PLACES);
    /// The cells that a token covers.
    36 CellsOf ".cells" (token: TOKEN) -> List(&CELL), Own(Input::Body);
    /// The cell that is `cells` from the first, straight towards the second. Below zero is away from it.
    37 Along "along" (first: CELL, second: CELL, cells: INT) -> CELL, Nothing;
    /// The cells of a shape, row by row.
    38 CellsIn "cells_in" (shape: SHAPE) -> List(&CELL), World(MAP);
    /// The tokens with any cell in a shape, in scene order.
    39 TokensIn "tokens_in" (shape: SHAPE) -> List(&TOKEN), World(PLACES);
    /// Whether a cell is part of a shape.
    40 Covers ".covers" (shape: SHAPE, cell: CELL) -> BOOL, World(MAP);
    /// The same shape, stopped by wall tiles as well as by segment walls.
    210 Confined ".confined" (shape: SHAPE) -> SHAPE, Nothing;
    /// Whether a token is in the area of an effect or an item.
    41 Holds ".holds" (owner: AnyInstance, token: TOKEN) -> BOOL, Own(Input::Attached);
    /// The tokens in the area of an effect or an item, in scene order.
    42 Occupants ".occupants" (owner: AnyInstance) -> List(&TOKEN), Own(Input::Attached);
    /// The height of the ground.
    43 HeightAt "height_at" (cell: CELL) -> INT, World(MAP);
    /// Whether a cell is on the map, with no wall or token in it. With a token, whether that would fit there.
    44 IsFree "is_free" (cell: CELL, token: WHO) -> BOOL, World(PLACES);
    /// Whether the map and its opaque areas leave a clear line between two tokens.
    45 SeesToken "line_of_sight" (viewer: TOKEN, other: TOKEN) -> BOOL, World(&[Input::Anything]);
    /// Whether the map and its opaque areas leave a clear line from a token to the ground of a cell.
    46 SeesCell "line_of_sight_to" (viewer: TOKEN, cell: CELL) -> BOOL, World(&[Input::Anything]);
    /// Replaces what is on the map at a cell.
    47 SetTile "set_tile" (cell: CELL, height: INT, penalty: INT, wall: BOOL, opaque: BOOL) -> UNIT, Acts;
    /// Puts something solid, such as a bridge, above a cell.
    48 AddOverhang "add_overhang" (cell: CELL, bottom: INT, top: INT) -> UNIT, Acts;
    /// Whether the line between two cells is clear of the walls, closed doors and wall tiles that block movement.
    211 LineOfEffect "line_of_effect" (first: CELL, second: CELL) -> BOOL, World(MAP);
    /// To how many of a token's four corners there is a line of effect from a cell.
    212 ClearLines "clear_lines" (cell: CELL, token: TOKEN) -> INT, World(PLACES);
    /// Puts a wall between the top left corners of two cells. It is solid and opaque, unless one is given as false.
    213 AddWall "add_wall" (key: TEXT, first: CELL, last: CELL, solid: Optional(&BOOL), opaque: Optional(&BOOL)) -> UNIT, Acts;
    /// Puts a closed door between the top left corners of two cells.
    214 AddDoor "add_door" (key: TEXT, first: CELL, last: CELL) -> UNIT, Acts;
    /// Takes away the wall or the door that has a key, if there is one.
    215 RemoveWall "remove_wall" (key: TEXT) -> UNIT, Acts;
    /// Opens or closes a door.
    216 SetDoor "set_door" (key: TEXT, open: BOOL) -> UNIT, Acts;
    /// Whether a door is open.
    217 IsDoorOpen "is_door_open" (key: TEXT) -> BOOL, World(MAP);
    /// The last movement type whose `preferred` holds for a token, or else the first.
    49 Preferred ".preferred_movement" (token: TOKEN) -> MOVEMENT, World(PRICES);
    /// What a move would cost, or `none` if the token could not finish it.
    50 PathCost "path_cost" (token: TOKEN, path: List(&CELL), kind: MOVEMENT) -> Optional(&INT), World(PRICES);
    /// The cheapest way to a cell, if there is one.
    51 Route "route" (token: TOKEN, goal: CELL, kind: MOVEMENT) -> Optional(&List(&CELL)), World(PRICES);
    /// The cells that a token could stop on for at most `budget`, cheapest first.
    52 Reachable "reachable" (token: TOKEN, budget: INT, kind: MOVEMENT) -> List(&CELL), World(PRICES);
    /// Puts a token on the terrain of a cell, with no move. Areas still notice it.
    53 Place "place" (token: TOKEN, cell: CELL) -> UNIT, Acts;
    /// Takes a token back to where its last move in this combat began.
    54 RevertMove "revert_move" (token: TOKEN) -> UNIT, Acts;

    55 Variable(owner: Owner) -> T, Subject;
    56 SetVariable(owner: Owner, value: T) -> UNIT, Acts;
    57 SetColumn(token: TOKEN, member: Member, value: T) -> UNIT, Acts;
    58 Rolled(token: TOKEN, member: Member, other: WHO) -> DICE, Subject;
    59 Against(token: TOKEN, member: Member, other: WHO) -> T, Subject;
    60 Show(token: TOKEN, member: Member, other: WHO) -> UNIT, Acts;
    61 NewToken(name: TEXT, like: WHO) -> TOKEN, Acts;
    62 Arrive(token: TOKEN, items: List(&ITEM_KIND)) -> UNIT, Acts;
    /// Takes a token out of the game, with its items and effects.
    63 Remove "remove" (token: TOKEN) -> UNIT, Acts;
    64 Raise(event: T) -> T, Acts;
    65 SetField(event: Owner, value: T) -> UNIT, Acts;
    66 Cancel(event: T, reason: Optional(&TEXT)) -> UNIT, Acts;
    67 Say(text: TEXT) -> UNIT, Acts;
    165 LeaveToGm(text: TEXT) -> UNIT, Acts;
    /// Stops the command with a fault that gives this reason. Nothing that it did is kept.
    174 Refuse "fail" (reason: TEXT) -> NEVER, Nothing;
    68 CallHost(arguments: Spread) -> T, World(&[Input::Host]);
    /// The round of this combat, counted from 1; 0 outside combat.
    69 Round "current_round" () -> INT, World(&[Input::Clock, Input::Combat]);
    /// How many rounds have passed since the game began, in and out of combat.
    70 Clock "clock" () -> INT, World(&[Input::Clock]);
    /// Whether a combat is going on.
    71 InCombat "in_combat" () -> BOOL, World(&[Input::Combat]);
    /// The token whose turn it is.
    72 Acting "acting" () -> WHO, World(&[Input::Acting]);

    73 AllAttached(token: TOKEN) -> List(&T), Own(Input::Attached);
    74 FirstAttached(token: TOKEN) -> Optional(&T), Own(Input::Attached);
    75 Narrow(instance: AnyInstance) -> Optional(&T), Own(Input::Attached);
    /// Gives a token a new copy of an item.
    76 Give "give" (token: TOKEN, item: ITEM_KIND) -> ITEM, Acts;
    166 DraftItem(token: TOKEN, item: ITEM_KIND) -> ITEM, Acts;
    167 Equip(draft: AnyInstance, is_arriving: BOOL) -> UNIT, Acts;
    /// Which item this is a copy of.
    77 KindOf ".kind" (item: ITEM) -> ITEM_KIND, Own(Input::Attached);
    // For a comparison, in which an item that a host has made from a kind equals no item.
    173 MaybeKindOf(item: ITEM) -> Optional(&ITEM_KIND), Own(Input::Attached);
    /// Whether an effect has not ended, or an item has not been taken away.
    78 Running ".running" (instance: AnyInstance) -> BOOL, Own(Input::Attached);
    /// Whether an item or an effect is running, and not dormant.
    79 Working ".working" (instance: AnyInstance) -> BOOL, World(&[Input::Anything]);
    /// Whether an item or an effect is working, and its `usable when` holds.
    80 Usable ".usable" (instance: AnyInstance) -> BOOL, World(&[Input::Anything]);
    /// Runs the `on use` of an item or an effect.
    81 Use ".mark_used" (instance: AnyInstance) -> UNIT, Acts;
    /// The token that bears an item or an effect.
    82 Bearer ".bearer" (instance: AnyInstance) -> TOKEN, Own(Input::Attached);
    /// The token that caused an effect.
    83 Source ".source" (effect: EFFECT) -> WHO, Own(Input::Attached);
    /// The charges that an effect has left, its group's if it shares them.
    84 Charges ".charges_left" (effect: EFFECT) -> INT, World(&[Input::Attached]);
    /// Rounds until an effect's nearest deadline, if it has one.
    85 RoundsLeft ".rounds_left" (effect: EFFECT) -> Optional(&INT), World(&[Input::Anything]);
    /// Whether an effect is marked `positive`.
    86 IsPositive ".is_positive" (effect: EFFECT) -> BOOL, Own(Input::Attached);
    /// Whether an effect is marked `negative`.
    87 IsNegative ".is_negative" (effect: EFFECT) -> BOOL, Own(Input::Attached);
    /// The effects that end with this item or effect, oldest first.
    88 Children ".children" (instance: AnyInstance) -> List(&EFFECT), World(&[Input::Attached]);
    /// Puts off an effect's deadlines by some rounds, or as many turns.
    89 Extend ".extend" (effect: EFFECT, time: DURATION) -> UNIT, Acts;
    /// Brings an effect's deadlines forward, and ends it if one has then passed.
    90 Shorten ".shorten" (effect: EFFECT, time: DURATION) -> UNIT, Acts;
    /// Gives an effect a new duration, counted from now. It keeps its parents.
    91 Restart ".restart" (effect: EFFECT, time: DURATION) -> UNIT, Acts;
    /// Gives a running effect another name to be shown by.
    152 Rename ".rename" (effect: EFFECT, name: TEXT) -> UNIT, Acts;
    /// Gives a running effect another colour, such as `"#3c78dc"`.
    153 Recolour ".recolour" (effect: EFFECT, colour: TEXT) -> UNIT, Acts;
    /// Spends one of an effect's charges, or its group's. The last ends it.
    92 SpendCharge ".spend_charge" (effect: EFFECT) -> UNIT, Acts;
    93 InCategory(instance: AnyInstance, category: CATEGORY) -> BOOL, Own(Input::Attached);
    /// Whether an effect itself grants a condition.
    94 Grants ".grants" (effect: EFFECT, condition: CONDITION) -> BOOL, Own(Input::Attached);
    /// Whether something that the token bears makes it immune to a condition.
    95 IsImmune "is_immune_to" (token: TOKEN, condition: CONDITION) -> BOOL, World(&[Input::Anything]);
    96 Draft(bearer: TOKEN, source: WHO) -> T, Acts;
    97 Grant(draft: EFFECT, condition: CONDITION) -> UNIT, Acts;
    98 LastFor(draft: EFFECT, duration: DURATION) -> UNIT, Acts;
    99 LastWhile(draft: EFFECT, parent: AnyInstance) -> UNIT, Acts;
    100 LastWhilePresent(draft: EFFECT, token: TOKEN) -> UNIT, Acts;
    101 Start(draft: T, has_lifetimes: BOOL) -> T, Acts;
    /// Ends an effect, or takes an item away, for a reason that `on end` can read.
    102 End ".end_as" (instance: AnyInstance, reason: REASON) -> UNIT, Acts;
    /// Why an effect ended, or never started, if that was during this command.
    103 WhyEnded ".end_reason" (instance: AnyInstance) -> Optional(&REASON), Acts;
    /// Ends a token's effects in any of the categories, and gives those that it ended.
    104 Cleanse "cleanse" (token: TOKEN, categories: List(&CATEGORY)) -> List(&EFFECT), Acts;
    105 Summon(owner: AnyInstance, token: TOKEN) -> UNIT, Acts;
    /// Lets a token that an effect made stay when the effect ends.
    106 Release ".release" (owner: AnyInstance, token: TOKEN) -> UNIT, Acts;
    /// That many rounds. Written `3 rounds`.
    107 Rounds "rounds" (count: INT) -> DURATION, Nothing;
    /// The rounds that so many seconds take, rounded up. Written `30 seconds`.
    168 Seconds "seconds" (count: INT) -> DURATION, Nothing;
    /// One round. Written `1 second`.
    169 Second "second" (count: INT) -> DURATION, Nothing;
    108 UntilTurn(token: TOKEN, is_end: BOOL, nth: INT) -> DURATION, Nothing;
    109 UntilEventEnds() -> DURATION, Nothing;
    /// A duration that never runs out.
    110 Forever "forever" () -> DURATION, Nothing;
    111 UntilCombatEnds() -> DURATION, Nothing;
    170 UntilSceneEnds() -> DURATION, Nothing;

    112 TakeAction(fields: Spread) -> Optional(&T), Acts;
    113 OfferAction(question: Optional(&TEXT), fields: Spread) -> Optional(&T), Acts;
    114 Refusal(fields: Spread) -> Optional(&TEXT), World(&[Input::Anything, Input::Host]);
    115 Base() -> UNIT, Acts;
    116 Delegate(event: T) -> UNIT, Acts;
    117 InGroup(action: ACTION, group: ACTION) -> BOOL, Nothing;
    118 ActionInCategory(action: ACTION, category: CATEGORY) -> BOOL, Nothing;
    119 UntilActionEnds() -> DURATION, Nothing;

    120 Confirm(who: WHO, question: TEXT) -> BOOL, Acts;
    121 Choose(who: WHO, question: TEXT, options: List(&T)) -> T, Acts;
    122 ChooseSome(who: WHO, question: TEXT, options: List(&T), most: INT) -> List(&T), Acts;
    /// Asks several tokens' players at once, and gives those who said yes.
    123 AskEach "ask_each" (who: List(&TOKEN), question: TEXT) -> List(&TOKEN), Acts;
    /// Asks a token's player, or with `none` the GM, for a number in a range.
    124 AskNumber "ask_number" (who: WHO, question: TEXT, least: INT, most: INT) -> INT, Acts;
    /// Asks a token's player to roll. Gives the total, or `none` if they decline.
    125 RequestRoll "request_roll" (who: WHO, dice: DICE, question: TEXT) -> Optional(&INT), Acts;

    126 StartCombat(order: List(&TOKEN)) -> UNIT, Acts;
    171 StartCombatBy(tokens: List(&TOKEN), initiatives: List(&INT)) -> UNIT, Acts;
    172 EndScene() -> UNIT, Acts;
    127 StartTurn(token: TOKEN) -> UNIT, Acts;
    128 EndTurn() -> UNIT, Acts;
    129 EndCombat() -> UNIT, Acts;
    /// In a test or a scene: ends the round, though some have not acted.
    130 EndRound "end_round" () -> UNIT, Acts;
    /// In a test or a scene: lets a number of rounds pass outside combat.
    131 Advance "advance" (time: DURATION) -> UNIT, Acts;
    /// In a test or a scene: puts off the rest of this turn, until after another token's.
    132 Delay "delay_turn" (after: WHO) -> UNIT, Acts;
    /// Adds a token to the order of this combat, or moves it.
    133 Seat "set_initiative" (token: TOKEN, initiative: INT) -> UNIT, Acts;
    /// Takes a token out of the order of this combat.
    134 Unseat "leave_combat" (token: TOKEN) -> UNIT, Acts;
    135 Settle() -> UNIT, Acts;
    136 Fail(message: TEXT) -> NEVER, Acts;
    154 ExplainCondition(token: TOKEN, member: Member) -> TEXT, Acts;
    137 NextRoll(face: INT) -> UNIT, Acts;
    163 NextRollOf(face: INT, die: DICE) -> UNIT, Acts;
    138 Reply(who: WHO, offer: TEXT, accepts: BOOL) -> UNIT, Acts;
    139 Answer(who: WHO, answer: T) -> UNIT, Acts;
    /// A token's initiative, or `none` if it has no place in the order of a combat.
    140 Initiative "initiative_of" (token: TOKEN) -> Optional(&INT), World(&[Input::Order]);

    /// Whether the change that is being answered is a host's edit, and not one that the rules made.
    190 IsHostEdit "is_host_edit" () -> BOOL, World(&[Input::Host]);
    /// How far the number in a host's edit was above the pool's maximum, or if negative, below its minimum.
    191 EditOverflow "edit_overflow" () -> INT, World(&[Input::Host]);
    /// In a test or a scene: sets a pool, or the base of a stat, by its name, as a host would.
    192 HostSet "host_set" (token: TOKEN, stat: TEXT, value: INT) -> UNIT, Acts;
    /// In a test or a scene: turns a condition on or off, as a host would.
    193 HostSetCondition "host_set_condition" (token: TOKEN, condition: CONDITION, is_on: BOOL) -> UNIT, Acts;

    141 BeginSecret(witness: WHO) -> UNIT, Acts;
    // These change only who is told of outputs, so pure code may use them.
    142 CurrentScope() -> INT, Nothing;
    143 RestoreScope(scope: INT) -> UNIT, Nothing;
    144 Regard(scope: INT, token: TOKEN) -> UNIT, Nothing;
    145 RevealSheet(token: TOKEN, to: TOKEN) -> UNIT, Acts;
    146 RevealColumn(token: TOKEN, member: Member, to: TOKEN) -> UNIT, Acts;
    147 RevealVariable(token: TOKEN, to: TOKEN) -> UNIT, Acts;
}
