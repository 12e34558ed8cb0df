//! Builds each variant of a Rust kernel once for each accelerator.

use super::shape::{Shape, Traits, Variant};
use super::{print, stack};
use crate::context::Context;
use crate::driver::{KernelHandle, during};
use crate::program::binary::{Binary, Source};
use bufschema_core::backend::Launch;
use bufschema_core::backend::ir::Module;
use bufschema_core::reflect::Scalar;
use bufschema_core::{Error, Result};
use opencl3::device::{CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, Device};
use opencl3::kernel::{CL_KERNEL_LOCAL_MEM_SIZE, get_kernel_work_group_info};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

pub(super) struct Built {
    /// Locked from setting the arguments until the launch is queued.
    pub(super) handle: Mutex<KernelHandle>,
    variant: Variant,
    largest_group: usize,
}

struct Known {
    module: &'static Module,
    traits: Traits,
    builds: Vec<Arc<Built>>,
}

/// The kernels that an accelerator has run, by their numbers.
#[derive(Default)]
pub(crate) struct Builds(RwLock<Vec<Option<Known>>>);

impl Builds {
    pub(super) fn module(&self, number: usize) -> Option<&'static Module> {
        Some(self.0.read().unwrap_or_else(PoisonError::into_inner).get(number)?.as_ref()?.module)
    }

    /// The build that suits a launch, and the launch's shape.
    pub(super) fn get(&self, context: &Context, launch: &Launch<'_>) -> Result<(Arc<Built>, Shape)> {
        let (module, number, device) = (launch.module(), launch.kernel_number(), &context.device);
        let all = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let known = all.get(number).and_then(Option::as_ref);
        let traits = known.map_or_else(|| Traits::of(module), |known| known.traits);
        let shape = Shape::of(launch, traits, device);
        let found =
            known.and_then(|known| known.builds.iter().find(|it| it.variant == shape.variant)).cloned();
        drop(all);
        let built = match found {
            Some(built) => built,
            None => {
                let built = Arc::new(build(context, module, shape.variant)?);
                let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
                let len = all.len().max(number + 1);
                all.resize_with(len, || None);
                all[number]
                    .get_or_insert(Known { module, traits, builds: Vec::new() })
                    .builds
                    .push(built.clone());
                built
            }
        };
        let shape = if module.group.is_some() { shape } else { shape.within(built.largest_group, device) };
        Ok((built, shape))
    }
}

fn build(context: &Context, module: &Module, variant: Variant) -> Result<Built> {
    let (device, name) = (&context.device, module.name);
    let unsupported = |reason| Err(Error::Unsupported { device: device.name.clone(), reason });
    if let Some(group) = module.group
        && (group.iter().product::<usize>() > device.largest_group
            || group.iter().zip(device.largest_group_axes).any(|(size, most)| *size > most))
    {
        let (most, axes) = (device.largest_group, device.largest_group_axes);
        return unsupported(format!(
            "takes groups of {most} items within {axes:?}, but `{name}` has {group:?}: make them smaller"
        ));
    }
    let fitting = stack::largest_group(module, device)?;
    let source = print::source(module, variant);
    tracing::debug!(target: "bufschema::kernel", name, source = source.text, "building");
    device.check_holds(if source.has_f64 { Scalar::F64 } else { Scalar::U32 }, name)?;
    if source.has_long_atomics && !device.has_extension("cl_khr_int64_extended_atomics") {
        return unsupported(format!("has no 64-bit atomics, which `{name}` needs: use 32-bit cells"));
    }
    let can_round = Device::new(device.raw())
        .single_fp_config()
        .is_ok_and(|it| it & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0);
    // Finite-only math is left out: a NaN could then make a bounds check pass.
    let options = match (module.fast_math, can_round) {
        (true, _) => "-w -cl-unsafe-math-optimizations -cl-denorms-are-zero",
        (false, true) => "-w -cl-fp32-correctly-rounded-divide-sqrt",
        (false, false) => "-w",
    };
    let types: Vec<_> = source.types.iter().map(String::as_str).collect();
    let handle = Binary::obtain(context, &Source { options, ..Source::own(&source.text, &types) })?
        .create_kernel(&source.entry)?;
    let explain = during("reading a kernel's limits");
    let local = get_kernel_work_group_info(handle.raw(), device.raw(), CL_KERNEL_LOCAL_MEM_SIZE)
        .map_err(&explain)?
        .to_ulong();
    if local > device.local_memory as u64 {
        return unsupported(format!(
            "has {} bytes of `#[local]` memory, but `{name}` needs {local}",
            device.local_memory
        ));
    }
    Ok(Built {
        largest_group: handle.largest_group(device.raw()).map_err(&explain)?.min(fitting),
        handle: Mutex::new(handle),
        variant,
    })
}
