//! Finds a schema's dims from the shapes of its tensors.

use super::encoding::Encoding;
use super::tensors::{Tensor, Tensors};
use crate::Result;
use crate::reflect::{Description, Expr, Operator, Role, Type};

/// The dims, with a sentence for each that says where it came from.
#[derive(Default)]
pub(super) struct Dims {
    pub(super) values: Vec<usize>,
    pub(super) origins: Vec<String>,
}

/// One axis of one tensor, with the length that it must have.
struct Equation<'a> {
    expr: &'static Expr,
    len: u64,
    tensor: Tensor<'a>,
}

type Known = Vec<Option<(usize, String)>>;

impl Dims {
    /// Appends the dims of a schema whose fields' paths start with `path`. Each comes from the
    /// first tensor that fixes it, so the caller must still check every shape.
    pub(super) fn find(
        &mut self,
        tensors: &Tensors<'_>,
        description: &Description,
        path: &str,
    ) -> Result<()> {
        let fields = description.fields();
        let (mut known, mut equations): (Known, _) = (vec![None; fields.len()], Vec::new());
        for (field, known) in fields.iter().zip(&mut known) {
            let path = format!("{path}{}", field.name);
            match field.role {
                Role::Length(_) => {
                    if let Some(tensor) = tensors.find_length(&path) {
                        *known = Some((tensor.length()?, tensor.name.into()));
                    }
                }
                Role::Array(ty, shape) => equations.extend(Equation::of(tensors.get(&path)?, ty, shape)?),
                Role::Columns(ty, _) => {
                    let column = ty.members()[0];
                    let tensor = tensors.get(&format!("{path}.{}", column.name))?;
                    equations.extend(Equation::of(tensor, column.ty, field.role.shape())?);
                }
                Role::Fixed(_) | Role::Nested(_) => {}
            }
        }
        while let Some((index, found)) =
            equations.iter().find_map(|it| it.solve(description, &known).transpose()).transpose()?
        {
            known[index] = Some(found);
        }
        for (field, known) in fields.iter().zip(known) {
            let path = format!("{path}{}", field.name);
            match field.role {
                Role::Length(_) => {
                    let why =
                        "is missing, and no shape fixes that dim alone: give the dims with `load_with_dims`";
                    let (value, origin) = known.ok_or_else(|| tensors.error(&path, why.into()))?;
                    self.values.push(value);
                    self.origins.push(format!("{path} = {value} from `{origin}`"));
                }
                Role::Nested(inner) => self.find(tensors, inner, &format!("{path}."))?,
                Role::Fixed(_) | Role::Array(..) | Role::Columns(..) => {}
            }
        }
        Ok(())
    }
}

impl<'a> Equation<'a> {
    fn of(tensor: Tensor<'a>, ty: &Type, shape: &'static [Expr]) -> Result<impl Iterator<Item = Self>> {
        let (axes, wanted) = (tensor.entry.axes(), shape.len() + Encoding::of(ty).axes.len());
        if axes.len() != wanted {
            return Err(tensor.error(format!(
                "is {}, but its field of `{ty}` needs a tensor of rank {wanted}: change the field's type or its `shape`",
                tensor.entry
            )));
        }
        Ok(shape.iter().zip(axes).map(move |(expr, len)| Self { expr, len, tensor }))
    }

    /// The one unknown dim of the expression, if exactly one value of it gives the length.
    ///
    /// Lengths rise or fall steadily with a dim, so a bisection inverts `rows + 1`, `n * n` and
    /// `n * (n + 1) / 2` alike.
    fn solve(&self, description: &Description, known: &Known) -> Result<Option<(usize, (usize, String))>> {
        const END: i128 = i64::MAX as i128;
        let mut unknown = Vec::new();
        unknowns(self.expr, known, &mut unknown);
        let [index] = unknown[..] else { return Ok(None) };
        let (at, len) = (|dim| evaluate(self.expr, known, dim), i128::from(self.len));
        let is_rising = at(END) >= at(1);
        let (mut low, mut high) = (0, END);
        while low < high {
            let middle = low + (high - low) / 2;
            let is_short = at(middle).is_none_or(|value| if is_rising { value < len } else { value > len });
            (low, high) = if is_short { (middle + 1, high) } else { (low, middle) };
        }
        match usize::try_from(low) {
            Ok(dim) if at(low) == Some(len) => {
                Ok((at(low + 1) != Some(len)).then(|| (index, (dim, self.tensor.name.into()))))
            }
            _ => Err(self.tensor.error(format!(
                "is {}, but no value of `{}` gives an axis of {len}",
                self.tensor.entry,
                description.qualified(index)
            ))),
        }
    }
}

fn unknowns(expr: &Expr, known: &Known, out: &mut Vec<usize>) {
    match *expr {
        Expr::Field(index) if known[index].is_none() && !out.contains(&index) => out.push(index),
        Expr::Binary(left, _, right) => [left, right].into_iter().for_each(|side| unknowns(side, known, out)),
        Expr::Field(_) | Expr::Const(_) => {}
    }
}

/// The value with `dim` for the unknown, or `None` for a division by zero. It saturates, so that
/// it keeps its direction over all dims.
fn evaluate(expr: &Expr, known: &Known, dim: i128) -> Option<i128> {
    match *expr {
        Expr::Const(value) => Some(value),
        Expr::Field(index) => Some(known[index].as_ref().map_or(dim, |(value, _)| *value as i128)),
        Expr::Binary(left, operator, right) => {
            let (left, right) = (evaluate(left, known, dim)?, evaluate(right, known, dim)?);
            match operator {
                Operator::Add => Some(left.saturating_add(right)),
                Operator::Sub => Some(left.saturating_sub(right)),
                Operator::Mul => Some(left.saturating_mul(right)),
                Operator::Div => left.checked_div(right),
            }
        }
    }
}
