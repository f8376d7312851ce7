//! The table itself. A documented row with a name is a function of the language.

use super::Access::{Acts, Nothing, Own, Subject, World};
use super::Shape::{self, *};
use super::{Call, Entry, IntoWord, actions, dice, instances, lists, prompts, script, secrets, space, world};
use crate::fault::Outcome;
use crate::machine::Machine;
use crate::pack::{self, Input, Type, Word, builtin};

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
    SortBy(list: List(&T), keys: List(&INT)) -> List(&T), Nothing => lists::sort_by;
    Equal(left: T, right: T) -> BOOL, Nothing => lists::equal;
    /// The numbers from `first` to `last`, both included.
    Range "range" (first: INT, last: INT) -> List(&INT), Nothing => lists::range;
    /// The list backwards.
    Reversed ".reversed" (list: List(&T)) -> List(&T), Nothing => lists::reversed;
    /// At most the first `count` elements.
    Take ".take" (list: List(&T), count: INT) -> List(&T), Nothing => lists::take;
    /// All but the first `count` elements.
    Skip ".skip" (list: List(&T), count: INT) -> List(&T), Nothing => lists::skip;
    /// The list with each value only where it first appears.
    Distinct ".distinct" (list: List(&T)) -> List(&T), Nothing => lists::distinct;
    /// The elements in words, with the separator between them.
    Joined ".joined" (list: List(&T), separator: TEXT) -> TEXT, Nothing => lists::joined;
    Record(fields: Spread) -> T, Nothing => lists::record;
    Text(holes: Spread) -> TEXT, Nothing => lists::text;

    Dice(count: INT, sides: INT, keep: INT) -> DICE, Nothing => dice::literal;
    FlatDice(flat: INT) -> DICE, Nothing => dice::flat;
    AddDice(left: DICE, right: DICE) -> DICE, Nothing => dice::add;
    NegateDice(dice: DICE) -> DICE, Nothing => dice::negate;
    /// `count` dice with `sides` sides each.
    SomeDice "dice" (count: INT, sides: INT) -> DICE, Nothing => dice::some;
    /// `times` as many of each die, with the same number added.
    MoreDice ".times_the_dice" (dice: DICE, times: INT) -> DICE, Nothing => dice::more;
    /// The number that is added to the dice.
    FlatPart ".flat" (dice: DICE) -> INT, Nothing => dice::flat_part;
    /// Each die by itself, those not kept included.
    EachDie ".each_die" (dice: DICE) -> List(&DICE), Nothing => dice::each_die;
    /// The lowest total that the dice can give.
    Lowest ".lowest" (dice: DICE) -> INT, Nothing => dice::lowest;
    /// The highest total that the dice can give.
    Highest ".highest" (dice: DICE) -> INT, Nothing => dice::highest;
    /// Rolls the dice, and gives the total.
    Roll "roll" (dice: DICE) -> INT, Acts => dice::roll;
    /// Rolls the dice, and gives every face, those not kept included.
    RollEach "roll_each" (dice: DICE) -> List(&INT), Acts => dice::roll_each;

    Cell(x: INT, y: INT) -> CELL, Nothing => world::cell;
    /// A cell's first coordinate.
    X ".x" (cell: CELL) -> INT, Nothing => world::x;
    /// A cell's second coordinate.
    Y ".y" (cell: CELL) -> INT, Nothing => world::y;
    /// How many cells apart two cells are.
    CellDistance "cells_between" (first: CELL, second: CELL) -> INT, Nothing => world::cell_distance;
    /// How many cells apart two tokens are.
    Distance "distance" (first: TOKEN, second: TOKEN) -> INT, World(PLACES) => world::distance;
    /// Every token that is present, in scene order.
    Tokens "tokens" () -> List(&TOKEN), World(&[Input::Column(builtin::PRESENT)]) => world::tokens;
    /// The other tokens at most `reach` cells from this one, in scene order.
    Within "within" (token: TOKEN, reach: INT) -> List(&TOKEN), World(PLACES) => world::within;
    /// The tokens at most `reach` cells from a cell, in scene order.
    TokensNear "tokens_near" (cell: CELL, reach: INT) -> List(&TOKEN), World(PLACES) => world::tokens_near;
    /// Whether two different tokens are on the same side, or on allied ones.
    IsAlly "is_ally" (first: TOKEN, second: TOKEN) -> BOOL, World(SIDES) => world::is_ally;
    /// Whether two tokens are on sides that are hostile to each other.
    IsHostile "is_hostile" (first: TOKEN, second: TOKEN) -> BOOL, World(SIDES) => world::is_hostile;

    /// How many cells a token is from the ground of a cell.
    DistanceTo "distance_to" (token: TOKEN, cell: CELL) -> INT, World(PLACES) => space::distance_to;
    /// The cells that a token covers.
    CellsOf ".cells" (token: TOKEN) -> List(&CELL), Own(Input::Body) => space::cells_of;
    /// The cell that is `cells` from the first, straight towards the second. Below zero is away from it.
    Along "along" (first: CELL, second: CELL, cells: INT) -> CELL, Nothing => space::along;
    /// The cells of a shape, row by row.
    CellsIn "cells_in" (shape: SHAPE) -> List(&CELL), World(MAP) => space::cells_in;
    /// The tokens with any cell in a shape, in scene order.
    TokensIn "tokens_in" (shape: SHAPE) -> List(&TOKEN), World(PLACES) => space::tokens_in;
    /// Whether a cell is part of a shape.
    Covers ".covers" (shape: SHAPE, cell: CELL) -> BOOL, Nothing => space::covers;
    /// Whether a token is in the area of an effect or an item.
    Holds ".holds" (owner: Borne, token: TOKEN) -> BOOL, Own(Input::Borne) => space::holds;
    /// The tokens in the area of an effect or an item, in scene order.
    Occupants ".occupants" (owner: Borne) -> List(&TOKEN), Own(Input::Borne) => space::occupants;
    /// The height of the ground.
    HeightAt "height_at" (cell: CELL) -> INT, World(MAP) => space::height_at;
    /// Whether a cell is on the map, with no wall or token in it. With a token, whether that would fit there.
    IsFree "is_free" (cell: CELL, token: WHO) -> BOOL, World(PLACES) => space::is_free;
    /// Whether the map and its opaque areas leave a clear line between two tokens.
    SeesToken "line_of_sight" (viewer: TOKEN, other: TOKEN) -> BOOL, World(&[Input::Anything]) => space::sees_token;
    /// Whether the map and its opaque areas leave a clear line from a token to the ground of a cell.
    SeesCell "line_of_sight_to" (viewer: TOKEN, cell: CELL) -> BOOL, World(&[Input::Anything]) => space::sees_cell;
    /// Replaces what is on the map at a cell.
    SetTile "set_tile" (cell: CELL, height: INT, penalty: INT, wall: BOOL, opaque: BOOL) -> UNIT, Acts => space::set_tile;
    /// Puts something solid, such as a bridge, above a cell.
    AddOverhang "add_overhang" (cell: CELL, bottom: INT, top: INT) -> UNIT, Acts => space::add_overhang;
    /// The last movement type whose `preferred` holds for a token, or else the first.
    Preferred ".preferred_movement" (token: TOKEN) -> MOVEMENT, World(PRICES) => space::preferred;
    /// What a move would cost, or `none` if the token could not finish it.
    PathCost "path_cost" (token: TOKEN, path: List(&CELL), kind: MOVEMENT) -> Optional(&INT), World(PRICES) => space::path_cost;
    /// The cheapest way to a cell, if there is one.
    Route "route" (token: TOKEN, goal: CELL, kind: MOVEMENT) -> Optional(&List(&CELL)), World(PRICES) => space::route;
    /// The cells that a token could stop on for at most `budget`, cheapest first.
    Reachable "reachable" (token: TOKEN, budget: INT, kind: MOVEMENT) -> List(&CELL), World(PRICES) => space::reachable;
    /// Puts a token on the terrain of a cell, with no move. Areas still notice it.
    Place "place" (token: TOKEN, cell: CELL) -> UNIT, Acts => space::place;
    /// Takes a token back to where its last move in this combat began.
    RevertMove "revert_move" (token: TOKEN) -> UNIT, Acts => space::revert_move;

    Variable(owner: Owner) -> T, Subject => world::variable;
    SetVariable(owner: Owner, value: T) -> UNIT, Acts => world::set_variable;
    SetColumn(token: TOKEN, member: Member, value: T) -> UNIT, Acts => world::set_column;
    Rolled(token: TOKEN, member: Member, other: WHO) -> DICE, Subject => world::rolled;
    Against(token: TOKEN, member: Member, other: WHO) -> T, Subject => world::against;
    Show(token: TOKEN, member: Member, other: WHO) -> UNIT, Acts => world::show;
    NewToken(name: TEXT, like: WHO) -> TOKEN, Acts => world::new_token;
    Arrive(token: TOKEN, items: List(&ITEM_KIND)) -> UNIT, Acts => world::arrive;
    /// Takes a token out of the game, with its items and effects.
    Remove "remove" (token: TOKEN) -> UNIT, Acts => world::remove;
    Raise(event: T) -> T, Acts => world::raise;
    SetField(event: Owner, value: T) -> UNIT, Acts => world::set_field;
    Cancel(event: T, reason: Optional(&TEXT)) -> UNIT, Acts => world::cancel;
    Say(text: TEXT) -> UNIT, Acts => world::say;
    CallHost(arguments: Spread) -> T, World(&[Input::Host]) => world::call_host;
    /// The round of this combat, counted from 1; 0 outside combat.
    Round "current_round" () -> INT, World(&[Input::Clock, Input::Combat]) => world::round;
    /// How many rounds have passed since the game began, in and out of combat.
    Clock "clock" () -> INT, World(&[Input::Clock]) => world::clock;
    /// Whether a combat is going on.
    InCombat "in_combat" () -> BOOL, World(&[Input::Combat]) => world::in_combat;
    /// The token whose turn it is.
    Acting "acting" () -> WHO, World(&[Input::Acting]) => world::acting;

    AllBorne(token: TOKEN) -> List(&T), Own(Input::Borne) => instances::all;
    FirstBorne(token: TOKEN) -> Optional(&T), Own(Input::Borne) => instances::first;
    Narrow(instance: Borne) -> Optional(&T), Own(Input::Borne) => instances::narrow;
    /// Gives a token a new copy of an item.
    Give "give" (token: TOKEN, item: ITEM_KIND) -> ITEM, Acts => instances::give;
    /// Which item this is a copy of.
    KindOf ".kind" (item: ITEM) -> ITEM_KIND, Own(Input::Borne) => instances::kind;
    /// Whether an effect has not ended, or an item has not been taken away.
    Running ".running" (instance: Borne) -> BOOL, Own(Input::Borne) => instances::running;
    /// Whether an item or an effect is running, and not dormant.
    Working ".working" (instance: Borne) -> BOOL, World(&[Input::Anything]) => instances::working;
    /// Whether an item or an effect is working, and its `usable when` holds.
    Usable ".usable" (instance: Borne) -> BOOL, World(&[Input::Anything]) => instances::usable;
    /// Runs the `on use` of an item or an effect.
    Use ".mark_used" (instance: Borne) -> UNIT, Acts => instances::mark_used;
    /// The token that bears an item or an effect.
    Bearer ".bearer" (instance: Borne) -> TOKEN, Own(Input::Borne) => instances::bearer;
    /// The token that caused an effect.
    Source ".source" (effect: EFFECT) -> WHO, Own(Input::Borne) => instances::source;
    /// The charges that an effect has left, its group's if it shares them.
    Charges ".charges_left" (effect: EFFECT) -> INT, World(&[Input::Borne]) => instances::charges;
    /// Rounds until an effect's nearest deadline, if it has one.
    RoundsLeft ".rounds_left" (effect: EFFECT) -> Optional(&INT), World(&[Input::Anything]) => instances::rounds_left;
    /// Whether an effect is marked `positive`.
    IsPositive ".is_positive" (effect: EFFECT) -> BOOL, Own(Input::Borne) => instances::is_positive;
    /// Whether an effect is marked `negative`.
    IsNegative ".is_negative" (effect: EFFECT) -> BOOL, Own(Input::Borne) => instances::is_negative;
    /// The effects that end with this item or effect, oldest first.
    Children ".children" (instance: Borne) -> List(&EFFECT), World(&[Input::Borne]) => instances::children;
    /// Puts off an effect's deadlines by some rounds, or as many turns.
    Extend ".extend" (effect: EFFECT, time: DURATION) -> UNIT, Acts => instances::extend;
    /// Brings an effect's deadlines forward, and ends it if one has then passed.
    Shorten ".shorten" (effect: EFFECT, time: DURATION) -> UNIT, Acts => instances::shorten;
    /// Gives an effect a new duration, counted from now. It keeps its parents.
    Restart ".restart" (effect: EFFECT, time: DURATION) -> UNIT, Acts => instances::restart;
    /// Spends one of an effect's charges, or its group's. The last ends it.
    SpendCharge ".spend_charge" (effect: EFFECT) -> UNIT, Acts => instances::spend_charge;
    InCategory(instance: Borne, category: CATEGORY) -> BOOL, Own(Input::Borne) => instances::in_category;
    /// Whether an effect itself grants a condition.
    Grants ".grants" (effect: EFFECT, condition: CONDITION) -> BOOL, Own(Input::Borne) => instances::grants;
    /// Whether something that the token bears makes it immune to a condition.
    IsImmune "is_immune_to" (token: TOKEN, condition: CONDITION) -> BOOL, World(&[Input::Anything]) => instances::is_immune;
    Draft(bearer: TOKEN, source: WHO) -> T, Acts => instances::draft;
    Grant(draft: EFFECT, condition: CONDITION) -> UNIT, Acts => instances::grant;
    LastFor(draft: EFFECT, duration: DURATION) -> UNIT, Acts => instances::last_for;
    LastWhile(draft: EFFECT, parent: Borne) -> UNIT, Acts => instances::last_while;
    LastWhilePresent(draft: EFFECT, token: TOKEN) -> UNIT, Acts => instances::last_while_present;
    Start(draft: T, has_lifetimes: BOOL) -> T, Acts => instances::start;
    /// Ends an effect, or takes an item away, for a reason that `on end` can read.
    End ".end_as" (instance: Borne, reason: REASON) -> UNIT, Acts => instances::end;
    /// Why an effect ended, or never started, if that was during this command.
    WhyEnded ".end_reason" (instance: Borne) -> Optional(&REASON), Acts => instances::end_reason;
    /// Ends a token's effects in any of the categories, and gives those that it ended.
    Cleanse "cleanse" (token: TOKEN, categories: List(&CATEGORY)) -> List(&EFFECT), Acts => instances::cleanse;
    Summon(owner: Borne, token: TOKEN) -> UNIT, Acts => instances::summon;
    /// Lets a token that an effect made stay when the effect ends.
    Release ".release" (owner: Borne, token: TOKEN) -> UNIT, Acts => instances::release;
    /// That many rounds. Written `3 rounds`.
    Rounds "rounds" (count: INT) -> DURATION, Nothing => instances::rounds;
    UntilTurn(token: TOKEN, is_end: BOOL, nth: INT) -> DURATION, Nothing => instances::until_turn;
    UntilEventEnds() -> DURATION, Nothing => instances::until_event_ends;
    /// A duration that never runs out.
    Forever "forever" () -> DURATION, Nothing => instances::forever;
    UntilCombatEnds() -> DURATION, Nothing => instances::until_combat_ends;

    TakeAction(fields: Spread) -> Optional(&T), Acts => actions::take;
    OfferAction(question: Optional(&TEXT), fields: Spread) -> Optional(&T), Acts => actions::offer;
    Refusal(fields: Spread) -> Optional(&TEXT), World(&[Input::Anything, Input::Host]) => actions::refusal;
    Base() -> UNIT, Acts => actions::base;
    Delegate(event: T) -> UNIT, Acts => actions::delegate;
    InGroup(action: ACTION, group: ACTION) -> BOOL, Nothing => actions::is_in_group;
    ActionInCategory(action: ACTION, category: CATEGORY) -> BOOL, Nothing => actions::is_in_category;
    UntilActionEnds() -> DURATION, Nothing => actions::until_action_ends;

    Confirm(who: WHO, question: TEXT) -> BOOL, Acts => prompts::confirm;
    Choose(who: WHO, question: TEXT, options: List(&T)) -> T, Acts => prompts::choose;
    ChooseSome(who: WHO, question: TEXT, options: List(&T), most: INT) -> List(&T), Acts => prompts::choose_some;
    /// Asks several tokens' players at once, and gives those who said yes.
    AskEach "ask_each" (who: List(&TOKEN), question: TEXT) -> List(&TOKEN), Acts => prompts::ask_each;
    /// Asks a token's player, or with `none` the GM, for a number in a range.
    AskNumber "ask_number" (who: WHO, question: TEXT, least: INT, most: INT) -> INT, Acts => prompts::ask_number;
    /// Asks a token's player to roll. Gives the total, or `none` if they decline.
    RequestRoll "request_roll" (who: WHO, dice: DICE, question: TEXT) -> Optional(&INT), Acts => prompts::request_roll;

    StartCombat(order: List(&TOKEN)) -> UNIT, Acts => script::start_combat;
    StartTurn(token: TOKEN) -> UNIT, Acts => script::start_turn;
    EndTurn() -> UNIT, Acts => script::end_turn;
    EndCombat() -> UNIT, Acts => script::end_combat;
    /// In a test or a scene: ends the round, though some have not acted.
    EndRound "end_round" () -> UNIT, Acts => script::end_round;
    /// In a test or a scene: lets a number of rounds pass outside combat.
    Advance "advance" (time: DURATION) -> UNIT, Acts => script::advance;
    /// In a test or a scene: puts off the rest of this turn, until after another token's.
    Delay "delay_turn" (after: WHO) -> UNIT, Acts => script::delay;
    /// Adds a token to the order of this combat, or moves it.
    Seat "set_initiative" (token: TOKEN, initiative: INT) -> UNIT, Acts => script::seat;
    /// Takes a token out of the order of this combat.
    Unseat "leave_combat" (token: TOKEN) -> UNIT, Acts => script::unseat;
    Settle() -> UNIT, Acts => script::settle;
    Fail(message: TEXT) -> NEVER, Acts => script::fail;
    NextRoll(face: INT) -> UNIT, Acts => script::next_roll;
    Reply(who: WHO, offer: TEXT, accepts: BOOL) -> UNIT, Acts => script::reply;
    Answer(who: WHO, answer: T) -> UNIT, Acts => script::answer;
    /// A token's initiative, or `none` if it has no place in the order of a combat.
    Initiative "initiative_of" (token: TOKEN) -> Optional(&INT), World(&[Input::Order]) => world::initiative;

    BeginSecret(witness: WHO) -> UNIT, Acts => secrets::begin;
    // These change only who is told of outputs, so pure code may use them.
    CurrentScope() -> INT, Nothing => secrets::current_scope;
    RestoreScope(scope: INT) -> UNIT, Nothing => secrets::restore_scope;
    Regard(scope: INT, token: TOKEN) -> UNIT, Nothing => secrets::regard;
    RevealSheet(token: TOKEN, to: TOKEN) -> UNIT, Acts => secrets::reveal_sheet;
    RevealColumn(token: TOKEN, member: Member, to: TOKEN) -> UNIT, Acts => secrets::reveal_column;
    RevealVariable(token: TOKEN, to: TOKEN) -> UNIT, Acts => secrets::reveal_variable;
}
