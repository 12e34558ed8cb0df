//! How an element type is stored as a tensor.

use super::header::dtype;
use crate::reflect::{Kind, Member, Scalar, Type};
use serde_json::{Value, json};

/// An element as scalars, which add trailing axes to its array's own.
pub(super) struct Encoding {
    pub(super) scalar: Scalar,
    pub(super) axes: Vec<usize>,
    /// Whether memory has an unused scalar after every three, which a file leaves out.
    pub(super) has_gaps: bool,
    /// Whether the scalars are only the bytes of a record, a union or an enum.
    pub(super) is_opaque: bool,
}

impl Encoding {
    pub(super) fn of(ty: &Type) -> Self {
        Self::uniform(ty).unwrap_or_else(|| Self {
            scalar: Scalar::U8,
            axes: vec![ty.size],
            has_gaps: false,
            is_opaque: true,
        })
    }

    /// The encoding of a type that is one scalar, repeated.
    fn uniform(ty: &Type) -> Option<Self> {
        let (inner, count) = match ty.kind {
            Kind::Scalar(scalar) => {
                return Some(Self { scalar, axes: Vec::new(), has_gaps: false, is_opaque: false });
            }
            Kind::Vector(scalar, lanes) => {
                return Some(Self { scalar, axes: vec![lanes], has_gaps: lanes == 3, is_opaque: false });
            }
            Kind::Array(element, len) => (element, len),
            Kind::Record(_, members @ [first, ..])
                if members.len() * first.ty.size == ty.size && members.iter().all(|it| it.ty == first.ty) =>
            {
                (first.ty, members.len())
            }
            _ => return None,
        };
        let mut encoding = Self::uniform(inner)?;
        encoding.axes.insert(0, count);
        Some(encoding)
    }

    /// The scalars of one element, in a file.
    pub(super) fn scalars(&self) -> usize {
        self.axes.iter().product()
    }

    /// The whole shape of a tensor that holds an array of this shape.
    pub(super) fn shape(&self, array: &[usize]) -> Vec<u64> {
        array.iter().chain(&self.axes).map(|&axis| axis as u64).collect()
    }

    /// Takes the gaps out of some elements, in place, and gives what is left.
    pub(super) fn pack<'a>(&self, bytes: &'a mut [u8]) -> &'a [u8] {
        if !self.has_gaps {
            return bytes;
        }
        let (packed, pitch) = (3 * self.scalar.size(), 4 * self.scalar.size());
        let count = bytes.len() / pitch;
        (0..count).for_each(|index| bytes.copy_within(index * pitch..index * pitch + packed, index * packed));
        &bytes[..count * packed]
    }
}

/// What a file's metadata says of a type, if it has named parts. Names of types are left out.
pub(super) fn layout(ty: &Type) -> Option<Value> {
    match ty.kind {
        Kind::Scalar(_) | Kind::Vector(..) => None,
        Kind::Array(element, _) => layout(element).map(|_| describe(ty)),
        Kind::Record(..) | Kind::Union(..) | Kind::Enum(..) => Some(describe(ty)),
    }
}

fn describe(ty: &Type) -> Value {
    let fields = |members: &[Member]| -> Value {
        members
            .iter()
            .map(|it| json!({ "name": it.name, "offset": it.offset, "type": describe(it.ty) }))
            .collect()
    };
    match ty.kind {
        Kind::Scalar(scalar) => json!(dtype(scalar)),
        Kind::Vector(scalar, lanes) => json!({ "vector": dtype(scalar), "lanes": lanes }),
        Kind::Array(element, len) => json!({ "array": describe(element), "len": len }),
        Kind::Record(_, members) => json!({ "record": fields(members), "size": ty.size }),
        Kind::Union(_, members) => json!({ "union": fields(members), "size": ty.size }),
        Kind::Enum(_, tag, variants) => {
            let variants: Value = (variants.iter())
                .map(|it| json!({ "name": it.name, "tag": it.tag, "fields": fields(it.members) }))
                .collect();
            json!({ "enum": variants, "tag": dtype(tag), "size": ty.size })
        }
    }
}

/// Drops from a layout what a tensor of numbers says itself, and what depends on their precision.
pub(super) fn keep_names(layout: &mut Value) {
    match layout {
        Value::Array(items) => items.iter_mut().for_each(keep_names),
        Value::Object(entries) => {
            entries.retain(|key, value| key == "name" || value.is_array() || value.is_object());
            entries.values_mut().for_each(keep_names);
        }
        _ => {}
    }
}

/// The first place where a stored layout differs from ours: its path, and what each has there.
pub(super) fn difference(stored: &Value, ours: &Value) -> Option<(String, String, String)> {
    let inside = match (stored, ours) {
        _ if stored == ours => return None,
        (Value::Array(stored), Value::Array(ours)) if stored.len() == ours.len() => {
            stored.iter().zip(ours).find_map(|(stored, ours)| {
                let (path, left, right) = difference(stored, ours)?;
                Some((format!(".{}{path}", ours["name"].as_str().unwrap_or_default()), left, right))
            })
        }
        (Value::Object(stored), Value::Object(ours)) if stored.keys().eq(ours.keys()) => {
            stored.iter().zip(ours.values()).find_map(|((key, stored), ours)| {
                let (path, left, right) = difference(stored, ours)?;
                let is_plain = !(ours.is_array() || ours.is_object());
                Some(if is_plain { (path, format!("{key} {left}"), right) } else { (path, left, right) })
            })
        }
        _ => None,
    };
    inside.or_else(|| Some((String::new(), format!("{:.300}", stored.to_string()), ours.to_string())))
}
