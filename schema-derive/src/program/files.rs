//! Finds the files of a program, to embed them. `include_bytes!` then has cargo watch each one.
//!
//! It takes every file that could be included. The backend decides which ones are.

use super::attr::{Settings, Source};
use crate::errors::Errors;
use proc_macro2::TokenStream;
use quote::quote;
use std::path::{Path, PathBuf};
use syn::{Expr, ExprLit, Lit};

pub(super) struct File {
    pub(super) name: String,
    /// An expression for its contents.
    pub(super) bytes: TokenStream,
    pub(super) includes: Vec<(String, usize)>,
    /// Its canonical path, unless it is inline.
    path: Option<PathBuf>,
    contents: String,
}

impl File {
    fn read(path: &Path, root: &Path) -> Result<Self, String> {
        let explain = |error| format!("cannot read {}: {error}", path.display());
        let path = path.canonicalize().map_err(explain)?;
        let (contents, full) = (std::fs::read(&path).map_err(explain)?, path.to_string_lossy());
        let name = path.strip_prefix(root).unwrap_or(&path).to_string_lossy().into_owned();
        Ok(Self {
            name,
            bytes: quote!(::core::include_bytes!(#full)),
            includes: Vec::new(),
            contents: String::from_utf8_lossy(&contents).into_owned(),
            path: Some(path),
        })
    }

    fn inline(expr: &Expr) -> Self {
        let contents = if let Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) = expr {
            text.value()
        } else {
            String::new()
        };
        Self {
            name: "source".into(),
            bytes: quote!(<::core::primitive::str>::as_bytes(#expr)),
            includes: Vec::new(),
            path: None,
            contents,
        }
    }

    /// The name in quotes or angle brackets after each `include`.
    fn included_names(&self) -> Vec<String> {
        let name = |rest: &str| {
            Some(rest.trim_start().strip_prefix(['"', '<'])?.split(['"', '>', '\n']).next()?.to_owned())
        };
        self.contents
            .match_indices("include")
            .filter_map(|(at, word)| name(&self.contents[at + word.len()..]))
            .collect()
    }
}

/// The program's own file comes first.
pub(super) fn embed(settings: &Settings, errors: &mut Errors) -> Vec<File> {
    let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let root = root.canonicalize().unwrap_or(root);
    let (first, blamed) = match &settings.source {
        Some(Source::File(path)) => (File::read(&root.join(path.value()), &root), quote!(#path)),
        Some(Source::Inline(expr)) => (Ok(File::inline(expr)), quote!(#expr)),
        None => return Vec::new(),
    };
    let mut files: Vec<_> = first.map_err(|why| errors.at(&blamed, why)).into_iter().collect();
    let folders: Vec<_> = settings.include_dirs.iter().map(|folder| root.join(folder.value())).collect();
    for (folder, written) in folders.iter().zip(&settings.include_dirs).filter(|(folder, _)| !folder.is_dir())
    {
        errors.at(written, format!("there is no folder {}", folder.display()));
    }
    let mut next = 0;
    while next < files.len() {
        let beside = files[next].path.as_deref().and_then(Path::parent).unwrap_or(&root).to_owned();
        for name in files[next].included_names() {
            let found = [&beside]
                .into_iter()
                .chain(&folders)
                .map(|folder| folder.join(&name))
                .find(|path| path.is_file());
            match found.map(|path| File::read(&path, &root)) {
                Some(Ok(file)) => {
                    let index = files.iter().position(|other| other.path == file.path).unwrap_or(files.len());
                    files.extend((index == files.len()).then_some(file));
                    files[next].includes.push((name, index));
                }
                Some(Err(why)) => errors.at(&blamed, why),
                None => {}
            }
        }
        next += 1;
    }
    files
}
