//! Programs: from source and declarations to kernels.

pub(crate) mod binary;
pub(crate) mod cache;
mod define;
pub(crate) mod include;
mod log;
pub(crate) mod offer;
mod probe;
mod scan;
pub(crate) mod signature;
pub(crate) mod slot;

pub use define::MacroValue;

use crate::c::claims::Claims;
use crate::c::{Declarations, Item, is_identifier};
use crate::{Kernel, OpenCl};
use binary::{Binary, Source};
use bufschema_core::reflect::Description;
use bufschema_core::{Error, Result, Schema};
use include::{Embedded, Root};
use offer::Offer;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// A program to build, from [`OpenCl::program`].
#[derive(Debug)]
#[must_use]
pub struct ProgramBuilder {
    cl: OpenCl,
    root: Root,
    declarations: Declarations,
    existing: Vec<(String, Item)>,
    defines: Vec<(String, String)>,
    include_dirs: Vec<PathBuf>,
    options: Vec<String>,
}

impl ProgramBuilder {
    pub(crate) fn new(cl: OpenCl, root: Root) -> Self {
        let (declarations, existing, defines, include_dirs, options) = Default::default();
        Self { cl, root, declarations, existing, defines, include_dirs, options }
    }

    #[doc(hidden)]
    pub fn embedded(cl: &OpenCl, files: &'static [Embedded]) -> Self {
        Self::new(cl.clone(), Root::Embedded(files))
    }

    /// Puts the typedefs and accessors of `S`, and of all that it contains, ahead of the source.
    /// `f16`, `bf16` and their conversions come with them.
    pub fn declare<S: Schema>(self) -> Self {
        self.declare_description(S::DESCRIPTION)
    }

    /// [`declare`](Self::declare), for a schema that is only known at run time.
    pub fn declare_description(self, description: &'static Description) -> Self {
        Self { declarations: self.declarations.with(description), ..self }
    }

    /// Declares what a typed program's parameters need, but nothing that the source has itself.
    #[doc(hidden)]
    pub fn declare_parameters(mut self, offers: &[Offer]) -> Self {
        for item in offers.iter().filter_map(Offer::needs_declaration) {
            if !self.existing.iter().any(|(_, other)| *other == item) {
                self.declarations = self.declarations.with_item(item);
            }
        }
        self
    }

    /// Says that the source's own type `c_name` is `S`. The build fails unless it has the same
    /// size, and a member of the same name, offset and type for each field. Fields whose names
    /// start with `_` are left out, and for a schema with runtime arrays only the header counts.
    pub fn existing<S: Schema>(mut self, c_name: &str) -> Self {
        self.existing.push((c_name.trim().into(), Item::of(S::DESCRIPTION)));
        self
    }

    /// Defines a macro, as `-D name=value` does. A later value replaces an earlier one.
    pub fn define(mut self, name: &str, value: impl MacroValue) -> Self {
        self.defines.retain(|(other, _)| other != name);
        self.defines.push((name.into(), value.to_c()));
        self
    }

    /// Adds a folder in which `#include` looks, after the folder of the including file.
    pub fn include_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.include_dirs.push(folder.into());
        self
    }

    /// Passes options to the compiler as they are, such as `-cl-fast-relaxed-math`.
    pub fn option(mut self, option: impl Into<String>) -> Self {
        self.options.push(option.into());
        self
    }

    fn define_lines(&self) -> Result<String> {
        let line = |(name, value): &(String, String)| {
            let is_one_line = !value.contains(['\n', '\r']) && !value.trim_end().ends_with('\\');
            if !(is_identifier(name) && is_one_line && scan::closes_comments(value)) {
                let reason = format!(
                    "cannot define {name:?} as {value:?}: a macro needs an identifier, and one whole line"
                );
                return Err(Error::Source { reason });
            }
            Ok(format!("#define {name} {value}\n"))
        };
        self.defines.iter().map(line).collect()
    }

    fn existing_claims(&self, claims: &mut Claims) -> Result<String> {
        let about = |(name, item): &(String, Item)| {
            if !name.split(' ').all(is_identifier) {
                return Err(Error::Source {
                    reason: format!("{name:?}, given for `{item}`, is not the name of a C type"),
                });
            }
            Ok(format!("\n\n{}", claims.about_existing(name, *item)))
        };
        self.existing.iter().map(about).collect()
    }

    /// Compiles it, or loads it from the cache.
    ///
    /// # Errors
    /// The source cannot be read or does not build, or the device lays a type out differently.
    pub fn build(self) -> Result<Program> {
        let context = &self.cl.context;
        let defines = self.define_lines()?;
        let expanded = include::expand(&self.root, &self.include_dirs)?;
        let (mut text, mut claims, mut names, mut notes) =
            (String::new(), Claims::default(), Vec::new(), Vec::new());
        if !self.declarations.is_empty() {
            self.declarations.check_device(&context.device)?;
            let rendered = self.declarations.render(false);
            text = format!("#line 1 \"declarations\"\n{}", rendered.text);
            (claims, names, notes) =
                (rendered.claims, rendered.names.defined().collect(), rendered.names.notes);
        }
        text += &defines;
        if !text.is_empty() || expanded.needs_name {
            text += &expanded.first_line;
        }
        text += &expanded.text;
        text += &self.existing_claims(&mut claims)?;
        names.extend(self.existing.iter().cloned());

        let options = [&self.options[..], &expanded.options].concat().join(" ");
        let is_whole = expanded.is_whole && !["-include", "-imacros"].iter().any(|it| options.contains(it));
        let known: Vec<_> = names.iter().map(|(name, _)| name.as_str()).collect();
        let source = Source { text: &text, options: &options, is_whole, known_types: &known };
        let binary = Binary::obtain(context, &source).map_err(|error| match error {
            Error::Build { device, log } => match claims.broken(&log) {
                Some(claim) => Error::LayoutMismatch { device, claim: claim.into() },
                None => {
                    if log.contains("unknown type name") {
                        notes.push("if the unknown type is a schema, `declare` it on the program".into());
                    }
                    let log = notes.iter().fold(log, |log, note| format!("{log}\nnote: {note}"));
                    Error::Build { device, log }
                }
            },
            other => other,
        })?;
        let ignores_groups =
            is_whole && [&expanded.text, &defines, &options].iter().all(|text| scan::ignores_groups(text));
        Ok(Program { built: Arc::new(Built { binary, names, ignores_groups, text, cl: self.cl }) })
    }
}

pub(crate) struct Built {
    pub(crate) binary: Binary,
    /// The type names whose Rust types are known.
    pub(crate) names: Vec<(String, Item)>,
    /// Whether no kernel can tell how its items are grouped, or cut into launches.
    pub(crate) ignores_groups: bool,
    text: String,
    pub(crate) cl: OpenCl,
}

/// A built program. Clones share it.
#[derive(Clone)]
pub struct Program {
    built: Arc<Built>,
}

impl Program {
    /// The kernel of this name.
    ///
    /// # Errors
    /// There is none. The message lists those that there are.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let signature =
            self.built.binary.signatures.iter().find(|it| it.source_name() == name || it.name == name);
        let known = || self.kernel_names().map(String::from).collect();
        Kernel::new(
            &self.built,
            signature.ok_or_else(|| Error::UnknownKernel { name: name.into(), known: known() })?,
        )
    }

    /// The names of its kernels.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.built.binary.signatures.iter().map(signature::Signature::source_name)
    }

    /// The whole text that the compiler got.
    pub fn source(&self) -> &str {
        &self.built.text
    }

    /// Whether it came from the cache on disk.
    pub fn was_cached(&self) -> bool {
        self.built.binary.was_cached
    }

    /// The accelerator that it was built for.
    pub fn accelerator(&self) -> &OpenCl {
        &self.built.cl
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Program")?;
        f.debug_set().entries(self.kernel_names()).finish()
    }
}
