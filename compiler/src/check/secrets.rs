//! What players may know: `secret`, `private` and `public`, `secretly` blocks, and `reveal`.

use turnwright_grammar::ast::{self, Argument, Block, DeclarationKind, Expr, Mark, Name};
use turnwright_runtime::pack::intrinsics::Intrinsic;
use turnwright_runtime::pack::*;

use super::lvalues::Lvalue;
use super::{Checker, PackItem, Value};
use crate::diagnostic::Code;
use crate::symbols::{Namespace, Symbol};

/// The instructions by which a loop over tokens tells the engine which one it has come to. What the loop does for
/// a concealed token is then kept from players.
pub(super) struct LoopSecrecy {
    outer_scope: Value,
    positions: Vec<usize>,
}

impl Checker<'_> {
    /// Records the `secret`, `private` or `public` before the declaration of `symbol`.
    pub(super) fn mark_declaration(&mut self, symbol: Option<Symbol>) {
        let Some(mark) = self.declaration.mark.filter(|_| !crate::outline::is_private(self.declaration)) else {
            return;
        };
        let marked = match (&self.declaration.kind, symbol) {
            (DeclarationKind::Stat(_), Some(symbol)) => self.marked_columns(symbol),
            (DeclarationKind::Pool(pool), Some(symbol)) => {
                let maximum = self.symbols.find(&format!("{}.max", pool.name.text), Namespace::Member, self.layer);
                let maximum = maximum.filter(|_| pool.maximum.is_some());
                maximum.into_iter().chain([symbol]).flat_map(|symbol| self.marked_columns(symbol)).collect()
            }
            (DeclarationKind::Event(_), Some(Symbol::Event(event))) => vec![Marked::Event(event)],
            (DeclarationKind::Class(_), Some(Symbol::Class(class))) => vec![Marked::Class(class)],
            (_, Some(Symbol::Variable(variable))) => vec![Marked::Variable(variable)],
            _ => return self.refuse_mark(Some(mark)),
        };
        marked.into_iter().for_each(|marked| self.mark(marked, Some(mark)));
    }

    fn marked_columns(&self, symbol: Symbol) -> Vec<Marked> {
        let Some((first, count)) = self.symbols.columns_of(symbol) else { return Vec::new() };
        (first.0..first.0 + count).map(|column| Marked::Column(ColumnId(column))).collect()
    }

    pub(super) fn mark(&mut self, marked: Marked, mark: Option<Mark>) {
        let visibility = mark.map(|mark| match mark.visibility {
            ast::Visibility::Secret => Visibility::Secret,
            ast::Visibility::Private => Visibility::Private,
            ast::Visibility::Public => Visibility::Public,
        });
        self.unit.items.extend(visibility.map(|visibility| PackItem::Mark(marked, visibility)));
    }

    pub(super) fn refuse_mark(&mut self, mark: Option<Mark>) {
        let Some(Mark { span, .. }) = mark else { return };
        self.report(Code::Misplaced, span, format!("this cannot be marked `{}`", self.source(span))).help(
            "mark a stat, a pool, a variable, an item, a buff, a condition, a template, a kind or an event, \
             or a field of one of those or of an action; a function, a constant, an enum or a record can be `private`",
        );
    }

    pub(super) fn begin_loop_secrecy(&mut self) -> LoopSecrecy {
        LoopSecrecy { positions: vec![self.position()], outer_scope: self.plain(Intrinsic::CurrentScope, &[]) }
    }

    pub(super) fn enter_iteration(&mut self, secrecy: &mut LoopSecrecy, token: &Value) {
        secrecy.positions.push(self.position());
        self.plain(Intrinsic::Regard, &[&secrecy.outer_scope, token]);
    }

    /// Ends a loop's secrecy. If the loop is pure, it has nothing to hide, and the calls become constants.
    pub(super) fn end_loop_secrecy(&mut self, LoopSecrecy { outer_scope, positions }: LoopSecrecy) {
        if self.may_act_since(positions[0]) {
            self.plain(Intrinsic::RestoreScope, &[&outer_scope]);
            return;
        }
        for position in positions {
            self.replace(position, Instruction::Constant { to: outer_scope.register, value: 0 });
        }
    }

    /// Checks a `secretly` block. A `return` ends its secrecy, and `break` and `continue` cannot leave it.
    pub(super) fn secretly(&mut self, viewer: Option<&Expr>, block: &Block, wanted: Option<&Type>) -> Value {
        let viewer = match viewer {
            Some(viewer) => self.typed(viewer, &Type::Token.optional()),
            None => self.none(),
        };
        let outer_scope = self.plain(Intrinsic::CurrentScope, &[]);
        self.plain(Intrinsic::BeginSecret, &[&viewer]);
        let loops = std::mem::take(&mut self.body.loops);
        let value = self.block(block, wanted);
        self.body.loops = loops;
        self.plain(Intrinsic::RestoreScope, &[&outer_scope]);
        value
    }

    /// `reveal(orc, to: ash)` shows a whole sheet, and `reveal(orc.hp, to: ash)` one value.
    pub(super) fn reveal(&mut self, name: &Name, arguments: &[Argument]) -> Value {
        const USAGE: &str = "`reveal` takes a token or one of its values, and a token to show it to, \
                             as in `reveal(target.hp, to: self)`";
        let [Argument { name: None, value: what }, to] = arguments else {
            return self.fail(Code::Arguments, name.span, USAGE);
        };
        if let Some(wrong) = to.name.as_ref().filter(|name| self.source(name.span) != "to") {
            return self.fail(Code::Arguments, wrong.span, USAGE);
        }
        let lvalue = self.lvalue(what, None);
        let to = self.typed(&to.value, &Type::Token);
        match self.column(lvalue) {
            lvalue @ Lvalue::Column { .. } => {
                if let Some((subject, values)) = self.column_site(lvalue, Some(to)) {
                    self.intrinsic(Intrinsic::RevealColumn, subject, &values.each_ref(), Type::Unit);
                }
            }
            Lvalue::Variable { variable: variable @ Variable::Token(_), owner, .. } => {
                self.intrinsic(Intrinsic::RevealVariable, Subject::Variable(variable), &[&owner, &to], Type::Unit);
            }
            lvalue => {
                let token = self.read(lvalue, what);
                let token = self.fit(token, &Type::Token, what.span);
                self.plain(Intrinsic::RevealSheet, &[&token, &to]);
            }
        }
        self.nothing()
    }
}
