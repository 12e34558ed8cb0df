//! Facts about layouts that the device's compiler must confirm.
//!
//! OpenCL C 1.2 has no static assertions, so each is an array type whose size is negative if the
//! fact is false. The compiler's error then names that type.

use super::Item;
use super::builtin::Builtin;
use super::identifier::{is_identifier, spelled};
use bufschema_core::reflect::{Kind, Member};
use std::fmt::Write;

const PREFIX: &str = "bufschema_claim_";

/// Each claim's name in C, and the same in words.
#[derive(Default)]
pub(crate) struct Claims(Vec<(String, String)>);

impl Claims {
    /// The C text of a claim about `subject`, a C name that makes it unique across headers.
    pub(super) fn state(&mut self, subject: &str, condition: &str, words: String) -> String {
        let name = format!("{PREFIX}{}_{}_", self.0.len(), spelled(subject));
        let text = format!("typedef char {name}[{condition} ? 1 : -1];\n");
        self.0.push((name, words));
        text
    }

    /// The claim that a build log's first error is about, if any.
    pub(crate) fn broken(&self, log: &str) -> Option<&str> {
        let error = log.lines().find(|line| line.contains("error"))?;
        self.0.iter().find(|(name, _)| error.contains(name)).map(|(_, words)| words.as_str())
    }

    /// C text that checks a type that the source declares itself, as `c_name`, against `item`.
    pub(crate) fn about_existing(&mut self, c_name: &str, item: Item) -> String {
        let mut out = String::new();
        let members = match item {
            Item::Type(ty) => ty.members().to_vec(),
            Item::Schema(description) => description.header(),
        };
        self.about_members(&mut out, c_name, item, "", 0, &members);
        if let Item::Type(ty) = item {
            let words = format!("`{item}` has {} bytes: `{c_name}` must exist and have as many", ty.size);
            self.state_alone(&mut out, c_name, &format!("sizeof({c_name}) == {}", ty.size), words);
        }
        out
    }

    /// Fields whose names start with `_`, and those of tuple structs, have no namesake to check.
    fn about_members(
        &mut self,
        out: &mut String,
        c_name: &str,
        item: Item,
        prefix: &str,
        base: usize,
        members: &[Member],
    ) {
        for Member { name, ty, offset } in
            members.iter().filter(|it| is_identifier(it.name) && !it.name.starts_with('_'))
        {
            let (path, offset) = (format!("{prefix}{name}"), base + offset);
            let value = format!("(({c_name} *)0)->{path}");
            let mut condition =
                format!("__builtin_offsetof({c_name}, {path}) == {offset} && sizeof({value}) == {}", ty.size);
            // The source has its own choice of type for a `bool`, an enum or a 16-bit float.
            if let (Some(builtin), Kind::Scalar(scalar) | Kind::Vector(scalar, _)) =
                (Builtin::storing(ty), &ty.kind)
                && builtin.scalar == *scalar
            {
                let _ = write!(condition, " && __builtin_types_compatible_p(__typeof__({value}), {builtin})");
            }
            let words = format!(
                "`{item}.{path}` is a `{ty}` at offset {offset}: `{c_name}` must exist and have such a member \
                 (if it has another name there, use `#[schema(rename = \"...\")]`)"
            );
            self.state_alone(out, c_name, &condition, words);
            self.about_members(out, c_name, item, &format!("{path}."), offset, ty.members());
        }
    }

    /// Puts a claim in a file of its own name, so that any error in it, of any kind, names it.
    fn state_alone(&mut self, out: &mut String, subject: &str, condition: &str, words: String) {
        let text = self.state(subject, condition, words);
        let name = self.0.last().map_or("", |(name, _)| name);
        let _ = write!(out, "#line 1 \"{name}\"\n{text}");
    }
}
