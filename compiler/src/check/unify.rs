//! One type for several values: the elements of a list, or the branches of an `if` or a `match`.

use turnwright_grammar::ast::Span;
use turnwright_runtime::pack::{Lineage, Type};

use super::{Checker, Value};

/// The type that a series of values has in common.
pub(super) struct CommonType {
    /// The narrowest type that all the values so far fit.
    pub ty: Type,
    /// The first value, which is blamed if only the later ones have the wanted type.
    first: Span,
}

impl CommonType {
    pub fn new() -> CommonType {
        CommonType { ty: Type::Never, first: Span::default() }
    }

    /// The type to expect of the next value.
    pub fn hint(&self, wanted: Option<&Type>) -> Option<Type> {
        wanted.or(Some(&self.ty).filter(|ty| !matches!(ty, Type::Never | Type::Unit))).cloned()
    }
}

impl Checker<'_> {
    /// Widens the common type to fit one more value. A number among dice is converted to dice.
    pub(super) fn unify(&mut self, common: &mut CommonType, value: Value, wanted: Option<&Type>, span: Span) -> Value {
        let so_far = &common.ty;
        let goal = wanted.filter(|wanted| self.fits(so_far, wanted)).unwrap_or(so_far);
        let value = if self.can_fit(&value.ty, goal) { self.fit(value, goal, span) } else { value };
        if *so_far == Type::Never {
            common.first = span;
        }
        common.ty = self.join(so_far, &value.ty).unwrap_or_else(|| match wanted {
            // This value has the wanted type, so the earlier ones are to blame.
            Some(wanted) if self.can_fit(&value.ty, wanted) => self.mismatch(so_far, wanted, common.first).ty,
            _ => self.mismatch(&value.ty, goal, span).ty,
        });
        value
    }

    /// The narrowest type that both fit.
    pub(super) fn join(&self, a: &Type, b: &Type) -> Option<Type> {
        match (a, b) {
            (Type::Unknown, _) | (_, Type::Unknown) => Some(Type::Unknown),
            _ if self.fits(a, b) => Some(b.clone()),
            _ if self.fits(b, a) => Some(a.clone()),
            (Type::Unit, _) | (_, Type::Unit) => None,
            (Type::Optional(_), _) | (_, Type::Optional(_)) => self.join(a.present(), b.present()).map(Type::optional),
            (Type::List(a), Type::List(b)) => self.join(a, b).map(Type::list),
            (&Type::Instance(a), &Type::Instance(b)) => {
                self.lineage(a).find(|&it| self.descends(b, it)).map(Type::Instance)
            }
            _ => None,
        }
    }
}
