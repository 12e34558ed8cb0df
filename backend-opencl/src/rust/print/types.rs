//! The C names of types, and the typedefs behind them.

use super::Names;
use crate::c::builtin::{Builtin, stored};
use crate::c::identifier::Scope;
use bufschema_core::backend::ir::{Module, Origin, Shape, Space, Struct, Type};
use bufschema_core::reflect::Scalar;
use std::collections::HashMap;
use std::fmt::Write;
use std::rc::Rc;
use std::sync::Arc;

/// The types that the printer and its `.cl` files define themselves.
const OWN: [&str; 4] = ["Launch", "FaultNote", "f16", "bf16"];

/// The C names of a struct and of its fields.
pub(super) struct Named {
    name: String,
    pub(super) fields: Vec<String>,
}

pub(super) struct Types<'a> {
    module: &'a Module,
    /// Where the references into buffers point.
    buffers: Space,
    pub(super) text: String,
    pub(super) has_f64: bool,
    pub(super) has_halves: bool,
    names: Names,
    /// The name of each typedef, by the name that it wanted and its text.
    defined: HashMap<(String, String), String>,
    /// Whether a vector of three lanes is given a fourth, in its padding. See `constant.rs`.
    pub(super) pads_vectors: bool,
    /// By address, which the module keeps in use, and by `pads_vectors`.
    structs: HashMap<(*const Struct, bool), Rc<Named>>,
}

impl<'a> Types<'a> {
    pub(super) fn new(module: &'a Module, buffers: Space) -> Self {
        let (text, mut names, defined, structs): (_, Names, _, _) = Default::default();
        OWN.iter().for_each(|name| _ = names.add(name));
        Self {
            module,
            buffers,
            text,
            has_f64: false,
            has_halves: false,
            pads_vectors: false,
            names,
            defined,
            structs,
        }
    }

    pub(super) fn defined(self) -> Vec<String> {
        self.defined.into_values().chain(OWN.map(String::from)).collect()
    }

    /// The qualifier of some memory, with a space after it.
    pub(super) fn space(&self, origin: Origin) -> &'static str {
        match Some(self.module.space(origin)).filter(|space| *space != Space::Global).unwrap_or(self.buffers)
        {
            Space::Private => "",
            Space::Global => "global ",
            Space::Local => "local ",
            Space::Constant => "constant ",
        }
    }

    pub(super) fn scalar(&mut self, scalar: Scalar) -> String {
        self.name(&Type::Scalar(scalar))
    }

    pub(super) fn name(&mut self, ty: &Type) -> String {
        self.has_f64 |= ty.lane() == Some(Scalar::F64);
        self.has_halves |= ty.lane().is_some_and(Scalar::is_half);
        match ty {
            Type::Scalar(scalar) if scalar.is_half() => scalar.name().into(),
            Type::Scalar(scalar) => Builtin { scalar: stored(*scalar), lanes: 1 }.to_string(),
            Type::Vector(scalar, 3) if self.pads_vectors => self.name(&Type::Vector(*scalar, 4)),
            Type::Vector(scalar, lanes) => Builtin { scalar: stored(*scalar), lanes: *lanes }.to_string(),
            Type::Pointer(it) if matches!(it.to, Type::Pointer(_)) => {
                format!("{}{}*", self.name(&it.to), self.space(it.origin))
            }
            Type::Pointer(it) => format!("{}{} *", self.space(it.origin), self.name(&it.to)),
            // C cannot assign or return a bare array.
            Type::Array(element, len) => {
                let (wanted, line) = (
                    format!("Array_{}_{len}", self.word(element)),
                    self.declaration(element, &format!("at[{len}]")),
                );
                self.define(&wanted, format!("struct {{ {line}; }}"), None)
            }
            Type::Struct(it) => self.named(it).name.clone(),
        }
    }

    /// The type's name, ready for an identifier to follow.
    pub(super) fn prefix(&mut self, ty: &Type) -> String {
        self.name(ty) + if matches!(ty, Type::Pointer(_)) { "" } else { " " }
    }

    pub(super) fn declaration(&mut self, ty: &Type, name: &str) -> String {
        self.prefix(ty) + name
    }

    /// A type as part of another's name.
    fn word(&mut self, ty: &Type) -> String {
        self.name(ty).replace('*', "").split_whitespace().collect::<Vec<_>>().join("_")
    }

    pub(super) fn named(&mut self, it: &Arc<Struct>) -> Rc<Named> {
        if let Some(named) = self.structs.get(&(Arc::as_ptr(it), self.pads_vectors)) {
            return named.clone();
        }
        let mut scope = Scope::default();
        let fields: Vec<_> = it.fields.iter().map(|field| scope.add(&field.name)).collect();
        let overlaps = it.layout.is_some() && it.shape != Shape::Record;
        let (mut body, mut end) = (String::new(), 0);
        for (field, name) in it.fields.iter().zip(&fields) {
            if field.offset > end {
                let _ = writeln!(
                    body,
                    "    uchar {}[{}];",
                    scope.add(&format!("padding{end}")),
                    field.offset - end
                );
            }
            end = field.offset + field.ty.size();
            let _ = writeln!(body, "    {};", self.declaration(&field.ty, name));
        }
        if let Some((size, _)) = it.layout.filter(|(size, _)| !overlaps && end < *size) {
            let _ = writeln!(body, "    uchar {}[{}];", scope.add(&format!("padding{end}")), size - end);
        }
        if fields.is_empty() {
            body += "    uchar nothing;\n";
        }
        let aligned =
            it.layout.map(|(_, align)| format!(" __attribute__((aligned({align})))")).unwrap_or_default();
        let wanted = match it.shape {
            Shape::Slice | Shape::Range { .. } => format!("{}_{}", it.name, self.word(&it.fields[0].ty)),
            _ => it.name.clone(),
        };
        let text = format!("{}{aligned} {{\n{body}}}", if overlaps { "union" } else { "struct" });
        let named =
            Rc::new(Named { name: self.define(&wanted, text, it.layout.map(|(size, _)| size)), fields });
        self.structs.insert((Arc::as_ptr(it), self.pads_vectors), named.clone());
        named
    }

    /// With a size, the build fails unless the device agrees on it.
    fn define(&mut self, wanted: &str, text: String, size: Option<usize>) -> String {
        let name = self.defined.entry((wanted.into(), text)).or_insert_with_key(|(wanted, text)| {
            let is_capital =
                wanted.starts_with(|c: char| c.is_ascii_uppercase()) && wanted.contains(char::is_lowercase);
            let name = self.names.add(&if is_capital { wanted.clone() } else { format!("Type_{wanted}") });
            let _ = writeln!(self.text, "\ntypedef {text} {name};");
            if let Some(size) = size {
                let claim = self.names.add(&format!("{name}_has_{size}_bytes"));
                let _ = writeln!(self.text, "typedef char {claim}[sizeof({name}) == {size} ? 1 : -1];");
            }
            name
        });
        name.clone()
    }
}
