//! Puts included files into the source.
//!
//! Drivers differ in where they look and how they quote paths, and some cache a program by its top
//! file alone. So the compiler gets one text, which is also what the cache's key is made from.

use super::scan::{self, Directive};
use crate::c::quoted;
use bufschema_core::{Error, Result};
use std::borrow::Cow;
use std::fmt::Write;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Limits that are far above real use.
const LARGEST_SOURCE: usize = 64 << 20;
const DEEPEST: usize = 64;
/// How often one file can be open at once, as a template that includes itself is.
const MOST_OPEN: usize = 3;

/// A file that a typed program carries in the executable. The first is the program itself.
#[derive(Debug, PartialEq, Eq)]
pub struct Embedded {
    /// Its name in build logs.
    pub name: &'static str,
    /// Its contents.
    pub bytes: &'static [u8],
    /// Each name that it includes, and the index of that file.
    pub includes: &'static [(&'static str, usize)],
}

#[derive(Debug)]
pub(crate) enum Root {
    Text(String),
    File(PathBuf),
    Embedded(&'static [Embedded]),
}

pub(super) struct Expanded {
    pub(super) text: String,
    /// The directive that gives the text its own name and line numbers.
    pub(super) first_line: String,
    /// Whether the text is a file, whose name should show in the log.
    pub(super) needs_name: bool,
    /// Whether no file is left for the driver to find.
    pub(super) is_whole: bool,
    /// If one is, such as `#include MACRO`, the options that tell the driver where to look.
    pub(super) options: Vec<String>,
}

#[derive(Clone, PartialEq, Eq)]
enum File<'a> {
    Text(&'a str),
    /// A canonical path.
    Disk(PathBuf),
    Embedded(&'static [Embedded], usize),
}

fn unreadable(path: &Path, error: &std::io::Error) -> Error {
    Error::Source { reason: format!("cannot read {}: {error}", path.display()) }
}

impl File<'_> {
    fn name(&self) -> Cow<'_, str> {
        match self {
            Self::Text(_) => "source".into(),
            Self::Disk(path) => path.to_string_lossy(),
            Self::Embedded(files, index) => files[*index].name.into(),
        }
    }

    /// The text, with plain line ends and no byte-order mark.
    fn read(&self) -> Result<String> {
        let mut bytes = Vec::new();
        let text = match self {
            Self::Text(text) => Cow::Borrowed(*text),
            Self::Embedded(files, index) => String::from_utf8_lossy(files[*index].bytes),
            Self::Disk(path) => {
                let read = std::fs::File::open(path)
                    .and_then(|file| file.take(LARGEST_SOURCE as u64 + 1).read_to_end(&mut bytes));
                read.map_err(|error| unreadable(path, &error))?;
                String::from_utf8_lossy(&bytes)
            }
        };
        if text.contains('\0') {
            return Err(Error::Source {
                reason: format!("{} has a NUL byte: save it as UTF-8", self.name()),
            });
        }
        Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
    }

    /// The file that `#include` followed by `operand` means here.
    fn find(&self, operand: &str, folders: &[PathBuf]) -> Option<Self> {
        let inside = |open, close| operand.strip_prefix(open)?.strip_suffix(close);
        let name = inside('"', '"').or_else(|| inside('<', '>'))?;
        let beside = match self {
            Self::Text(_) => None,
            Self::Disk(path) => path.parent(),
            Self::Embedded(files, index) => {
                match files[*index].includes.iter().find(|(other, _)| *other == name) {
                    Some(&(_, index)) => return Some(Self::Embedded(files, index)),
                    None => None,
                }
            }
        };
        let mut paths =
            beside.into_iter().chain(folders.iter().map(PathBuf::as_path)).map(|folder| folder.join(name));
        paths.find(|path| path.is_file())?.canonicalize().ok().map(Self::Disk)
    }
}

/// `X`, if the whole file is inside `#ifndef X`, `#define X` ... `#endif`.
fn guard_of(directives: &[Directive], has_code_outside: bool) -> Option<String> {
    let [first, second, inner @ .., last] = directives else { return None };
    let guard = match first.name.as_str() {
        "ifndef" => &first.rest,
        "if" => {
            first.rest.strip_prefix('!')?.trim().strip_prefix("defined")?.trim_matches(['(', ')', ' ', '\t'])
        }
        _ => return None,
    };
    let mut depth = 0;
    let stays_inside = inner.iter().all(|directive| {
        depth += i32::from(directive.name.starts_with("if")) - i32::from(directive.name == "endif");
        depth >= i32::from(directive.name.starts_with("el"))
    });
    let is_defined = second.name == "define" && second.rest.split_whitespace().next() == Some(guard);
    (!has_code_outside && is_defined && stays_inside && last.name == "endif").then(|| guard.into())
}

/// A file that takes effect only once.
struct Once<'a> {
    file: File<'a>,
    /// The macro that makes it so, unless `#pragma once` does.
    guard: Option<String>,
    /// Whether it certainly has by now.
    is_certain: bool,
}

struct Expander<'a> {
    folders: &'a [PathBuf],
    out: String,
    is_whole: bool,
    /// The files that are being expanded.
    stack: Vec<File<'a>>,
    once: Vec<Once<'a>>,
}

impl<'a> Expander<'a> {
    /// `is_certain` says that no `#if` could skip this use of the file.
    fn expand(&mut self, file: &File<'a>, is_certain: bool) -> Result<()> {
        let text = file.read()?;
        if self.out.len() + text.len() > LARGEST_SOURCE || self.stack.len() > DEEPEST {
            let reason = format!(
                "with {} the source is over 64 MiB, or its includes are over {DEEPEST} deep",
                file.name()
            );
            return Err(Error::Source { reason });
        }
        let (directives, has_code_outside) = scan::directives(&text);
        let is_once = |directive: &Directive| directive.name == "pragma" && directive.rest == "once";
        let (guard, has_once) = (guard_of(&directives, has_code_outside), directives.iter().any(is_once));
        let is_guarded = guard.is_some();
        let has_includes = directives.iter().any(|directive| directive.name == "include");
        let name = quoted(&file.name());
        if is_guarded || has_once {
            self.once.push(Once { file: file.clone(), guard: guard.filter(|_| !has_once), is_certain });
        }
        if has_once {
            let guard = format!(
                "BUFSCHEMA_ONCE_{}",
                self.once.iter().position(|once| once.file == *file).unwrap_or(0)
            );
            let _ = writeln!(self.out, "#ifndef {guard}\n#define {guard}\n#line 1 {name}");
        }
        self.stack.push(file.clone());
        let (mut copied, mut line, mut depth) = (0, 1, -i32::from(is_guarded));
        for directive in &directives {
            depth += i32::from(directive.name.starts_with("if")) - i32::from(directive.name == "endif");
            if directive.name == "undef" {
                let undone = self.once.iter_mut().filter(|once| once.guard.as_ref() == Some(&directive.rest));
                undone.for_each(|once| once.is_certain = false);
            }
            let included = (directive.name == "include").then(|| file.find(&directive.rest, self.folders));
            self.is_whole &= !(matches!(included, Some(None)) || directive.looks_for_file());
            let included = included.flatten();
            // A skipped branch skips the `#line` after an include in it too.
            let ends_branch = has_includes && (directive.name == "endif" || directive.name.starts_with("el"));
            let is_replaced = included.is_some() || is_once(directive);
            if !(is_replaced || ends_branch) {
                continue;
            }
            self.out += &text[copied..if is_replaced { directive.line.start } else { directive.line.end }];
            line += text[copied..directive.line.end].matches('\n').count();
            copied = directive.line.end;
            match included.filter(|it| !self.has_had(it)) {
                // Only the compiler knows whether some `#if` ends the cycle before this.
                Some(included)
                    if self.stack.iter().filter(|open| **open == included).count() == MOST_OPEN =>
                {
                    let _ = write!(
                        self.out,
                        "#error {} includes itself: add an include guard",
                        quoted(&included.name())
                    );
                }
                Some(included) => {
                    let _ = writeln!(self.out, "#line 1 {}", quoted(&included.name()));
                    self.expand(&included, is_certain && depth == 0)?;
                }
                None => {}
            }
            let _ = write!(self.out, "\n\n#line {} {name}", line + 1);
        }
        self.out += &text[copied..];
        self.out += if has_once { "\n\n#endif\n" } else { "" };
        self.stack.pop();
        Ok(())
    }

    /// Whether including it here would add nothing.
    fn has_had(&self, file: &File<'a>) -> bool {
        self.once.iter().any(|once| once.file == *file && (once.is_certain || self.stack.contains(file)))
    }
}

pub(super) fn expand(root: &Root, folders: &[PathBuf]) -> Result<Expanded> {
    let file = match root {
        Root::Text(text) => File::Text(text),
        Root::File(path) => File::Disk(path.canonicalize().map_err(|error| unreadable(path, &error))?),
        Root::Embedded(files) => File::Embedded(files, 0),
    };
    let mut expander =
        Expander { folders, out: String::new(), is_whole: true, stack: Vec::new(), once: Vec::new() };
    expander.expand(&file, true)?;
    let beside = if let Root::File(path) = root { path.parent() } else { None };
    // Drivers agree on no way to quote a path.
    let is_plain =
        |path: &&str| !path.is_empty() && !path.contains(|c: char| c.is_whitespace() || "\"'".contains(c));
    let folders =
        beside.into_iter().chain(folders.iter().map(PathBuf::as_path)).filter(|_| !expander.is_whole);
    Ok(Expanded {
        options: folders.filter_map(Path::to_str).filter(is_plain).map(|path| format!("-I {path}")).collect(),
        text: expander.out,
        first_line: format!("#line 1 {}\n", quoted(&file.name())),
        needs_name: !matches!(root, Root::Text(_)),
        is_whole: expander.is_whole,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_expands_and_one_with_nothing_to_expand_is_kept() {
        let tokens = [
            "\n",
            "\n",
            "\n#",
            "\\",
            "\"",
            "'",
            "/*",
            "*/",
            "//",
            "é",
            " ",
            "X",
            "if",
            "ifndef X",
            "define X",
            "undef X",
            "else",
            "endif",
            "\n#pragma once",
            "\n#include \"a.h\"",
        ];
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
        for _ in 0..3000 {
            let [header, text] =
                [(); 2].map(|()| String::from_iter((0..20).filter_map(|_| random.choice(tokens))));
            std::fs::write(folder.path().join("a.h"), header).unwrap();
            let expanded = expand(&Root::Text(text.clone()), &[folder.path().into()]).unwrap();
            assert!(expanded.text == text || text.contains("include") || text.contains("once"));
        }
    }
}
