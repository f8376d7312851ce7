//! The table itself. A documented row with a name is a function of the language.

use super::Access::{Acts, Nothing, Own, Subject, World};
use super::Shape::{self, *};
use super::{Call, Entry, IntoWord, actions, dice, instances, lists, prompts, script, space, world};
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::{self, Input, Word, builtin};

const ITEM: Shape = Class(builtin::ITEM);
const EFFECT: Shape = Class(builtin::EFFECT);
const ITEM_KIND: Shape = Enum(builtin::ITEM_KINDS);
const CONDITION: Shape = Enum(builtin::CONDITIONS);
const CATEGORY: Shape = Enum(builtin::CATEGORIES);
const REASON: Shape = Enum(builtin::END_REASONS);
const ACTION: Shape = Enum(builtin::ACTIONS);
const WHO: Shape = Optional(&Token);
const SHAPE: Shape = Shape::Record(builtin::SHAPE);
const MOVEMENT: Shape = Enum(builtin::MOVEMENTS);
const MAP: &[Input] = &[Input::SceneVariables];
const PLACES: &[Input] = &[Input::Body, Input::Column(builtin::PRESENT), Input::SceneVariables];
/// All that the lines of a `movement` may read.
const PRICES: &[Input] = &[Input::Anything, Input::Host];
const SIDES: &[Input] = &[Input::Column(builtin::SIDE)];

macro_rules! table {
    ($(
        $(#[doc = $docs:literal])*
        $variant:ident $($name:literal)? ($($parameter:ident: $shape:expr),*) -> $returns:expr, $access:expr => $run:path;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum Intrinsic {
            $($(#[doc = $docs])* $variant,)*
        }

        impl Intrinsic {
            pub const ALL: &[Intrinsic] = &[$(Intrinsic::$variant),*];

            pub fn entry(self) -> &'static Entry {
                const ENTRIES: &[Entry] = &[$(Entry {
                    name: concat!("" $(, $name)?),
                    docs: concat!("" $(, $docs)*),
                    parameters: &[$((stringify!($parameter), $shape)),*],
                    returns: $returns,
                    access: $access,
                }),*];
                &ENTRIES[self as usize]
            }

            #[inline]
            pub(crate) fn run(self, machine: &mut Machine, subject: &pack::Subject, words: &[Word]) -> Outcome<Word> {
                type Run = fn(&mut Machine, Call) -> Outcome<Word>;
                const RUNS: &[Run] = &[$(|machine, call| $run(machine, call).map(IntoWord::into_word)),*];
                RUNS[self as usize](machine, Call { subject, words })
            }
        }
    };
}

table! {
    List(elements: Spread) -> List(&T), Nothing => lists::list;
    Push(list: List(&T), element: T) -> List(&T), Nothing => lists::push;
    Join(first: List(&T), second: List(&T)) -> List(&T), Nothing => lists::join;
    SortBy(list: List(&T), keys: List(&Int)) -> List(&T), Nothing => lists::sort_by;
    Equal(left: T, right: T) -> Bool, Nothing => lists::equal;
    /// The numbers from `first` to `last`, both included.
    Range "range" (first: Int, last: Int) -> List(&Int), Nothing => lists::range;
    /// The list backwards.
    Reversed ".reversed" (list: List(&T)) -> List(&T), Nothing => lists::reversed;
    /// At most the first `count` elements.
    Take ".take" (list: List(&T), count: Int) -> List(&T), Nothing => lists::take;
    /// All but the first `count` elements.
    Skip ".skip" (list: List(&T), count: Int) -> List(&T), Nothing => lists::skip;
    /// The list with each value only where it first appears.
    Distinct ".distinct" (list: List(&T)) -> List(&T), Nothing => lists::distinct;
    /// The elements in words, with the separator between them.
    Joined ".joined" (list: List(&T), separator: Text) -> Text, Nothing => lists::joined;
    Record(fields: Spread) -> T, Nothing => lists::record;
    Text(holes: Spread) -> Text, Nothing => lists::text;

    Dice(count: Int, sides: Int, keep: Int) -> Dice, Nothing => dice::literal;
    FlatDice(flat: Int) -> Dice, Nothing => dice::flat;
    AddDice(left: Dice, right: Dice) -> Dice, Nothing => dice::add;
    NegateDice(dice: Dice) -> Dice, Nothing => dice::negate;
    /// `count` dice with `sides` sides each.
    SomeDice "dice" (count: Int, sides: Int) -> Dice, Nothing => dice::some;
    /// `times` as many of each die, with the same number added.
    MoreDice ".times_the_dice" (dice: Dice, times: Int) -> Dice, Nothing => dice::more;
    /// The number that is added to the dice.
    FlatPart ".flat" (dice: Dice) -> Int, Nothing => dice::flat_part;
    /// Each die by itself, those not kept included.
    EachDie ".each_die" (dice: Dice) -> List(&Dice), Nothing => dice::each_die;
    /// The lowest total that the dice can give.
    Lowest ".lowest" (dice: Dice) -> Int, Nothing => dice::lowest;
    /// The highest total that the dice can give.
    Highest ".highest" (dice: Dice) -> Int, Nothing => dice::highest;
    /// Rolls the dice, and gives the total.
    Roll "roll" (dice: Dice) -> Int, Acts => dice::roll;
    /// Rolls the dice, and gives every face, those not kept included.
    RollEach "roll_each" (dice: Dice) -> List(&Int), Acts => dice::roll_each;

    Cell(x: Int, y: Int) -> Cell, Nothing => world::cell;
    /// A cell's first coordinate.
    X ".x" (cell: Cell) -> Int, Nothing => world::x;
    /// A cell's second coordinate.
    Y ".y" (cell: Cell) -> Int, Nothing => world::y;
    /// How many cells apart two cells are.
    CellDistance "cells_between" (first: Cell, second: Cell) -> Int, Nothing => world::cell_distance;
    /// How many cells apart two tokens are.
    Distance "distance" (first: Token, second: Token) -> Int, World(PLACES) => world::distance;
    /// Every token that is present, in scene order.
    Tokens "tokens" () -> List(&Token), World(&[Input::Column(builtin::PRESENT)]) => world::tokens;
    /// The other tokens at most `reach` cells from this one, in scene order.
    Within "within" (token: Token, reach: Int) -> List(&Token), World(PLACES) => world::within;
    /// The tokens at most `reach` cells from a cell, in scene order.
    TokensNear "tokens_near" (cell: Cell, reach: Int) -> List(&Token), World(PLACES) => world::tokens_near;
    /// Whether two different tokens are on the same side, or on allied ones.
    IsAlly "is_ally" (first: Token, second: Token) -> Bool, World(SIDES) => world::is_ally;
    /// Whether two tokens are on sides that are hostile to each other.
    IsHostile "is_hostile" (first: Token, second: Token) -> Bool, World(SIDES) => world::is_hostile;

    /// How many cells a token is from the ground of a cell.
    DistanceTo "distance_to" (token: Token, cell: Cell) -> Int, World(PLACES) => space::distance_to;
    /// The cells that a token covers.
    CellsOf ".cells" (token: Token) -> List(&Cell), Own(Input::Body) => space::cells_of;
    /// The cell that is `cells` from the first, straight towards the second. Below zero is away from it.
    Along "along" (first: Cell, second: Cell, cells: Int) -> Cell, Nothing => space::along;
    /// The cells of a shape, row by row.
    CellsIn "cells_in" (shape: SHAPE) -> List(&Cell), World(MAP) => space::cells_in;
    /// The tokens with any cell in a shape, in scene order.
    TokensIn "tokens_in" (shape: SHAPE) -> List(&Token), World(PLACES) => space::tokens_in;
    /// Whether a cell is part of a shape.
    Covers ".covers" (shape: SHAPE, cell: Cell) -> Bool, Nothing => space::covers;
    /// Whether a token is in the area of an effect or an item.
    Holds ".holds" (owner: Borne, token: Token) -> Bool, Own(Input::Borne) => space::holds;
    /// The tokens in the area of an effect or an item, in scene order.
    Occupants ".occupants" (owner: Borne) -> List(&Token), Own(Input::Borne) => space::occupants;
    /// The height of the ground.
    HeightAt "height_at" (cell: Cell) -> Int, World(MAP) => space::height_at;
    /// Whether a cell is on the map, with no wall or token in it. With a token, whether that would fit there.
    IsFree "is_free" (cell: Cell, token: WHO) -> Bool, World(PLACES) => space::is_free;
    /// Whether the map and its opaque areas leave a clear line between two tokens.
    SeesToken "line_of_sight" (viewer: Token, other: Token) -> Bool, World(&[Input::Anything]) => space::sees_token;
    /// Whether the map and its opaque areas leave a clear line from a token to the ground of a cell.
    SeesCell "line_of_sight_to" (viewer: Token, cell: Cell) -> Bool, World(&[Input::Anything]) => space::sees_cell;
    /// Replaces what is on the map at a cell.
    SetTile "set_tile" (cell: Cell, height: Int, penalty: Int, wall: Bool, opaque: Bool) -> Unit, Acts => space::set_tile;
    /// Puts something solid, such as a bridge, above a cell.
    AddOverhang "add_overhang" (cell: Cell, bottom: Int, top: Int) -> Unit, Acts => space::add_overhang;
    /// The last movement type whose `preferred` holds for a token, or else the first.
    Preferred ".preferred_movement" (token: Token) -> MOVEMENT, World(PRICES) => space::preferred;
    /// What a move would cost, or `none` if the token could not finish it.
    PathCost "path_cost" (token: Token, path: List(&Cell), kind: MOVEMENT) -> Optional(&Int), World(PRICES) => space::path_cost;
    /// The cheapest way to a cell, if there is one.
    Route "route" (token: Token, goal: Cell, kind: MOVEMENT) -> Optional(&List(&Cell)), World(PRICES) => space::route;
    /// The cells that a token could stop on for at most `budget`, cheapest first.
    Reachable "reachable" (token: Token, budget: Int, kind: MOVEMENT) -> List(&Cell), World(PRICES) => space::reachable;
    /// Puts a token on the terrain of a cell, with no move. Areas still notice it.
    Place "place" (token: Token, cell: Cell) -> Unit, Acts => space::place;
    /// Takes a token back to where its last move in this combat began.
    RevertMove "revert_move" (token: Token) -> Unit, Acts => space::revert_move;

    Variable(owner: Owner) -> T, Subject => world::variable;
    SetVariable(owner: Owner, value: T) -> Unit, Acts => world::set_variable;
    SetColumn(token: Token, member: Member, value: T) -> Unit, Acts => world::set_column;
    Rolled(token: Token, member: Member, other: WHO) -> Dice, Subject => world::rolled;
    Against(token: Token, member: Member, other: WHO) -> T, Subject => world::against;
    Show(token: Token, member: Member, other: WHO) -> Unit, Acts => world::show;
    NewToken(name: Text, like: WHO) -> Token, Acts => world::new_token;
    Arrive(token: Token, items: List(&ITEM_KIND)) -> Unit, Acts => world::arrive;
    /// Takes a token out of the game, with its items and effects.
    Remove "remove" (token: Token) -> Unit, Acts => world::remove;
    Raise(event: T) -> T, Acts => world::raise;
    SetField(event: Owner, value: T) -> Unit, Acts => world::set_field;
    Cancel(event: T, reason: Optional(&Text)) -> Unit, Acts => world::cancel;
    Say(text: Text) -> Unit, Acts => world::say;
    CallHost(arguments: Spread) -> T, World(&[Input::Host]) => world::call_host;
    /// The round of this combat, counted from 1; 0 outside combat.
    Round "current_round" () -> Int, World(&[Input::Clock, Input::Combat]) => world::round;
    /// How many rounds have passed since the game began, in and out of combat.
    Clock "clock" () -> Int, World(&[Input::Clock]) => world::clock;
    /// Whether a combat is going on.
    InCombat "in_combat" () -> Bool, World(&[Input::Combat]) => world::in_combat;
    /// The token whose turn it is.
    Acting "acting" () -> WHO, World(&[Input::Acting]) => world::acting;

    AllBorne(token: Token) -> List(&T), Own(Input::Borne) => instances::all;
    FirstBorne(token: Token) -> Optional(&T), Own(Input::Borne) => instances::first;
    Narrow(instance: Borne) -> Optional(&T), Own(Input::Borne) => instances::narrow;
    /// Gives a token a new copy of an item.
    Give "give" (token: Token, item: ITEM_KIND) -> ITEM, Acts => instances::give;
    /// Which item this is a copy of.
    KindOf ".kind" (item: ITEM) -> ITEM_KIND, Own(Input::Borne) => instances::kind;
    /// Whether an effect has not ended, or an item has not been taken away.
    Running ".running" (instance: Borne) -> Bool, Own(Input::Borne) => instances::running;
    /// Whether an item or an effect is running, and not dormant.
    Working ".working" (instance: Borne) -> Bool, World(&[Input::Anything]) => instances::working;
    /// Whether an item or an effect is working, and its `usable when` holds.
    Usable ".usable" (instance: Borne) -> Bool, World(&[Input::Anything]) => instances::usable;
    /// Runs the `on use` of an item or an effect.
    Use ".mark_used" (instance: Borne) -> Unit, Acts => instances::mark_used;
    /// The token that bears an item or an effect.
    Bearer ".bearer" (instance: Borne) -> Token, Own(Input::Borne) => instances::bearer;
    /// The token that caused an effect.
    Source ".source" (effect: EFFECT) -> WHO, Own(Input::Borne) => instances::source;
    /// The charges that an effect has left, its group's if it shares them.
    Charges ".charges_left" (effect: EFFECT) -> Int, World(&[Input::Borne]) => instances::charges;
    /// Rounds until an effect's nearest deadline, if it has one.
    RoundsLeft ".rounds_left" (effect: EFFECT) -> Optional(&Int), World(&[Input::Anything]) => instances::rounds_left;
    /// Whether an effect is marked `positive`.
    IsPositive ".is_positive" (effect: EFFECT) -> Bool, Own(Input::Borne) => instances::is_positive;
    /// Whether an effect is marked `negative`.
    IsNegative ".is_negative" (effect: EFFECT) -> Bool, Own(Input::Borne) => instances::is_negative;
    /// The effects that end with this item or effect, oldest first.
    Children ".children" (instance: Borne) -> List(&EFFECT), World(&[Input::Borne]) => instances::children;
    /// Puts off an effect's deadlines by some rounds, or as many turns.
    Extend ".extend" (effect: EFFECT, time: Duration) -> Unit, Acts => instances::extend;
    /// Brings an effect's deadlines forward, and ends it if one has then passed.
    Shorten ".shorten" (effect: EFFECT, time: Duration) -> Unit, Acts => instances::shorten;
    /// Gives an effect a new duration, counted from now. It keeps its parents.
    Restart ".restart" (effect: EFFECT, time: Duration) -> Unit, Acts => instances::restart;
    /// Spends one of an effect's charges, or its group's. The last ends it.
    SpendCharge ".spend_charge" (effect: EFFECT) -> Unit, Acts => instances::spend_charge;
    InCategory(instance: Borne, category: CATEGORY) -> Bool, Own(Input::Borne) => instances::in_category;
    /// Whether an effect itself grants a condition.
    Grants ".grants" (effect: EFFECT, condition: CONDITION) -> Bool, Own(Input::Borne) => instances::grants;
    /// Whether something that the token bears makes it immune to a condition.
    IsImmune "is_immune_to" (token: Token, condition: CONDITION) -> Bool, World(&[Input::Anything]) => instances::is_immune;
    Draft(bearer: Token, source: WHO) -> T, Acts => instances::draft;
    Grant(draft: EFFECT, condition: CONDITION) -> Unit, Acts => instances::grant;
    LastFor(draft: EFFECT, duration: Duration) -> Unit, Acts => instances::last_for;
    LastWhile(draft: EFFECT, parent: Borne) -> Unit, Acts => instances::last_while;
    LastWhilePresent(draft: EFFECT, token: Token) -> Unit, Acts => instances::last_while_present;
    Start(draft: T, has_lifetimes: Bool) -> T, Acts => instances::start;
    /// Ends an effect, or takes an item away, for a reason that `on end` can read.
    End ".end_as" (instance: Borne, reason: REASON) -> Unit, Acts => instances::end;
    /// Why an effect ended, or never started, if that was during this command.
    WhyEnded ".end_reason" (instance: Borne) -> Optional(&REASON), Acts => instances::end_reason;
    /// Ends a token's effects in any of the categories, and gives those that it ended.
    Cleanse "cleanse" (token: Token, categories: List(&CATEGORY)) -> List(&EFFECT), Acts => instances::cleanse;
    Summon(owner: Borne, token: Token) -> Unit, Acts => instances::summon;
    /// Lets a token that an effect made stay when the effect ends.
    Release ".release" (owner: Borne, token: Token) -> Unit, Acts => instances::release;
    /// That many rounds. Written `3 rounds`.
    Rounds "rounds" (count: Int) -> Duration, Nothing => instances::rounds;
    UntilTurn(token: Token, is_end: Bool, nth: Int) -> Duration, Nothing => instances::until_turn;
    UntilEventEnds() -> Duration, Nothing => instances::until_event_ends;
    /// A duration that never runs out.
    Forever "forever" () -> Duration, Nothing => instances::forever;
    UntilCombatEnds() -> Duration, Nothing => instances::until_combat_ends;

    TakeAction(fields: Spread) -> Optional(&T), Acts => actions::take;
    OfferAction(question: Optional(&Text), fields: Spread) -> Optional(&T), Acts => actions::offer;
    Refusal(fields: Spread) -> Optional(&Text), World(&[Input::Anything, Input::Host]) => actions::refusal;
    Base() -> Unit, Acts => actions::base;
    Delegate(event: T) -> Unit, Acts => actions::delegate;
    InGroup(action: ACTION, group: ACTION) -> Bool, Nothing => actions::is_in_group;
    ActionInCategory(action: ACTION, category: CATEGORY) -> Bool, Nothing => actions::is_in_category;
    UntilActionEnds() -> Duration, Nothing => actions::until_action_ends;

    Confirm(who: WHO, question: Text) -> Bool, Acts => prompts::confirm;
    Choose(who: WHO, question: Text, options: List(&T)) -> T, Acts => prompts::choose;
    ChooseSome(who: WHO, question: Text, options: List(&T), most: Int) -> List(&T), Acts => prompts::choose_some;
    /// Asks several tokens' players at once, and gives those who said yes.
    AskEach "ask_each" (who: List(&Token), question: Text) -> List(&Token), Acts => prompts::ask_each;
    /// Asks a token's player, or with `none` the GM, for a number in a range.
    AskNumber "ask_number" (who: WHO, question: Text, least: Int, most: Int) -> Int, Acts => prompts::ask_number;
    /// Asks a token's player to roll. Gives the total, or `none` if they decline.
    RequestRoll "request_roll" (who: WHO, dice: Dice, question: Text) -> Optional(&Int), Acts => prompts::request_roll;

    StartCombat(order: List(&Token)) -> Unit, Acts => script::start_combat;
    StartTurn(token: Token) -> Unit, Acts => script::start_turn;
    EndTurn() -> Unit, Acts => script::end_turn;
    EndCombat() -> Unit, Acts => script::end_combat;
    /// In a test or a scene: ends the round, though some have not acted.
    EndRound "end_round" () -> Unit, Acts => script::end_round;
    /// In a test or a scene: lets a number of rounds pass outside combat.
    Advance "advance" (time: Duration) -> Unit, Acts => script::advance;
    /// In a test or a scene: puts off the rest of this turn, until after another token's.
    Delay "delay_turn" (after: WHO) -> Unit, Acts => script::delay;
    /// Adds a token to the order of this combat, or moves it.
    Seat "set_initiative" (token: Token, initiative: Int) -> Unit, Acts => script::seat;
    /// Takes a token out of the order of this combat.
    Unseat "leave_combat" (token: Token) -> Unit, Acts => script::unseat;
    Settle() -> Unit, Acts => script::settle;
    Fail(message: Text) -> Never, Acts => script::fail;
    NextRoll(face: Int) -> Unit, Acts => script::next_roll;
    Reply(who: WHO, offer: Text, accepts: Bool) -> Unit, Acts => script::reply;
    Answer(who: WHO, answer: T) -> Unit, Acts => script::answer;
}
