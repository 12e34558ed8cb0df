//! The signatures of kernels, as the driver reports them.

use crate::driver::{KernelHandle, Status};
use opencl3::kernel as cl;
use opencl3::types::{cl_uint, cl_ulong};

#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub(crate) name: String,
    pub(crate) parameters: Vec<Parameter>,
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    /// The type, or what it points to. A typedef has its own name here.
    pub(crate) type_name: String,
    pub(crate) passing: Passing,
    /// What the compiler says that the type is, if its name is new to us.
    pub(crate) probed: Option<Probed>,
}

/// How a parameter is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Passing {
    Value,
    Global,
    GlobalConst,
    Constant,
    Local,
    /// An image, a sampler or another of the driver's own objects.
    Handle,
}

#[derive(Clone, Debug)]
pub(crate) struct Probed {
    pub(crate) size: usize,
    /// The built-in type that it is a typedef of.
    pub(crate) builtin: Option<String>,
}

impl Passing {
    const ALL: [Self; 6] =
        [Self::Value, Self::Global, Self::GlobalConst, Self::Constant, Self::Local, Self::Handle];
}

/// A name as the source spells it. PoCL renames whatever shares a built-in function's name.
fn spelled(name: &str) -> &str {
    name.strip_prefix("_cl_").unwrap_or(name)
}

impl Signature {
    /// The kernel's name in the source. `name` is the driver's.
    pub(crate) fn source_name(&self) -> &str {
        spelled(&self.name)
    }

    pub(super) fn query(name: &str, kernel: &KernelHandle) -> Status<Self> {
        let count = kernel.parameter_count()?;
        let parameters = (0..count).map(|index| Parameter::query(kernel, index)).collect::<Status<_>>()?;
        Ok(Self { name: name.into(), parameters })
    }

    /// Gives its fields, for the cache. A binary is not promised to know its kernels' signatures.
    pub(super) fn store(&self, put: &mut dyn FnMut(&dyn std::fmt::Display)) {
        put(&self.name);
        put(&self.parameters.len());
        for Parameter { name, type_name, passing, probed } in &self.parameters {
            put(name);
            put(type_name);
            put(&(*passing as usize));
            put(&probed.as_ref().map_or(String::new(), |it| it.size.to_string()));
            put(&probed.as_ref().and_then(|it| it.builtin.as_deref()).unwrap_or_default());
        }
    }

    /// Takes the fields that [`store`](Self::store) gave.
    pub(super) fn load<'a>(take: &mut dyn FnMut() -> Option<&'a str>) -> Option<Self> {
        let mut signature = Self { name: take()?.into(), parameters: Vec::new() };
        for _ in 0..take()?.parse::<usize>().ok()? {
            let [name, type_name, passing, size, builtin] = [take()?, take()?, take()?, take()?, take()?];
            let passing = *Passing::ALL.get(passing.parse::<usize>().ok()?)?;
            let builtin = (!builtin.is_empty()).then(|| builtin.into());
            let probed =
                if size.is_empty() { None } else { Some(Probed { size: size.parse().ok()?, builtin }) };
            signature.parameters.push(Parameter {
                name: name.into(),
                type_name: type_name.into(),
                passing,
                probed,
            });
        }
        Some(signature)
    }
}

impl Parameter {
    fn query(kernel: &KernelHandle, index: cl_uint) -> Status<Self> {
        let info = |name| cl::get_kernel_arg_info(kernel.raw(), index, name);
        let full_name = String::from(info(cl::CL_KERNEL_ARG_TYPE_NAME)?);
        let pointee = full_name.trim().strip_suffix('*');
        let is_const = cl_ulong::from(info(cl::CL_KERNEL_ARG_TYPE_QUALIFIER)?)
            & cl_ulong::from(cl::CL_KERNEL_ARG_TYPE_CONST)
            != 0;
        let space = cl_uint::from(info(cl::CL_KERNEL_ARG_ADDRESS_QUALIFIER)?);
        // Either sign alone could be a driver's quirk: an access on a number, or no space on an image.
        let is_image = cl_uint::from(info(cl::CL_KERNEL_ARG_ACCESS_QUALIFIER)?)
            != cl::CL_KERNEL_ARG_ACCESS_NONE
            && (space == cl::CL_KERNEL_ARG_ADDRESS_GLOBAL || full_name.contains("image"));
        let passing = match space {
            _ if pointee.is_none() && (is_image || ["sampler_t", "queue_t"].contains(&full_name.trim())) => {
                Passing::Handle
            }
            cl::CL_KERNEL_ARG_ADDRESS_GLOBAL if is_const => Passing::GlobalConst,
            cl::CL_KERNEL_ARG_ADDRESS_GLOBAL => Passing::Global,
            cl::CL_KERNEL_ARG_ADDRESS_CONSTANT => Passing::Constant,
            cl::CL_KERNEL_ARG_ADDRESS_LOCAL => Passing::Local,
            _ => Passing::Value,
        };
        let type_name = pointee.unwrap_or(&full_name).trim().into();
        Ok(Self { name: info(cl::CL_KERNEL_ARG_NAME)?.into(), type_name, passing, probed: None })
    }
}

impl std::fmt::Display for Parameter {
    /// As the source spells it.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (before, star) = match self.passing {
            Passing::Value | Passing::Handle => ("", ""),
            Passing::Global => ("global ", "*"),
            Passing::GlobalConst => ("global const ", "*"),
            Passing::Constant => ("constant ", "*"),
            Passing::Local => ("local ", "*"),
        };
        write!(f, "{before}{} {star}{}", self.type_name, spelled(&self.name))
    }
}
