//! The heap of one command or query, and how much of each limit it has used.
//!
//! There are three budgets of fuel. The command's own pays for bodies and events. Conditions and searches
//! share a second, so that how the planner finds a match cannot change what a command may do. The third
//! pays for the rounds that a long `advance` lets pass.

use std::mem::replace;

use turnwright_pack::{Cell, Word};

use super::{Environment, Memory};
use crate::data::{FaultKind, Outcome, within};
use crate::limits;
use crate::store::{Columns, Heap, HeapMark};

#[derive(Default)]
pub(crate) struct Vm {
    pub(crate) heap: Heap,
    meter: Meter,
    search_fuel: i64,
    downtime_work: i64,
    /// Whether `meter` is that of a condition, and not the command's.
    in_condition: bool,
    /// How many events, activations and handlers are running inside one another.
    nesting: usize,
    /// The bytes of outputs and undo log that the command has made.
    reserved: usize,
}

/// What running code has used up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Meter {
    /// Code faults when this falls below zero.
    pub fuel: i64,
    /// Code faults on entering a function when this is already [`crate::limits::CALL_DEPTH`].
    pub depth: u32,
}

impl Vm {
    /// Makes ready for a query. What a waiting command has reserved stays counted.
    #[inline]
    pub(crate) fn begin_query(&mut self) {
        self.meter = Meter { fuel: limits::COMMAND_FUEL, depth: 0 };
        self.search_fuel = limits::ALL_CONDITIONS_FUEL;
        self.in_condition = false;
        self.nesting = 0;
        self.heap.release(HeapMark::default());
    }

    #[inline]
    pub(crate) fn begin_command(&mut self) {
        self.begin_query();
        self.downtime_work = 0;
        self.reserved = 0;
    }

    #[inline]
    pub(crate) fn memory<'a>(&'a mut self, columns: &'a Columns) -> Memory<'a> {
        let (meter, heap) = (&mut self.meter, self.heap.words());
        Memory { meter, heap, columns: columns.words(), stride: columns.stride(), rows: columns.rows() }
    }

    pub(crate) fn fuel_used(&self) -> i64 {
        limits::COMMAND_FUEL - self.meter.fuel
    }

    /// The heap and the fuel together, for a [`Walk`](crate::store::Walk).
    #[inline]
    pub(crate) fn heap_and_fuel(&mut self) -> (&mut Heap, &mut i64) {
        (&mut self.heap, &mut self.meter.fuel)
    }

    #[inline]
    pub(crate) fn burn(&mut self, fuel: usize) -> Outcome {
        self.meter.fuel -= fuel as i64;
        if self.meter.fuel < 0 { Err(FaultKind::OutOfFuel.into()) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn burn_searching(&mut self, fuel: usize) -> Outcome {
        self.search_fuel -= fuel as i64;
        if self.search_fuel < 0 { Err(FaultKind::SEARCH_WORK.into()) } else { Ok(()) }
    }

    pub(crate) fn burn_downtime(&mut self, fuel: i64) -> Outcome {
        self.downtime_work += fuel;
        if self.downtime_work > limits::DOWNTIME_FUEL { Err(FaultKind::DOWNTIME_WORK.into()) } else { Ok(()) }
    }

    /// Counts memory outside the heap towards the command's limit.
    #[inline]
    pub(crate) fn reserve(&mut self, bytes: usize) -> Outcome {
        self.reserved += bytes;
        within(self.reserved, limits::COMMAND_MEMORY, "bytes in one command")
    }

    pub(crate) fn unreserve(&mut self, bytes: usize) {
        self.reserved = self.reserved.saturating_sub(bytes);
    }

    #[inline]
    pub(crate) fn reserved(&self) -> usize {
        self.reserved
    }

    /// Whether no event, activation or handler is running.
    pub(crate) fn is_at_top_level(&self) -> bool {
        self.nesting == 0
    }

    /// Whether so much is running that the stack may be getting short.
    #[inline(always)]
    pub(crate) fn is_deep(&self) -> bool {
        self.meter.depth as usize + self.nesting >= 16
    }

    /// Enters a function of so many instructions.
    #[inline(always)]
    pub(super) fn enter(&mut self, instructions: usize) -> Outcome {
        if self.meter.depth >= limits::CALL_DEPTH {
            return Err(FaultKind::CallsTooDeep.into());
        }
        self.burn(instructions)?;
        self.meter.depth += 1;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn leave(&mut self) {
        self.meter.depth -= 1;
    }

    /// A copy of a list, at one unit of fuel for each element.
    #[inline]
    pub(crate) fn elements(&mut self, list: Word) -> Outcome<Vec<Word>> {
        self.burn(self.heap.list(list).len())?;
        Ok(self.heap.list(list).to_vec())
    }

    pub(crate) fn cells(&mut self, list: Word) -> Outcome<Vec<Cell>> {
        self.burn(self.heap.list(list).len())?;
        Ok(self.heap.list(list).iter().copied().map(Cell::from_word).collect())
    }

    pub(crate) fn add_cells(&mut self, cells: &[Cell]) -> Outcome<Word> {
        self.burn(cells.len())?;
        self.heap.add_list(cells.iter().map(|cell| cell.word()))
    }
}

/// Ways to run some work on another budget than the one in use.
pub(crate) trait Budgets<'p>: Environment<'p> + Sized {
    /// Runs pure code as one condition, with fuel of its own. Nothing that it puts on the heap is kept.
    #[inline]
    fn as_condition<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let vm = self.vm();
        let is_outermost = !replace(&mut vm.in_condition, true);
        let fuel = limits::CONDITION_FUEL.min(vm.search_fuel);
        let outer = is_outermost.then(|| (replace(&mut vm.meter, Meter { fuel, depth: 0 }), vm.heap.mark()));
        let result = work(self);
        let Some((meter, mark)) = outer else { return result };

        let vm = self.vm();
        vm.in_condition = false;
        vm.search_fuel -= fuel - replace(&mut vm.meter, meter).fuel;
        vm.heap.release(mark);
        result.map_err(|stop| {
            stop.limited_by(if fuel < limits::CONDITION_FUEL {
                FaultKind::SEARCH_WORK
            } else {
                FaultKind::CONDITION_WORK
            })
        })
    }

    /// Counts the fuel that `work` uses as searching, and gives it back to the command.
    fn as_search<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let fuel = self.vm().meter.fuel;
        let result = work(self);
        let used = fuel - replace(&mut self.vm().meter.fuel, fuel);
        let burnt = self.vm().burn_searching(used.max(0) as usize);
        result.and_then(|value| burnt.map(|()| value))
    }

    /// Counts all the fuel that `work` uses as passing time, and gives it back to the command.
    fn as_downtime<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let (fuel, search_fuel) = (self.vm().meter.fuel, self.vm().search_fuel);
        let value = work(self)?;
        let vm = self.vm();
        let used = fuel - replace(&mut vm.meter.fuel, fuel);
        let searched = search_fuel - replace(&mut vm.search_fuel, search_fuel);
        vm.burn_downtime(used + searched).map(|()| value)
    }

    /// Runs `work` on the command's fuel, but lets it use no more than one condition may.
    fn with_fuel_of_a_condition<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let withheld = (self.vm().meter.fuel - limits::CONDITION_FUEL).max(0);
        self.vm().meter.fuel -= withheld;
        let result = work(self);
        self.vm().meter.fuel += withheld;
        // With nothing withheld, it is the command's own fuel that ran out.
        result.map_err(|stop| if withheld > 0 { stop.limited_by(FaultKind::CONDITION_WORK) } else { stop })
    }

    /// Runs something that may cause more of its kind. A fault inside it names it as a `cause`.
    #[inline]
    fn nested<T>(
        &mut self,
        cause: impl FnOnce(&Self) -> String,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        if self.vm().nesting >= limits::CASCADE_DEPTH {
            return Err(FaultKind::CascadeTooDeep.into());
        }
        self.vm().nesting += 1;
        let result = self.vm().burn(limits::STEP_FUEL).and_then(|()| work(self));
        self.vm().nesting -= 1;
        result.map_err(|stop| stop.caused_by(|| cause(self)))
    }
}

impl<'p, E: Environment<'p>> Budgets<'p> for E {}
