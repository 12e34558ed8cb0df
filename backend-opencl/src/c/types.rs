//! The typedefs of fixed-size types.

use super::identifier::Scope;
use super::{Item, Rendered};
use bufschema_core::reflect::{Kind, Member, Scalar, Type, Variant};
use std::fmt::Write;

/// A member that was written, for the claims about it.
struct Written {
    c_path: String,
    rust_path: String,
    offset: usize,
}

impl Rendered {
    pub(super) fn define_type(&mut self, ty: &'static Type) {
        let (item, name) = (Item::Type(ty), self.names.of_type(ty));
        match &ty.kind {
            Kind::Scalar(_) | Kind::Vector(..) => {}
            Kind::Array(element, len) => {
                _ = writeln!(self.text, "\ntypedef {} {name}[{len}];", self.names.of_type(element))
            }
            Kind::Record(_, members) => self.define_members("struct", item, members, ty.align),
            Kind::Union(_, members) => self.define_members("union", item, members, ty.align),
            Kind::Enum(_, tag, variants) => self.define_enum(ty, *tag, variants),
        }
        // An array is as its element is, and a lone scalar may be one that the device lacks.
        if !matches!(ty.kind, Kind::Array(..) | Kind::Scalar(_)) {
            let words = format!("`{ty}` has {} bytes and an alignment of {}", ty.size, ty.align);
            let facts =
                [format!("sizeof({name}) == {}", ty.size), format!("__alignof__({name}) == {}", ty.align)];
            self.text += &self.claims.state(&name, &facts, words);
        }
    }

    /// A struct or a union, and the claims about its offsets.
    pub(super) fn define_members(&mut self, keyword: &str, item: Item, members: &[Member], align: usize) {
        let (body, written) = self.members(members, 1, Scope::default());
        let natural = members.iter().map(|member| member.ty.align).max().unwrap_or(1);
        self.define_aggregate(keyword, item, &body, (align > natural).then_some(align), &written);
    }

    fn define_aggregate(
        &mut self,
        keyword: &str,
        item: Item,
        body: &str,
        align: Option<usize>,
        written: &[Written],
    ) {
        let name = self.names.of(item);
        let aligned = align.map(|align| format!(" __attribute__((aligned({align})))")).unwrap_or_default();
        let _ = writeln!(self.text, "\ntypedef {keyword}{aligned} {name} {{\n{body}}} {name};");
        for Written { c_path, rust_path, offset } in written {
            let words = format!("`{item}.{rust_path}` is at offset {offset}");
            self.text += &self.claims.state(
                &name,
                &[format!("__builtin_offsetof({name}, {c_path}) == {offset}")],
                words,
            );
        }
    }

    /// The C names of some members, as [`define_members`](Self::define_members) gives them.
    pub(super) fn member_names(members: &[Member], scope: &mut Scope) -> Vec<String> {
        members.iter().map(|member| scope.add(member.name)).collect()
    }

    /// Lines that declare members. Padding is only written where C would not add it itself, so
    /// that initialisers list just the fields.
    fn members(&self, members: &[Member], depth: usize, mut scope: Scope) -> (String, Vec<Written>) {
        let (mut body, mut written, mut end) = (String::new(), Vec::new(), 0usize);
        let indent = "    ".repeat(depth);
        for (member, c_path) in members.iter().zip(Self::member_names(members, &mut scope)) {
            if member.offset > end.next_multiple_of(member.ty.align) {
                let _ = writeln!(
                    body,
                    "{indent}uchar {}[{}];",
                    scope.add(&format!("_pad{end}")),
                    member.offset - end
                );
            }
            let (mut ty, mut lengths) = (member.ty, String::new());
            while let Kind::Array(element, len) = ty.kind {
                (ty, lengths) = (element, format!("{lengths}[{len}]"));
            }
            let _ = writeln!(body, "{indent}{} {c_path}{lengths};", self.names.of_type(ty));
            end = member.offset + member.ty.size;
            written.push(Written { c_path, rust_path: member.name.into(), offset: member.offset });
        }
        if members.is_empty() {
            let _ = writeln!(body, "{indent}uchar _start;");
        }
        (body, written)
    }

    /// An enum with data is a union of its tag and one struct for each variant that has data. Each
    /// of those starts with the tag, which suits every `repr`.
    fn define_enum(&mut self, ty: &'static Type, tag: Scalar, variants: &[Variant]) {
        let (name, tag_type) = (self.names.of_type(ty), self.names.of_type(tag.ty()));
        if ty.size == tag.size() {
            let _ = writeln!(self.text, "\ntypedef {tag_type} {name};");
        } else {
            let mut scope = Scope::default();
            let (mut body, mut written) = (format!("    {tag_type} {};\n", scope.add("tag")), Vec::new());
            for variant in variants.iter().filter(|variant| !variant.members.is_empty()) {
                let members = [&[Member { name: "tag", ty: tag.ty(), offset: 0 }], variant.members].concat();
                let ((lines, inner), c_name) =
                    (self.members(&members, 2, Scope::default()), scope.add(variant.name));
                let _ = writeln!(body, "    struct {{\n{lines}    }} {c_name};");
                written.extend(inner.into_iter().skip(1).map(|Written { c_path, rust_path, offset }| {
                    Written {
                        c_path: format!("{c_name}.{c_path}"),
                        rust_path: format!("{}.{rust_path}", variant.name),
                        offset,
                    }
                }));
            }
            let natural =
                variants.iter().flat_map(|it| it.members).map(|it| it.ty.align).fold(tag.size(), usize::max);
            self.define_aggregate(
                "union",
                Item::Type(ty),
                &body,
                (ty.align > natural).then_some(ty.align),
                &written,
            );
        }
        for variant in variants {
            let constant = self.names.scope.add(&format!("{name}_{}", variant.name));
            let value = if i32::try_from(variant.tag).is_ok() {
                variant.tag.to_string()
            } else {
                format!("{:#x}u", variant.tag as u64)
            };
            let _ = writeln!(self.text, "#define {constant} (({tag_type}){value})");
        }
    }
}
