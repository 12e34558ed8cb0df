//! Asks the compiler what the source's own typedefs are, since a name proves nothing.
//!
//! It builds the source again with one more kernel, which reports each type's size, and the
//! built-in type that it stands for. The answers are cached with the program.

use super::binary::{self, Source};
use super::scan;
use super::signature::{Passing, Probed, Signature};
use crate::c::builtin::Builtin;
use crate::c::is_identifier;
use crate::context::Context;
use crate::driver::{Status, call, during};
use crate::memory::Block;
use bufschema_core::reflect::Scalar;
use bufschema_core::{Error, Result};
use opencl3::types::CL_BLOCKING;
use std::collections::BTreeSet;
use std::fmt::Write;
use std::ptr::{null, null_mut};

const SAMPLER: &str = "sampler_t";

/// Fills in `probed`. A type that the compiler can't be asked about, such as an incomplete one,
/// stays unknown.
pub(super) fn resolve(context: &Context, source: &Source<'_>, signatures: &mut [Signature]) -> Result<()> {
    let is_known =
        |name: &str| name == "void" || source.known_types.contains(&name) || Builtin::parse(name).is_some();
    let parameters = signatures.iter().flat_map(|signature| &signature.parameters);
    let mut names: Vec<_> = parameters
        .filter(|it| it.passing != Passing::Handle && !is_known(&it.type_name))
        .map(|it| it.type_name.clone())
        .collect();
    names.sort();
    names.dedup();
    let answers = ask(context, source, &names)?;
    for parameter in signatures.iter_mut().flat_map(|signature| &mut signature.parameters) {
        parameter.probed =
            names.binary_search(&parameter.type_name).ok().and_then(|index| answers[index].clone());
        if parameter.probed.as_ref().is_some_and(|probed| probed.builtin.as_deref() == Some(SAMPLER)) {
            parameter.passing = Passing::Handle;
        }
    }
    Ok(())
}

/// Keeps the source's macros out of `code`, which runs although nobody vouches for the source.
/// Names that start with `__` are the compiler's, and may be its own macros.
fn undefine(code: &str) -> String {
    let words = scan::words(code).filter(|word| is_identifier(word) && !word.starts_with("__"));
    words.collect::<BTreeSet<_>>().iter().map(|word| format!("#undef {word}\n")).collect()
}

/// One answer for each name. If the question doesn't build, each half is asked alone.
fn ask(context: &Context, source: &Source<'_>, names: &[String]) -> Result<Vec<Option<Probed>>> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let device = &context.device;
    let exists = |it: &Builtin| it.scalar != Scalar::F16 && (it.scalar != Scalar::F64 || device.has_f64);
    let builtins: Vec<_> = Builtin::all().filter(exists).collect();
    let mut text = String::from("__kernel void bufschema_probe(__global ulong *bufschema_out) {\n");
    for name in names {
        let _ = write!(text, "*bufschema_out++ = sizeof({name});\n*bufschema_out++ =");
        for (index, builtin) in builtins.iter().enumerate() {
            let _ = write!(text, " __builtin_types_compatible_p({name}, {builtin}) ? {index} :");
        }
        let _ =
            writeln!(text, " __builtin_types_compatible_p({name}, {SAMPLER}) ? {} : 1000;", builtins.len());
    }
    let text = format!("{}\n\n{}{text}}}\n", source.text, undefine(&text));
    let program = match binary::compile(context, &Source { text: &text, ..*source }, "") {
        Err(Error::Build { .. }) if names.len() == 1 => return Ok(vec![None]),
        Err(Error::Build { .. }) => {
            let (front, back) = names.split_at(names.len() / 2);
            return Ok([ask(context, source, front)?, ask(context, source, back)?].concat());
        }
        outcome => outcome?,
    };
    let kernel = binary::create_kernel(&program, "bufschema_probe")?;
    let mut answers = vec![[0u64; 2]; names.len()];
    let size = size_of_val(&answers[..]);
    // SAFETY: these flags take no host memory.
    let out = unsafe { Block::new(context, 0, size, null_mut())? };
    let (queue, one, to) = (context.spare_queue.raw(), 1, answers.as_mut_ptr().cast());
    let run = || -> Status {
        // SAFETY: the kernel is ours alone, and `out` is alive.
        unsafe { kernel.set_handle(0, out.mem.raw())? };
        call!(clEnqueueNDRangeKernel(
            queue,
            kernel.raw(),
            1,
            null(),
            &raw const one,
            &raw const one,
            0,
            null(),
            null_mut()
        ))?;
        call!(clEnqueueReadBuffer(queue, out.mem.raw(), CL_BLOCKING, 0, size, to, 0, null(), null_mut()))
    };
    run().map_err(during("asking the compiler about the source's types"))?;
    let answer = |[size, index]: [u64; 2]| Probed {
        size: size as usize,
        builtin: builtins.iter().map(Builtin::to_string).chain([SAMPLER.into()]).nth(index as usize),
    };
    Ok(answers.into_iter().map(answer).map(Some).collect())
}
