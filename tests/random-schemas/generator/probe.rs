//! For each field of a schema, the C that writes it and the Rust that reads it back.

use crate::element::{Member, Number, Type};
use crate::schema::{Role, Schema};
use fastrand::Rng;

#[derive(Default)]
pub struct Probes {
    /// The path of each value and array, and a pointer to it in C.
    pub leaves: Vec<(String, String)>,
    /// Places in C, and what a kernel stores there.
    pub writes: Vec<(String, String)>,
    /// One `Probe` in Rust for each write.
    pub reads: Vec<String>,
    /// Lengths as C reads or computes them, and their values.
    pub counts: Vec<(String, usize)>,
}

/// A value other than zero, in Rust and in C.
fn literal(rng: &mut Rng, Number(rust, c, _): Number) -> (String, String) {
    let value = rng.u8(1..128);
    match rust {
        "f16" | "bf16" => (format!("{rust}::from_f32({value}.0)"), format!("float_to_{rust}({value}.0f)")),
        _ => (format!("{value}{rust}"), format!("({c}){value}")),
    }
}

/// The last index more often than not, since a wrong stride shows most there.
fn index(rng: &mut Rng, len: usize) -> usize {
    if rng.bool() { len - 1 } else { rng.usize(..len) }
}

impl Probes {
    /// `view` is the schema's view in Rust, and `m` points to it in C.
    pub fn schema(&mut self, rng: &mut Rng, schema: &Schema, prefix: &str, view: &str, m: &str) {
        for (position, field) in schema.fields.iter().enumerate() {
            let (path, rust) =
                (format!("{prefix}{}", field.name.plain()), format!("{view}.{}", field.name.0));
            let accessor = format!("{}_{}", schema.name, field.name.plain());
            let is_in_header = field.is_fixed()
                && (!schema.is_c || schema.fields[..position].iter().all(|it| it.is_fixed()));
            let pointer = if is_in_header {
                format!("&{m}->{}", field.name.in_c())
            } else {
                format!("{accessor}_mut({m})")
            };
            match &field.role {
                Role::Nested(inner) => self.schema(rng, inner, &format!("{path}."), &rust, &pointer),
                Role::Length { value, .. } => {
                    self.counts.push((format!("*{pointer}"), *value));
                    self.leaves.push((path, pointer));
                }
                Role::Fixed(ty) => {
                    self.value(rng, ty, &format!("(*{rust})"), &format!("(*{pointer})"));
                    self.leaves.push((path, pointer));
                }
                Role::Array { element, shape, is_soa, .. } => {
                    self.counts.push((format!("{accessor}_count({m})"), shape.iter().product()));
                    let columns = match element {
                        Type::Record(_, columns) if *is_soa => (columns.iter())
                            .map(|Member { name, ty }| {
                                let plain = name.plain();
                                (
                                    format!("{path}.{plain}"),
                                    format!("{rust}.{}", name.0),
                                    format!("{accessor}_{plain}"),
                                    ty,
                                )
                            })
                            .collect(),
                        _ => vec![(path, rust, accessor, element)],
                    };
                    for (path, rust, accessor, ty) in columns {
                        self.leaves.push((path, format!("{accessor}({m})")));
                        self.element(rng, ty, shape, &rust, &accessor, m);
                    }
                }
            }
        }
    }

    fn element(&mut self, rng: &mut Rng, ty: &Type, shape: &[usize], rust: &str, accessor: &str, m: &str) {
        if shape.contains(&0) {
            return;
        }
        let indices: Vec<_> = shape.iter().map(|&len| index(rng, len).to_string()).collect();
        let (rust, c) = match (indices.join(", "), indices.len()) {
            (index, 1) => (format!("{rust}[{index}]"), format!("{accessor}_mut({m})[{index}]")),
            (all, _) => (format!("{rust}[[{all}]]"), format!("(*{accessor}_at_mut({m}, {all}))")),
        };
        self.value(rng, ty, &rust, &c);
    }

    /// `rust` and `c` are both places of type `ty`.
    fn value(&mut self, rng: &mut Rng, ty: &Type, rust: &str, c: &str) {
        let (expected, stored) = match ty {
            Type::Bool => ("true".into(), rng.u8(1..).to_string()),
            Type::Number(number) => literal(rng, *number),
            Type::Vector(number, lanes) => {
                let (in_rust, in_c): (Vec<_>, Vec<_>) = (0..*lanes).map(|_| literal(rng, *number)).unzip();
                (
                    format!("{ty}::new({})", in_rust.join(", ")),
                    format!("({}{lanes})({})", number.1, in_c.join(", ")),
                )
            }
            Type::Array(element, len) => {
                let index = index(rng, *len);
                return self.value(rng, element, &format!("{rust}[{index}]"), &format!("{c}[{index}]"));
            }
            Type::Record(_, members) => {
                return members.iter().for_each(|Member { name, ty }| {
                    self.value(rng, ty, &format!("{rust}.{}", name.0), &format!("{c}.{}", name.in_c()));
                });
            }
            Type::Union(_, members) => {
                let Member { name, ty } = &members[rng.usize(..members.len())];
                return self.value(
                    rng,
                    ty,
                    &format!("(*unsafe {{ &{rust}.{} }})", name.0),
                    &format!("{c}.{}", name.in_c()),
                );
            }
            Type::Enum(name, tag, variants) => return self.variant(rng, name, tag, variants, rust, c),
        };
        self.writes.push((c.into(), stored));
        self.reads.push(format!("Probe::value(&{rust}, {expected})"));
    }

    fn variant(
        &mut self,
        rng: &mut Rng,
        name: &str,
        tag: &str,
        variants: &[Vec<Member>],
        rust: &str,
        c: &str,
    ) {
        let index = rng.usize(..variants.len());
        let member = if variants.iter().all(Vec::is_empty) { "" } else { ".tag" };
        self.writes.push((format!("{c}{member}"), format!("{name}_V{index}")));
        self.reads
            .push(format!("Probe::tag::<{tag}, _>(&{rust}, matches!({rust}, {name}::V{index} {{ .. }}))"));
        for Member { name: field, ty } in &variants[index] {
            let rust = format!(
                "(*match &{rust} {{ {name}::V{index} {{ {}: it, .. }} => it, _ => wrong_variant() }})",
                field.0
            );
            self.value(rng, ty, &rust, &format!("{c}.V{index}.{}", field.in_c()));
        }
    }
}
