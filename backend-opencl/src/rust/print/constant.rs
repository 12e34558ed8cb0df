//! Constants in memory.
//!
//! Where NVIDIA's compiler lays out a constant struct or array, it leaves out the padding of a vector
//! of three lanes, and all that follows is misplaced. So it is never given such a constant.

use super::Printer;
use bufschema_core::backend::ir::{Expr, Op, Type};
use std::fmt::Write;

impl Printer<'_> {
    /// Defines the module's tables. One with such vectors is written with a fourth lane in each.
    pub(super) fn tables(&mut self) -> String {
        let mut code = String::new();
        for (index, table) in self.module.tables.iter().enumerate() {
            let ty = self.types.name(&table.ty);
            (self.is_table, self.types.pads_vectors) = (true, true);
            let (padded, value) = (self.types.name(&table.ty), self.initializer(table));
            (self.is_table, self.types.pads_vectors) = (false, false);
            let _ = if padded == ty {
                writeln!(code, "\nconstant {ty} table_{index} = {value};")
            } else {
                let alias = format!("#define table_{index} (*(constant {ty} *)&table_{index}_padded)");
                writeln!(code, "\nconstant {padded} table_{index}_padded = {value};\n{alias}")
            };
        }
        code
    }

    /// A field or an element in braces. If they were all constants, a compiler would copy them from
    /// a table of its own, so such a vector passes through a function.
    pub(super) fn member(&mut self, value: &Expr) -> String {
        let text = self.initializer(value);
        let is_constant = !value.any(&mut |it| matches!(it.op, Op::Variable(_)));
        if self.is_table || !is_constant || !matches!(value.ty, Type::Vector(_, 3)) {
            return text;
        }
        let ty = self.types.name(&value.ty);
        self.helpers.insert(format!("BUFSCHEMA_INLINE {ty} keep_{ty}({ty} it) {{ return it; }}\n"));
        format!("keep_{ty}({text})")
    }
}
