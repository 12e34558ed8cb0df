//! Writes random kernels as Rust source. It knows the library only by its manual.
//!
//! `KERNEL_SEED` picks other kernels, and `KERNEL_COUNT` says how many. No function depends on what
//! the manual leaves open: the bits of a NaN, the sign of `0.0.min(-0.0)`, or a transcendental.

mod cursor;
mod expr;
mod function;
mod loops;
mod number;
mod scope;
mod statement;
mod types;

use function::Kind;
use scope::Writer;

/// A device takes a while to build any kernel, so each holds several cases, chosen by an argument.
const CASES: [(Kind, usize); 4] =
    [(Kind::Careful, 3), (Kind::Reckless, 2), (Kind::Strided, 10), (Kind::Cursors, 8)];
const CALLEES_IN_KERNEL: usize = 4;

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    std::env::var(name).map_or(default, |it| it.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

fn main() {
    println!("cargo::rerun-if-changed=generator");
    let seed = setting("KERNEL_SEED", 1);
    let mut seeds = fastrand::Rng::with_seed(seed);
    let (mut source, mut all) = (String::new(), String::new());
    for number in 0..setting("KERNEL_COUNT", 8) {
        source += &batch(number, seeds.u64(..));
        all += &format!("batch_{number}::run::kernel, ");
    }
    source += &format!("pub const SEED: u64 = {seed};\npub const KERNELS: &[fn() -> Kernel] = &[{all}];\n");
    let folder = std::path::PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    std::fs::write(folder.join("batches.rs"), source).expect("the folder is writable");
}

/// One module, with one kernel and one test.
fn batch(number: u64, seed: u64) -> String {
    let mut writer = Writer::new(seed);
    let callees: String = (0..CALLEES_IN_KERNEL).map(|_| writer.callee()).collect();
    let kinds = CASES.into_iter().flat_map(|(kind, count)| std::iter::repeat_n(kind, count));
    let cases: Vec<_> = kinds.enumerate().map(|(index, kind)| writer.case(index, kind)).collect();
    let arms: String = (0..cases.len())
        .map(|index| format!("{index} => case_{index}(input, words, reals, row, trace),\n"))
        .collect();
    format!(
        "pub mod batch_{number} {{
use super::*;
{digests}{callees}{source}
#[kernel]
pub fn run(
    case: usize, words: &[u32], reals: &[f32], #[each] input: &Input,
    #[each(chunk = ROW)] row: &mut [i32], #[each] trace: &mut Trace,
) {{
    trace[0] = match case {{ {arms} _ => unreachable!() }};
}}
#[test]
fn agrees() {{
    check({seed}, &{cases:?}, run, |accelerator, arguments| run::launch(accelerator, ITEMS, arguments));
}}
}}\n",
        digests = writer.digests(),
        source = cases.concat(),
    )
}
