//! Facts about layouts that the device's compiler must confirm.
//!
//! OpenCL C 1.2 has no static assertions, so each is an array type whose size is negative if the
//! fact is false. The compiler's error then names that type.

use super::Item;
use super::builtin::Builtin;
use super::identifier::{is_identifier, spelled};
use bufschema_core::reflect::{Kind, Member, Scalar, Type};
use std::fmt::{Display, Write};

const PREFIX: &str = "bufschema_claim_";

/// Each claim's name in C, and the same in words.
#[derive(Default)]
pub(crate) struct Claims(Vec<(String, String)>);

impl Claims {
    /// The C text of a claim about `subject`, a C name that makes it unique across headers.
    pub(super) fn state(&mut self, subject: &str, facts: &[String], words: String) -> String {
        let name = format!("{PREFIX}{}_{}_", self.0.len(), spelled(subject));
        // Compilers warn of `&&` between constants.
        let all = if let [fact] = facts { fact.clone() } else { format!("(({}))", facts.join(") & (")) };
        let text = format!("typedef char {name}[{all} ? 1 : -1];\n");
        self.0.push((name, words));
        text
    }

    /// The claim that a build log's first error is about, if any.
    pub(crate) fn broken(&self, log: &str) -> Option<&str> {
        let error = log.lines().find(|line| line.contains("error:"))?;
        self.0.iter().find(|(name, _)| error.contains(name)).map(|(_, words)| words.as_str())
    }

    /// C text that checks a type that the source declares itself, as `c_name`, against `item`.
    pub(crate) fn about_existing(&mut self, c_name: &str, item: Item) -> String {
        let mut existing = Existing { claims: self, c_name, item, text: String::new() };
        match item {
            Item::Schema(description) => existing.members("", 0, &description.header()),
            Item::Type(ty) => {
                existing.inside("", 0, ty);
                let words = format!("`{item}` has {} bytes: `{c_name}` must exist and have as many", ty.size);
                existing.state(&existing.type_facts("", ty), words);
            }
        }
        existing.text
    }
}

/// The claims about one type of the source's own. A `path` leads into it, as `.corners[0].x` does.
struct Existing<'a> {
    claims: &'a mut Claims,
    c_name: &'a str,
    item: Item,
    text: String,
}

impl Existing<'_> {
    /// Fields whose names start with `_`, and those of tuple structs, have no namesake to check.
    fn members(&mut self, path: &str, base: usize, members: &[Member]) {
        let (c_name, item) = (self.c_name, self.item);
        for &Member { name, ty, offset } in
            members.iter().filter(|it| is_identifier(it.name) && !it.name.starts_with('_'))
        {
            let (path, offset) = (format!("{path}.{name}"), base + offset);
            let mut facts = self.type_facts(&path, ty);
            // `offsetof` cannot start with an index.
            if let Some(designator) = path.strip_prefix('.') {
                facts.push(format!("__builtin_offsetof({c_name}, {designator}) == {offset}"));
            }
            let words = format!(
                "`{item}{path}` is a `{ty}` at offset {offset}: `{c_name}` must exist and have such a member \
                 (if it has another name there, use `#[schema(rename = \"...\")]`)"
            );
            self.state(&facts, words);
            self.inside(&path, offset, ty);
        }
    }

    fn inside(&mut self, path: &str, offset: usize, ty: &Type) {
        match ty.kind {
            Kind::Record(_, members) | Kind::Union(_, members) => self.members(path, offset, members),
            Kind::Array(element, _) => self.inside(&format!("{path}[0]"), offset, element),
            Kind::Scalar(_) | Kind::Vector(..) | Kind::Enum(..) => {}
        }
    }

    /// The size of the value at `path`, and the numbers that it is made of.
    fn type_facts(&self, path: &str, ty: &Type) -> Vec<String> {
        let value = format!("(*({} *)0){path}", self.c_name);
        let mut facts = vec![format!("sizeof({value}) == {}", ty.size)];
        match (&ty.kind, Builtin::storing(ty)) {
            (Kind::Array(element, _), _) => facts.extend(self.type_facts(&format!("{path}[0]"), element)),
            // The source has its own choice of type for a `bool`, an enum or a 16-bit float.
            (Kind::Scalar(scalar) | Kind::Vector(scalar, _), Some(builtin)) if builtin.scalar == *scalar => {
                let is =
                    |name: &dyn Display| format!("__builtin_types_compatible_p(__typeof__({value}), {name})");
                // `char` has a sign in OpenCL C, but is still another type than `signed char`.
                let is_char = builtin == Builtin { scalar: Scalar::I8, lanes: 1 };
                facts.push(if is_char {
                    format!("{} | {}", is(&builtin), is(&"signed char"))
                } else {
                    is(&builtin)
                });
            }
            _ => {}
        }
        facts
    }

    /// Puts a claim in a file of its own name, so that any error in it, of any kind, names it.
    fn state(&mut self, facts: &[String], words: String) {
        // The source may include a header with claims about a type of the same name.
        let claim = self.claims.state(&format!("existing {}", self.c_name), facts, words);
        let name = self.claims.0.last().map_or("", |(name, _)| name);
        let _ = write!(self.text, "#line 1 \"{name}\"\n{claim}");
    }
}
