//! Parses the expression in `len = ...`, or one axis of `shape = [...]`.

use super::attr::ungrouped;
use crate::errors::Errors;
use syn::ext::IdentExt;
use syn::{BinOp, Expr, ExprLit, Ident, Lit};

pub(super) enum Length {
    Literal(syn::LitInt),
    Constant(syn::ExprPath),
    Field(Ident),
    Binary(Box<Length>, &'static str, Box<Length>),
}

impl Length {
    /// A lone name is a field, unless it is written as a constant is and no field has it.
    pub(super) fn parse(expr: &Expr, is_field: &dyn Fn(&Ident) -> bool, errors: &mut Errors) -> Option<Self> {
        match ungrouped(expr) {
            Expr::Paren(inner) => Self::parse(&inner.expr, is_field, errors),
            Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) => {
                errors.keep(number.base10_parse::<i64>()).map(|_| Self::Literal(number.clone()))
            }
            Expr::Path(path) => Some(match path.path.get_ident() {
                Some(name) if is_field(name) || name.unraw().to_string().contains(char::is_lowercase) => {
                    Self::Field(name.clone())
                }
                _ => Self::Constant(path.clone()),
            }),
            Expr::Binary(binary) => {
                let left = Self::parse(&binary.left, is_field, errors);
                let right = Self::parse(&binary.right, is_field, errors);
                let operator = match binary.op {
                    BinOp::Add(_) => "Add",
                    BinOp::Sub(_) => "Sub",
                    BinOp::Mul(_) => "Mul",
                    BinOp::Div(_) => "Div",
                    other => {
                        errors.at(other, "a length can only use `+`, `-`, `*` and `/`");
                        return None;
                    }
                };
                Some(Self::Binary(Box::new(left?), operator, Box::new(right?)))
            }
            other => {
                errors.at(
                    other,
                    "write a length from integer fields, constants, `+`, `-`, `*`, `/` and parentheses, as in `rows + 1`",
                );
                None
            }
        }
    }

    /// The fields that it names.
    pub(super) fn fields(&self) -> Vec<&Ident> {
        match self {
            Self::Field(name) => vec![name],
            Self::Binary(left, _, right) => [left.fields(), right.fields()].concat(),
            Self::Literal(_) | Self::Constant(_) => Vec::new(),
        }
    }
}
