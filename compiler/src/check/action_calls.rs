//! Taking an action from the rules, offering it, and asking whether it could be taken.

use turnwright_grammar::ast::{Argument, Expr, ExprKind, Name};
use turnwright_runtime::pack::action_field::*;
use turnwright_runtime::pack::intrinsics::Intrinsic;
use turnwright_runtime::pack::*;

use super::calls::CallArguments;
use super::code::TracedRead;
use super::{Checker, Value};
use crate::diagnostic::Code;

/// An action's event, and a value or `none` for each of its fields.
struct Request {
    event: Type,
    fields: Vec<Value>,
}

impl Checker<'_> {
    /// Gives the action's event, or `none` if it was refused or cancelled.
    pub(super) fn take_action(&mut self, action: ActionId, given: CallArguments) -> Value {
        let Some(Request { event, fields }) = self.request(action, given) else { return self.unknown() };
        self.intrinsic(Intrinsic::TakeAction, Subject::Type(event.clone()), &Vec::from_iter(&fields), event.optional())
    }

    pub(super) fn offer_action(&mut self, call: &Expr, question: Option<&Expr>) -> Value {
        let request = self.written_request(call, "offer");
        let question = match question {
            Some(question) => self.typed(question, &Type::Text),
            None => self.none(),
        };
        let Some(Request { event, fields }) = request else { return self.unknown() };
        let arguments: Vec<_> = [&question].into_iter().chain(&fields).collect();
        self.intrinsic(Intrinsic::OfferAction, Subject::Type(event.clone()), &arguments, event.optional())
    }

    /// `refusal(hide(orc))` gives the reason or `none`, and `can(hide(orc))` whether there is none.
    pub(super) fn ask_about_action(&mut self, name: &Name, arguments: &[Argument]) -> Value {
        let [Argument { name: None, value: call }] = arguments else {
            return self.fail(
                Code::Arguments,
                name.span,
                format!("`{0}` takes one action, as in `{0}(hide(self))`", name.text),
            );
        };
        let Some(Request { event, fields }) = self.written_request(call, &name.text) else { return self.unknown() };
        let reason =
            self.intrinsic(Intrinsic::Refusal, Subject::Type(event), &Vec::from_iter(&fields), Type::Text.optional());
        if name.text == "refusal" {
            return reason;
        }
        let read = TracedRead::Refusal(self.quote(call.span), reason.clone());
        self.body.traced_reads.iter_mut().for_each(|all| all.push(read.clone()));
        let is_refused = self.is_present(&reason);
        self.not(&is_refused)
    }

    fn written_request(&mut self, call: &Expr, keyword: &str) -> Option<Request> {
        let (callee, arguments) = match &call.kind {
            ExprKind::Call(callee, arguments) => (&**callee, &arguments[..]),
            _ => (call, &[][..]),
        };
        let (name, receiver) = match &callee.kind {
            ExprKind::Name(name) => (name, None),
            ExprKind::Member(base, name) => (name, Some((self.value(base, None), base.span))),
            _ => {
                self.report(Code::Mismatch, call.span, format!("`{keyword}` takes an action, such as `hide(self)`"));
                return None;
            }
        };
        let action = self.lookup(name, "action", |it, symbol| it.symbols.as_action(symbol))?;
        self.request(action, CallArguments { name, receiver, arguments })
    }

    /// Matches a call's arguments to the action's fields. The first is the actor, or an item or effect that it bears.
    fn request(
        &mut self,
        action: ActionId,
        CallArguments { name, mut receiver, mut arguments }: CallArguments,
    ) -> Option<Request> {
        let info = &self.symbols.actions[action];
        if info.sort == turnwright_grammar::ast::ActionSort::Group {
            self.report(Code::WrongSort, name.span, format!("`{}` is a group, so take one of its actions", name.text));
            return None;
        }
        let mut fields = vec![self.none(); self.symbols.action_fields(action).len()];
        let (mut signature, mut targets) = (self.action_signature(action), info.parameters.clone());
        let own = targets.iter().filter(|&&field| field != FREE as usize).count();
        if info.holder != Holder::Scene {
            if let (None, [Argument { name: None, value }, rest @ ..]) = (&receiver, arguments) {
                (receiver, arguments) = (Some((self.value(value, None), value.span)), rest);
            }
            let Some((first, span)) = receiver.take() else {
                self.report(Code::Arguments, name.span, format!("say who takes `{}`", name.text))
                    .help(format!("name the token first, as in `{}(self)`", name.text));
                return None;
            };
            let first = self.require_present(first, span);
            fields[SOURCE as usize] = match (&first.ty, info.holder) {
                (&Type::Instance(class), Holder::Class(holder))
                    if self.descends(class, holder) || self.descends(holder, class) =>
                {
                    fields[self.holder_field(holder)] = first.clone();
                    self.plain(Intrinsic::Bearer, &[&first])
                }
                _ => self.fit(first, &Type::Token, span),
            };
        }
        if let Holder::Class(holder) = info.holder {
            targets.push(self.holder_field(holder));
            signature.parameters.push(self.symbols.action_fields(action)[self.holder_field(holder)].clone());
        }
        for (value, field) in
            self.arguments(&signature, own, CallArguments { name, receiver, arguments }).into_iter().zip(targets)
        {
            value.into_iter().for_each(|value| fields[field] = value);
        }
        Some(Request { event: Type::Event(info.event), fields })
    }

    fn holder_field(&self, holder: ClassId) -> usize {
        (if self.class(holder).sort == Sort::Item { ITEM } else { EFFECT }) as usize
    }
}
