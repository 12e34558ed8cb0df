//! Reads just enough of C source to find its directives, and what it says about work-groups.

use std::ops::Range;

/// The text with spaces for its comments, and whether the last of them is closed. A line break in
/// a comment or after a backslash ends no line in C, so it becomes a space too. Offsets are kept.
fn without_comments(text: &str) -> (Vec<u8>, bool) {
    let (mut out, mut at, mut quote) = (text.as_bytes().to_vec(), 0, None);
    while at < out.len() {
        let blank = match (quote, &out[at..]) {
            (_, [b'\\', b'\n', ..]) => 2,
            (Some(_), [b'\\', _, ..]) => {
                at += 2;
                continue;
            }
            (None, [b'/', b'*', rest @ ..]) => match rest.windows(2).position(|pair| pair == b"*/") {
                Some(len) => len + 4,
                None => return (out, false),
            },
            (None, rest @ [b'/', b'/', ..]) => rest
                .windows(2)
                .position(|pair| pair[1] == b'\n' && pair[0] != b'\\')
                .map_or(rest.len(), |len| len + 1),
            (None, [mark @ (b'"' | b'\''), ..]) => {
                quote = Some(*mark);
                0
            }
            (Some(mark), [byte, ..]) if *byte == mark || *byte == b'\n' => {
                quote = None;
                0
            }
            _ => 0,
        };
        out[at..at + blank].fill(b' ');
        at += blank.max(1);
    }
    (out, true)
}

pub(super) fn closes_comments(text: &str) -> bool {
    without_comments(text).1
}

/// The identifiers and numbers of some code, among empty strings.
pub(super) fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !(c.is_ascii_alphanumeric() || c == '_'))
}

/// A line that starts with `#`.
pub(super) struct Directive {
    /// The whole line, without its line break.
    pub(super) line: Range<usize>,
    pub(super) name: String,
    pub(super) rest: String,
}

impl Directive {
    /// Whether it depends on a file in some other way than `#include`.
    pub(super) fn looks_for_file(&self) -> bool {
        matches!(self.name.as_str(), "import" | "embed") || self.rest.contains("__has_include")
    }
}

/// The directives, and whether any code comes before the first of them or after the last.
pub(super) fn directives(text: &str) -> (Vec<Directive>, bool) {
    let (code, _) = without_comments(text);
    let (mut found, mut start) = (Vec::new(), 0);
    for line in code.split(|&byte| byte == b'\n') {
        if let Some(body) = line.trim_ascii().strip_prefix(b"#").map(<[u8]>::trim_ascii) {
            let (name, rest) =
                body.split_at(body.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
            let [name, rest] =
                [name, rest.trim_ascii()].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
            found.push(Directive { line: start..start + line.len(), name, rest });
        }
        start += line.len() + 1;
    }
    let outside = found
        .first()
        .zip(found.last())
        .map(|(first, last)| [&code[..first.line.start], &code[last.line.end..]]);
    let has_code_outside = outside.is_none_or(|parts| parts.iter().any(|part| !part.trim_ascii().is_empty()));
    (found, has_code_outside)
}

/// Whether the only work-item function in the text is the global id, and it has no barrier or
/// local memory. In doubt the answer is no: pasted tokens and assembly could hide anything.
pub(super) fn ignores_groups(text: &str) -> bool {
    const WORDS: [&str; 6] = ["local", "__local", "barrier", "asm", "__asm", "__asm__"];
    const PARTS: [&str; 12] = [
        "get_local_",
        "get_group_",
        "get_num_",
        "get_global_size",
        "get_global_offset",
        "get_global_linear_id",
        "get_enqueued_",
        "work_group",
        "sub_group",
        "__nvvm",
        "__builtin_amdgcn",
        "__builtin_IB",
    ];
    let code = without_comments(&text.replace("\\\n", "")).0;
    let code = String::from_utf8_lossy(&code);
    !code.contains("##")
        && !PARTS.iter().any(|part| code.contains(part))
        && !words(&code).any(|word| WORDS.contains(&word))
}
