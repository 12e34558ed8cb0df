//! Random schemas, from `generator/`, through the real derive. For each, the offsets of rustc, of
//! the library, of the device's compiler and of gcc agree, and a kernel's writes read back.

#[path = "../support/accelerators.rs"]
mod accelerators;
#[path = "../support/gcc.rs"]
mod gcc;

use bufschema::opencl::{Declarations, Kernel};
use bufschema::prelude::*;
use bufschema::reflect::{Description, Leaf};
use std::fmt::Write;

#[allow(warnings, clippy::all, clippy::undocumented_unsafe_blocks, reason = "it is generated")]
mod batches {
    use super::*;

    const THREE: usize = 3;

    #[derive(Schema, Clone, Copy)]
    #[repr(C)]
    struct Generic<T, const N: usize> {
        head: bool,
        items: [T; N],
    }

    macro_rules! alignments {
        ($($name:ident $align:literal)*) => {$(#[repr(align($align))] struct $name;)*};
    }
    alignments!(Align1 1 Align2 2 Align4 4 Align8 8 Align16 16 Align32 32 Align64 64 Align128 128);
    alignments!(Align256 256 Align512 512 Align1024 1024 Align2048 2048 Align4096 4096);

    fn wrong_variant() -> ! {
        panic!("the variant that the kernel chose did not read back")
    }

    include!(concat!(env!("OUT_DIR"), "/batches.rs"));
}

/// What the generator says of one schema. In C, `m` points to it.
struct Case {
    description: &'static Description,
    /// The size that rustc gives it.
    size: usize,
    /// The path of each value and array, the offset that rustc gives it, and a pointer in C.
    leaves: &'static [(&'static str, usize, &'static str)],
    /// Places in C, and what the kernel stores there.
    writes: &'static [(&'static str, &'static str)],
    /// Lengths in C, and their values.
    counts: &'static [(&'static str, usize)],
}

/// What Rust finds where the kernel wrote.
struct Probe {
    address: usize,
    size: usize,
    is_as_written: bool,
}

impl Probe {
    fn value<T: PartialEq>(place: &T, expected: T) -> Self {
        Self::tag::<T, T>(place, *place == expected)
    }

    fn tag<Tag, T>(place: &T, is_as_written: bool) -> Self {
        Self { address: std::ptr::from_ref(place).addr(), size: size_of::<Tag>(), is_as_written }
    }
}

/// A buffer after the kernel.
struct Observed {
    leaves: Vec<Leaf>,
    probes: Vec<Probe>,
    bytes: Vec<u8>,
    /// The bytes of a buffer made from its owned form.
    rebuilt: Vec<u8>,
}

fn observe<'a, S: Schema>(buffer: &'a Buffer<S>, probes: impl Fn(S::Ref<'a>) -> Vec<Probe>) -> Observed {
    let rebuilt = Buffer::from_value(buffer.accelerator(), &buffer.to_value().unwrap()).unwrap();
    Observed {
        leaves: buffer.bound().fields(),
        probes: probes(buffer.read().unwrap()),
        bytes: buffer.to_bytes().unwrap(),
        rebuilt: rebuilt.to_bytes().unwrap(),
    }
}

impl Case {
    /// What C is asked: the offsets of the leaves, those of the writes, and the counts.
    fn questions(&self) -> Vec<String> {
        let pointers =
            self.leaves.iter().map(|it| it.2.into()).chain(self.writes.iter().map(|it| format!("&{}", it.0)));
        let offsets = pointers
            .map(|pointer: String| format!("(__global const uchar *)({pointer}) - (__global uchar *)m"));
        offsets.chain(self.counts.iter().map(|it| it.0.into())).collect()
    }

    fn verify(&self, observed: &Observed, answers: &[usize]) {
        let (name, Observed { leaves, probes, bytes, rebuilt }) = (self.description, observed);
        let (leaf_offsets, rest) = answers.split_at(self.leaves.len());
        let (write_offsets, counts) = rest.split_at(self.writes.len());

        let by_rustc: Vec<_> = self.leaves.iter().map(|&(path, offset, _)| (path, offset)).collect();
        let ours: Vec<_> = leaves.iter().map(|leaf| (leaf.path.as_str(), leaf.offset)).collect();
        assert_eq!((ours, bytes.len()), (by_rustc, self.size), "{name}: ours against rustc's");
        assert_eq!(
            leaf_offsets,
            self.leaves.iter().map(|it| it.1).collect::<Vec<_>>(),
            "{name}: C's against rustc's"
        );
        assert_eq!(counts, self.counts.iter().map(|it| it.1).collect::<Vec<_>>(), "{name}: the counts");

        let mut untouched = bytes.clone();
        for ((probe, &offset), (place, _)) in probes.iter().zip(write_offsets).zip(self.writes) {
            assert!(probe.is_as_written, "{name}: `{place}` did not read back");
            assert_eq!(probe.address - offset, probes[0].address - write_offsets[0], "{name}: `{place}`");
            untouched[offset..][..probe.size].fill(0);
        }
        leaves.iter().filter(|leaf| leaf.dim.is_some()).for_each(|leaf| untouched[leaf.bytes()].fill(0));
        assert_eq!(untouched.iter().position(|&byte| byte != 0), None, "{name}: a stray write");
        assert!(bytes == rebuilt, "{name}: the owned form lost something");
    }
}

/// A function for each case, in both dialects of C, that writes its answers to `out`.
fn answer_functions(cases: &[Case]) -> String {
    let function = |case: &Case| {
        let lines: String =
            case.questions().iter().map(|it| format!("    *out++ = (ulong)({it});\n")).collect();
        let name = case.description;
        format!(
            "static __global ulong *ask_{name}(__global {name} *m, __global ulong *out) {{\n{lines}    return out;\n}}\n"
        )
    };
    cases.iter().map(function).collect()
}

fn kernel_source(cases: &[Case]) -> String {
    let (mut parameters, mut body) = (String::new(), String::new());
    for (index, Case { description: name, writes, .. }) in cases.iter().enumerate() {
        let _ = write!(parameters, "global {name} *b{index}, ");
        let _ = writeln!(body, "{{\n    global {name} *m = b{index};\n    out = ask_{name}(m, out);");
        body.extend(
            writes.iter().map(|(place, value)| format!("    {place} = {value};\n")).chain(["}\n".into()]),
        );
    }
    format!("{}kernel void probe({parameters}global ulong *out) {{\n{body}}}\n", answer_functions(cases))
}

/// The answers of a host program that reads the same buffers from its input.
fn ask_gcc(cases: &[Case], observed: &[Observed], count: usize) -> Vec<usize> {
    let declarations = cases.iter().fold(Declarations::new(), |all, case| all.with(case.description));
    let mut source = format!(
        "{}{}#include <stdio.h>\n#include <stdlib.h>\n\
         static void *next(size_t size) {{\n    void *m = aligned_alloc(4096, (size | 4095) + 1);\n    \
         if (!m || fread(m, 1, size, stdin) != size) exit(1);\n    return m;\n}}\n\
         int main(void) {{\n    static ulong answers[{count}];\n    ulong *out = answers;\n",
        declarations.to_header(),
        answer_functions(cases),
    );
    for Case { description, size, .. } in cases {
        let _ = writeln!(source, "    out = ask_{description}(next({size}), out);");
    }
    source += "    for (ulong *it = answers; it < out; it++) printf(\"%zu\\n\", (size_t)*it);\n}\n";
    let input: Vec<_> = observed.iter().flat_map(|it| &it.bytes).copied().collect();
    gcc::run(&source, &input).lines().map(|line| line.parse().unwrap()).collect()
}

/// `launch` runs the kernel on a new buffer for each case, and observes them.
fn check(cases: &[Case], launch: fn(&OpenCl, &Kernel, &mut U64Array) -> Vec<Observed>) {
    let count = cases.iter().map(|case| case.questions().len()).sum();
    let mut by_gcc = None;
    for cl in accelerators::each_opencl() {
        let builder = cl.program(kernel_source(cases)).option("-Werror");
        let program =
            cases.iter().fold(builder, |it, case| it.declare_description(case.description)).build().unwrap();
        let mut out = U64Array::create(&cl, count).unwrap();
        let observed = launch(&cl, &program.kernel("probe").unwrap(), &mut out);
        let answers: Vec<_> = out.to_vec().unwrap().into_iter().map(|answer| answer as usize).collect();
        let mut rest = &answers[..];
        for (case, observed) in cases.iter().zip(&observed) {
            case.verify(observed, rest.split_off(..case.questions().len()).unwrap());
        }
        let by_gcc = by_gcc.get_or_insert_with(|| ask_gcc(cases, &observed, count));
        assert_eq!(&answers, by_gcc, "{} against gcc", cl.name());
    }
}
