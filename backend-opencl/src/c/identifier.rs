//! Turns users' names into identifiers that OpenCL C and C both accept.

use std::collections::HashSet;
use std::fmt::Write;

/// Keywords, built-in types and macros.
const RESERVED: &str = "\
    alignas alignof asm auto break case const constexpr continue default do else enum extern for goto if inline \
    main nullptr register restrict return signed sizeof static static_assert struct switch thread_local typedef \
    typeof union unsigned void volatile while true false linux unix \
    complex constant generic global imaginary kernel kernel_exec local pipe private read_only read_write uniform \
    vec_step write_only f16 bf16 clk_event_t event_t intptr_t ndrange_t ptrdiff_t queue_t reserve_id_t sampler_t \
    size_t uintptr_t HUGE_VAL HUGE_VALF INFINITY MAXFLOAT NAN NULL";

/// Each is reserved alone, and with any width or matrix size after it.
const NUMBER_TYPES: &str =
    "bool char uchar short ushort int uint long ulong ulonglong half float double quad";

/// How families of macros and types start.
const RESERVED_PREFIXES: &str = "\
    __ BUFSCHEMA_ bufschema_ cl_ CL_ CLK_ CHAR_ SCHAR_ UCHAR_ SHRT_ USHRT_ INT_ UINT_ LONG_ ULONG_ FLT_ DBL_ HALF_ \
    FP_ image1d_ image2d_ image3d_";

fn is_reserved(name: &str) -> bool {
    let is_size = |rest: &str| rest.is_empty() || rest.split('x').all(|digits| digits.parse::<u32>().is_ok());
    RESERVED.split(' ').any(|word| word == name)
        || NUMBER_TYPES.split(' ').any(|ty| name.strip_prefix(ty).is_some_and(is_size))
        || RESERVED_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
        || name.strip_prefix('_').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()))
        // `M_PI` is a macro, but `M_rows` is an accessor of a struct `M`.
        || name.starts_with("M_") && !name.contains(char::is_lowercase)
}

pub(crate) fn is_identifier(name: &str) -> bool {
    !name.starts_with(|c: char| c.is_ascii_digit())
        && !name.is_empty()
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// `name` with only the characters of an identifier. Other letters show as their code points.
pub(super) fn spelled(name: &str) -> String {
    let mut out = String::new();
    for c in name.chars() {
        match c {
            _ if c.is_ascii_alphanumeric() => out.push(c),
            _ if c.is_ascii() => out.push('_'),
            _ => _ = write!(out, "u{:04X}", u32::from(c)),
        }
    }
    out
}

/// `text` as a C string literal.
pub(crate) fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' | '?' => format!("\\{c}"),
        _ if c.is_ascii_control() => format!("\\{:03o}", u32::from(c)),
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// The identifiers of one scope.
#[derive(Default)]
pub(crate) struct Scope(HashSet<String>);

impl Scope {
    /// A new identifier. A name that is reserved or taken gets a trailing `_`.
    pub(crate) fn add(&mut self, name: &str) -> String {
        let mut name = spelled(name);
        if !is_identifier(&name) {
            name.insert(0, '_');
        }
        if is_reserved(&name) {
            name.push('_');
        }
        while !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}
