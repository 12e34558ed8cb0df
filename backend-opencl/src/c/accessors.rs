//! The header struct and the accessors of a schema with runtime arrays.
//!
//! One function repeats the core's steps on the lengths in the buffer, so a compiled program
//! serves every size. Each accessor calls it with a constant, and the compiler drops the rest.

use super::identifier::Scope;
use super::{Item, Rendered};
use bufschema_core::reflect::{Description, Expr, Operator, Role, Scalar, Step};
use std::convert::Infallible;
use std::fmt::Write;

/// Something at a run-time offset.
struct Place {
    step: Step,
    /// The name of its accessor.
    accessor: String,
    item: Item,
}

struct Schema {
    description: &'static Description,
    name: String,
    /// The name of the function that finds offsets.
    locate: String,
    /// The index of each header field, and its member's name.
    header: Vec<(usize, String)>,
    places: Vec<Place>,
    /// The 64-bit signed type.
    long: String,
}

/// A length in C, with `field` to spell the fields that it names.
fn length(expr: &Expr, field: &dyn Fn(usize) -> String) -> String {
    match expr {
        Expr::Const(value) if *value < 0 => format!("({value}L)"),
        Expr::Const(value) => format!("{value}L"),
        Expr::Field(index) => field(*index),
        Expr::Binary(left, operator, right) => {
            let operator = match operator {
                Operator::Add => '+',
                Operator::Sub => '-',
                Operator::Mul => '*',
                Operator::Div => '/',
            };
            format!("({} {operator} {})", length(left, field), length(right, field))
        }
    }
}

fn product(shape: &[Expr], field: &dyn Fn(usize) -> String) -> String {
    shape.iter().map(|axis| length(axis, field)).collect::<Vec<_>>().join(" * ")
}

impl Schema {
    /// A length field, from the header or else through `elsewhere`.
    fn field(&self, index: usize, elsewhere: impl Fn(usize) -> String) -> String {
        let member = self.header.iter().find(|(other, _)| *other == index);
        member.map_or_else(|| elsewhere(index), |(_, member)| format!("({})m->{member}", self.long))
    }

    /// A length field, outside the function that finds offsets.
    fn read_field(&self, index: usize) -> String {
        self.field(index, |index| {
            let place =
                self.places.iter().find(|place| place.step.index == index).expect("it is one or the other");
            format!("({})*{}(m)", self.long, place.accessor)
        })
    }
}

impl Rendered {
    pub(super) fn define_schema(&mut self, description: &'static Description) {
        let (item, members) = (Item::Schema(description), description.header());
        self.define_members("struct", item, &members, 1);
        let mut steps = Vec::new();
        let Ok(()) = description.steps(|step| {
            steps.push(step);
            Ok::<(), Infallible>(())
        });
        let (header, runtime) = steps.split_at(members.len());
        let name = self.names.of(item);
        let places = runtime.iter().map(|&step| {
            let (suffix, item) = match step.column {
                Some(column) => (format!("_{}", column.name), Item::Type(column.ty)),
                None => (String::new(), item.parts()[step.index].1),
            };
            Place {
                step,
                accessor: self.names.scope.add(&format!("{name}_{}{suffix}", step.field.name)),
                item,
            }
        });
        let schema = Schema {
            description,
            places: places.collect(),
            locate: self.names.locator(item),
            header: header
                .iter()
                .map(|step| step.index)
                .zip(Self::member_names(&members, &mut Scope::default()))
                .collect(),
            long: self.names.of_type(Scalar::I64.ty()),
            name,
        };
        self.define_locator(&schema, members.last().map_or(0, |last| last.offset + last.ty.size));
        for (number, place) in schema.places.iter().enumerate() {
            self.define_pointer(&schema, number, place);
        }
        for (index, field) in
            description.fields().iter().enumerate().filter(|(_, field)| !field.role.shape().is_empty())
        {
            self.define_shape(&schema, index, field.role);
        }
    }

    /// `locate(m, n)` is the offset of place `n`. With -1 it is the size of the whole.
    fn define_locator(&mut self, schema: &Schema, header_end: usize) {
        let Schema { name, locate, long, .. } = schema;
        let out = &mut self.text;
        let _ = writeln!(out, "BUFSCHEMA_INLINE ulong {locate}(__global const {name} *m, int place) {{");
        let _ = writeln!(
            out,
            "    __global const uchar *start = (__global const uchar *)m;\n    ulong at = {header_end};\n    (void)start;"
        );
        let round = |pad: usize, align: usize| format!("(at + {}) & ~(ulong){}", pad + align - 1, align - 1);
        for (number, Place { step, item, .. }) in schema.places.iter().enumerate() {
            let _ = writeln!(
                out,
                "    at = {};\n    if (place == {number}) return at;",
                round(step.pad, step.align)
            );
            let here = format!("(__global const {} *)(start + at)", self.names.of(*item));
            if let Role::Length(_) = step.field.role {
                let _ = writeln!(out, "    {long} length{} = ({long})*{here};", step.index);
            }
            let field = |index| schema.field(index, |index| format!("length{index}"));
            let size = match (*item, step.field.role.shape()) {
                (Item::Schema(_), _) => format!("{}({here}, -1)", self.names.locator(*item)),
                (Item::Type(ty), []) => ty.size.to_string(),
                (Item::Type(ty), shape) => format!("(ulong)({}) * {}", product(shape, &field), ty.size),
            };
            let _ = writeln!(out, "    at += {size};");
        }
        let _ = writeln!(out, "    return {};\n}}", round(0, schema.description.align));
    }

    fn define_pointer(&mut self, schema: &Schema, number: usize, Place { accessor, item, .. }: &Place) {
        let (Schema { name, locate, .. }, ty) = (schema, self.names.of(*item));
        let _ = writeln!(
            self.text,
            "BUFSCHEMA_INLINE __global const {ty} *{accessor}(__global const {name} *m) {{\n    \
             return (__global const {ty} *)((__global const uchar *)m + {locate}(m, {number}));\n}}"
        );
        self.define_mutable(accessor, &ty, "m");
    }

    /// Dropping `const` in a call is only a warning in C. Assigning to it is an error.
    fn define_mutable(&mut self, accessor: &str, ty: &str, parameters: &str) {
        let mutable = self.names.scope.add(&format!("{accessor}_mut"));
        let _ = writeln!(
            self.text,
            "#define {mutable}({parameters}) (BUFSCHEMA_WRITES(m), (__global {ty} *){accessor}({parameters}))"
        );
    }

    /// The element count of an array, and indexing if it has several axes.
    fn define_shape(&mut self, schema: &Schema, index: usize, role: Role) {
        let (name, field) = (&schema.name, |index| schema.read_field(index));
        let count =
            self.names.scope.add(&format!("{name}_{}_count", schema.description.fields()[index].name));
        let _ = writeln!(
            self.text,
            "BUFSCHEMA_INLINE ulong {count}(__global const {name} *m) {{\n    (void)m;\n    return (ulong)({});\n}}",
            product(role.shape(), &field)
        );
        let (Role::Array(element, shape @ [_, _, ..]), Some(place)) =
            (role, schema.places.iter().find(|it| it.step.index == index))
        else {
            return;
        };
        let (at, ty) = (self.names.scope.add(&format!("{}_at", place.accessor)), self.names.of_type(element));
        let indices: Vec<_> = (0..shape.len()).map(|axis| format!("i{axis}")).collect();
        let position = (shape.iter().zip(&indices).skip(1))
            .fold("i0".into(), |outer: String, (axis, index)| {
                format!("({outer} * (ulong){} + {index})", length(axis, &field))
            });
        let _ = writeln!(
            self.text,
            "BUFSCHEMA_INLINE __global const {ty} *{at}(__global const {name} *m, ulong {}) {{\n    return {}(m) + {position};\n}}",
            indices.join(", ulong "),
            place.accessor,
        );
        self.define_mutable(&at, &ty, &format!("m, {}", indices.join(", ")));
    }
}
