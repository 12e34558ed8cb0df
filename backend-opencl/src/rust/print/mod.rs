//! Prints a Rust kernel's module as OpenCL C 1.2.
//!
//! Types start with a capital, functions with `fn_` and variables with neither, so no two clash.

mod constant;
mod entry;
mod expr;
mod statement;
mod types;

use super::shape::{Ending, Traits, Variant};
use crate::c::identifier::Scope;
use bufschema_core::backend::ir::{Flow, Module, Space};
use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use types::Types;

/// The built-in functions that the printed code calls, and the names that it uses itself.
const TAKEN: &str = "fault group_fault note note_fault launch faults barrier printf min max abs fmin fmax fabs fmod fma sqrt cbrt floor \
    ceil round rint trunc exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh \
    atanh pow atan2 hypot copysign popcount clz mul_hi rotate add_sat sub_sat";
const TAKEN_PREFIXES: &str =
    "fn_ keep_ table_ as_ convert_ atomic_ atom_ native_ get_ float_to_ f16_to_ bf16_to_ _";

pub(super) struct Source {
    pub(super) text: String,
    /// The name of the `kernel` function.
    pub(super) entry: String,
    /// The names of the types that it defines.
    pub(super) types: Vec<String>,
    pub(super) has_f64: bool,
    pub(super) has_long_atomics: bool,
}

/// Identifiers that are numbered where they repeat.
#[derive(Default)]
struct Names {
    scope: Scope,
    uses: HashMap<String, usize>,
}

impl Names {
    fn add(&mut self, name: &str) -> String {
        let uses = self.uses.entry(name.into()).and_modify(|uses| *uses += 1).or_insert(1);
        self.scope.add(&if *uses == 1 { name.into() } else { format!("{name}_{uses}") })
    }

    fn variable(&mut self, name: &str) -> String {
        let is_taken = TAKEN.split_whitespace().any(|it| it == name)
            || TAKEN_PREFIXES.split(' ').any(|it| name.starts_with(it));
        self.add(&if is_taken || !name.starts_with(|c: char| c.is_ascii_lowercase()) {
            format!("the_{}", name.trim_start_matches('_'))
        } else {
            name.into()
        })
    }
}

struct Printer<'a> {
    module: &'a Module,
    variant: Variant,
    /// Whether indices are worked out in 32 bits. In a loop that costs more than it gains, since the
    /// compiler can then no longer step a pointer.
    narrows_indices: bool,
    types: Types<'a>,
    /// The lines that define the helpers in use.
    helpers: BTreeSet<String>,
    has_long_atomics: bool,
    /// The C name of each function so far.
    functions: Vec<String>,
    /// The C name of each variable of the current function.
    variables: Vec<String>,
    /// What is known of the current function. Its narrow variables get 32 bits, which halves a
    /// GPU's work on them.
    flow: Flow,
    /// Whether the current statement is one that the group runs together.
    is_together: bool,
    /// Whether the current expression must be a constant one.
    is_table: bool,
}

impl Printer<'_> {
    fn can_fault(&self) -> bool {
        !self.module.faults.is_empty()
    }

    /// Whether code may run after a check before it has failed.
    fn carries_on(&self) -> bool {
        self.can_fault() && self.variant.ending == Ending::CarryOn
    }
}

pub(super) fn source(module: &Module, variant: Variant) -> Source {
    // A work-item that runs several items has copied their elements into variables.
    let types = Types::new(module, if variant.width > 1 { Space::Private } else { Space::Global });
    let (helpers, functions, variables, flow) = Default::default();
    let mut printer = Printer {
        module,
        variant,
        narrows_indices: variant.is_narrow && !Traits::of(module).is_heavy,
        types,
        helpers,
        has_long_atomics: false,
        is_table: false,
        functions,
        variables,
        flow,
        is_together: false,
    };
    let mut code = printer.tables();
    // Each call has its own copy of its function, and most copies come out alike.
    let (mut names, mut printed) = (Names::default(), HashMap::new());
    for function in &module.functions {
        let (result, rest) = printer.function(function);
        let name = printed.entry((function.name, result, rest)).or_insert_with_key(|(name, result, rest)| {
            let name = names.add(&format!("fn_{}", name.trim_start_matches('_')));
            let _ = write!(code, "\nBUFSCHEMA_INLINE {result}{name}{rest}");
            name
        });
        printer.functions.push(name.clone());
    }
    let entry = names.add(&format!("{}_kernel", module.name.trim_start_matches('_')));
    code += &printer.entry(&entry);

    let Printer { types, helpers, has_long_atomics, .. } = printer;
    let extensions = [
        (types.has_f64, "fp64"),
        (has_long_atomics, "int64_base_atomics"),
        (has_long_atomics, "int64_extended_atomics"),
    ];
    let mut text = format!("#pragma OPENCL FP_CONTRACT {}\n", if module.fast_math { "ON" } else { "OFF" });
    for (_, name) in extensions.iter().filter(|(is_used, _)| *is_used) {
        let _ = writeln!(text, "#pragma OPENCL EXTENSION cl_khr_{name} : enable");
    }
    text += if types.has_halves {
        include_str!("../../c/prelude.cl")
    } else {
        "#define BUFSCHEMA_INLINE static inline __attribute__((always_inline))\n"
    };
    if !helpers.is_empty() {
        text += "\n";
        text += include_str!("templates.cl");
        text.extend(helpers);
    }
    if !module.faults.is_empty() {
        text += include_str!("faults.cl");
    }
    if variant.has_ptx {
        text += include_str!("ptx.cl");
    }
    text = text + &types.text + &code;
    Source { text, entry, has_f64: types.has_f64, has_long_atomics, types: types.defined() }
}
