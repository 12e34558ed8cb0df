//! Gets a compiled program with its signatures, from the cache or from the compiler.

use super::cache::{Cache, Entry};
use super::signature::Signature;
use super::{log, probe};
use crate::context::Context;
use crate::driver::{self, KernelHandle, ProgramHandle, Status, during};
use crate::queue::exit;
use bufschema_core::{Error, Result};
use opencl3::error_codes::{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS};
use opencl3::program as cl;
use std::ffi::CString;
use std::hash::{BuildHasher, RandomState};
use std::ptr::null_mut;

const READING: &str = "reading the signatures of a program's kernels";
const KEEP_SIGNATURES: &str = "-cl-kernel-arg-info";

/// Everything that a compiled program depends on, apart from the device.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) text: &'a str,
    pub(crate) options: &'a str,
    /// Whether the compiler reads no other file. Only then can it be cached.
    pub(crate) is_whole: bool,
    /// Type names that need no probe.
    pub(crate) known_types: &'a [&'a str],
}

impl<'a> Source<'a> {
    /// One of our own kernels, whose arguments need no check.
    pub(crate) fn own(text: &'a str, types: &'a [&'a str]) -> Self {
        Self { text, options: "", is_whole: true, known_types: types }
    }

    fn c_options(&self, extra: &str) -> Result<CString> {
        CString::new(format!("{extra} {}", self.options).trim())
            .map_err(|_| Error::Source { reason: format!("the options {:?} have a NUL byte", self.options) })
    }
}

pub(crate) struct Binary {
    program: ProgramHandle,
    pub(crate) signatures: Vec<Signature>,
    pub(crate) was_cached: bool,
}

impl Binary {
    pub(crate) fn obtain(context: &Context, source: &Source<'_>) -> Result<Self> {
        let marked = context.slot.as_ref().map(|slot| slot.mark(source.options));
        let source = &Source { options: marked.as_deref().unwrap_or(source.options), ..*source };
        let cache = context
            .cache
            .as_ref()
            .filter(|_| source.is_whole && context.device.allows_caching())
            .map(|cache| (cache, Cache::key(&context.device, source)));
        if let Some(Entry { signatures, binary }) = cache.and_then(|(cache, key)| cache.load(key)) {
            match load(context, &binary, &source.c_options("")?) {
                Ok(program) => return Ok(Self { program, signatures, was_cached: true }),
                Err(code) => tracing::debug!(code, "the driver refused a cached program"),
            }
        }
        let (program, mut signatures) = match compile(context, source, KEEP_SIGNATURES) {
            Err(Error::Build { log, .. }) if log.contains("ptxas") => compile_apart(context, source)?,
            outcome => {
                outcome.and_then(|program| signatures(&program).map(|signatures| (program, signatures)))?
            }
        };
        probe::resolve(context, source, &mut signatures)?;
        if let Some((cache, key)) = cache
            && let Ok(binaries) = cl::get_program_info(program.raw(), cl::CL_PROGRAM_BINARIES)
            && let Some(binary) = binaries.to_vec_vec_uchar().pop().filter(|binary| !binary.is_empty())
        {
            cache.store(key, &Entry { signatures: signatures.clone(), binary });
        }
        exit::go_first();
        Ok(Self { program, signatures, was_cached: false })
    }

    pub(crate) fn create_kernel(&self, name: &str) -> Result<KernelHandle> {
        create_kernel(&self.program, name)
    }
}

pub(super) fn create_kernel(program: &ProgramHandle, name: &str) -> Result<KernelHandle> {
    let raw = opencl3::kernel::create_kernel(program.raw(), &CString::new(name).unwrap_or_default());
    // SAFETY: the driver has just made it.
    raw.map(|raw| unsafe { KernelHandle::own(raw) })
        .map_err(|code| driver::error(format!("creating the kernel `{name}`"), code))
}

/// NVIDIA's compiler writes invalid assembly if it must keep the signature of a kernel that has no
/// parameters. So the signatures come from a second build, in which such kernels get one.
fn compile_apart(context: &Context, source: &Source<'_>) -> Result<(ProgramHandle, Vec<Signature>)> {
    let (program, mut bare) = (compile(context, source, "")?, Vec::new());
    for name in kernel_names(&program)? {
        if create_kernel(&program, &name)?.parameter_count().map_err(during(READING))? == 0 {
            bare.push(name);
        }
    }
    let macros = bare.iter().map(|name| format!("#define {name}(none) {name}(int bufschema_unused)\n"));
    let text = macros.collect::<String>() + "#line 1\n" + source.text;
    let mut signatures = signatures(&compile(context, &Source { text: &text, ..*source }, KEEP_SIGNATURES)?)?;
    signatures.iter_mut().filter(|it| bare.contains(&it.name)).for_each(|it| it.parameters.clear());
    Ok((program, signatures))
}

// The wrappers below take slices, but are only right for one source, one binary and one device.

pub(super) fn compile(context: &Context, source: &Source<'_>, option: &str) -> Result<ProgramHandle> {
    let (device, options) = (&context.device, source.c_options(option)?);
    // NVIDIA's own cache knows a program by its text, and misses changes to files that it looks for.
    let unique =
        (!source.is_whole).then(|| format!("{}\n\n// {}\n", source.text, RandomState::new().hash_one(())));
    // A length of 0 would mean that the text ends with a NUL.
    let text = unique.as_deref().unwrap_or(if source.text.is_empty() { "\n" } else { source.text });
    let raw = cl::create_program_with_source(context.handle.raw(), &[text])
        .map_err(during("creating a program"))?;
    // SAFETY: the driver has just made it.
    let program = unsafe { ProgramHandle::own(raw) };
    let Err(code) = cl::build_program(raw, &[device.raw()], &options, None, null_mut()) else {
        return Ok(program);
    };
    let log = cl::get_program_build_info(raw, device.raw(), cl::CL_PROGRAM_BUILD_LOG)
        .map(String::from)
        .unwrap_or_default();
    let log = match code {
        CL_INVALID_BUILD_OPTIONS => format!("the compiler refuses the options {:?}\n{log}", source.options),
        _ if code == CL_BUILD_PROGRAM_FAILURE || !log.trim().is_empty() => log,
        _ => return Err(driver::error("building a program", code)),
    };
    Err(Error::Build { device: device.name.clone(), log: log::relocate(log.trim(), text) })
}

fn load(context: &Context, binary: &[u8], options: &CString) -> Status<ProgramHandle> {
    let devices = [context.device.raw()];
    // SAFETY: this driver made the binary for this device, as the cache's key and checksum show.
    let program = unsafe {
        ProgramHandle::own(cl::create_program_with_binary(context.handle.raw(), &devices, &[binary])?)
    };
    cl::build_program(program.raw(), &devices, options, None, null_mut()).map(|()| program)
}

fn kernel_names(program: &ProgramHandle) -> Result<Vec<String>> {
    let info = |name| cl::get_program_info(program.raw(), name).map_err(during(READING));
    if info(cl::CL_PROGRAM_NUM_KERNELS)?.to_size() == 0 {
        return Ok(Vec::new());
    }
    let names = String::from(info(cl::CL_PROGRAM_KERNEL_NAMES)?);
    Ok(names.split(';').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect())
}

fn signatures(program: &ProgramHandle) -> Result<Vec<Signature>> {
    let query =
        |name: &String| Signature::query(name, &create_kernel(program, name)?).map_err(during(READING));
    kernel_names(program)?.iter().map(query).collect()
}
