//! Finds devices, and chooses one.

use crate::driver::{Status, loader};
use bufschema_core::reflect::Scalar;
use bufschema_core::{Error, Result};
use opencl3::device as cl;
use opencl3::error_codes::{DLOPEN_RUNTIME_LOAD_FAILED, error_text};
use opencl3::platform::Platform;
use opencl3::types::cl_device_id;
use std::cmp::Reverse;
use std::fmt;
use std::sync::LazyLock;

const NVIDIA: u32 = 0x10de;
const WHAT_TO_INSTALL: &str = "install your GPU's driver, or PoCL to run on the CPU \
    (Debian and Ubuntu: `apt install pocl-opencl-icd`; Fedora: `dnf install pocl`)";

/// What sort of processor a device is. The better sorts come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    /// A graphics processor.
    Gpu,
    /// Any other accelerator.
    Other,
    /// The host's own processor.
    Cpu,
}

/// An OpenCL device, from [`devices`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Device {
    /// Its name.
    pub name: String,
    /// The name of its platform.
    pub platform: String,
    /// The versions of its platform and its driver.
    pub driver: String,
    /// What sort of processor it is.
    pub kind: DeviceKind,
    /// Whether it works in the host's memory.
    pub shares_memory: bool,
    /// Its number of compute units.
    pub compute_units: usize,
    /// Its global memory, in bytes.
    pub memory: u64,
    /// Its largest buffer, in bytes.
    pub largest_buffer: usize,
    /// The local memory of one work-group, in bytes.
    pub local_memory: usize,
    /// The most items in one work-group.
    pub largest_group: usize,
    /// Whether it has `double`.
    pub has_f64: bool,
    /// Its extensions.
    pub extensions: Vec<String>,
    pub(crate) is_little_endian: bool,
    pub(crate) largest_group_axes: [usize; 3],
    pub(crate) largest_constant: usize,
    /// The largest global id, plus one.
    pub(crate) largest_id: usize,
    /// The largest global offset that gives right ids.
    pub(crate) largest_offset: usize,
    /// The largest offset at which a fill by the driver can end.
    pub(crate) largest_fill_end: usize,
    /// What the start of a sub-buffer is a multiple of, in bytes.
    pub(crate) sub_buffer_align: usize,
    raw: cl::Device,
}

/// Every usable device, the best first: GPUs with their own memory, other GPUs, then CPUs. A
/// platform that fails is left out.
///
/// # Errors
/// There is none. The message says what to install.
pub fn devices() -> Result<Vec<Device>> {
    // Some loaders and drivers crash if two threads start them at once.
    static FOUND: LazyLock<Result<Vec<Device>>> = LazyLock::new(discover);
    FOUND.clone()
}

fn discover() -> Result<Vec<Device>> {
    let none = |why: String| Error::NoDevice { reason: format!("{why}: {WHAT_TO_INSTALL}") };
    let platforms = loader::platforms().map_err(|error| match error.0 {
        DLOPEN_RUNTIME_LOAD_FAILED => none("no OpenCL library was found".into()),
        code => none(format!("no OpenCL driver was found ({})", error_text(code))),
    })?;
    let (mut found, mut skipped) = (Vec::new(), String::new());
    for platform in platforms {
        let name = platform.name().unwrap_or_else(|_| "a platform".into());
        let mut skip = |why: &str| {
            tracing::warn!(platform = name, why, "left out an OpenCL device");
            skipped += &format!(" ({name}: {why})");
        };
        let ids = platform.get_devices(cl::CL_DEVICE_TYPE_ALL).inspect_err(|error| skip(error_text(error.0)));
        for id in ids.unwrap_or_default() {
            match Device::query(&platform, cl::Device::new(id)) {
                Ok(Some(device)) => found.push(device),
                Ok(None) => skip("a device is unavailable, has no compiler, or is older than OpenCL 1.2"),
                Err(code) => skip(error_text(code)),
            }
        }
    }
    found.sort_by_key(|device| {
        (device.kind, device.shares_memory, Reverse((device.compute_units, device.memory)))
    });
    if found.is_empty() { Err(none(format!("no OpenCL device was found{skipped}"))) } else { Ok(found) }
}

impl Device {
    /// The environment variable that overrides the choice of device.
    pub const VARIABLE: &str = "BUFSCHEMA_DEVICE";

    /// The best device, or the one that `BUFSCHEMA_DEVICE` asks for.
    ///
    /// # Errors
    /// There is none, or none that matches.
    pub fn best() -> Result<Self> {
        let wanted = std::env::var_os(Self::VARIABLE).unwrap_or_default();
        Self::find(&wanted.to_string_lossy())
    }

    /// The best device that is a `gpu`, a `cpu`, or has `wanted` in its name or in its platform's,
    /// in any letter case.
    ///
    /// # Errors
    /// None matches. The message lists what there is.
    pub fn find(wanted: &str) -> Result<Self> {
        let (all, wanted) = (devices()?, wanted.trim().to_lowercase());
        let matches = |device: &&Self| match wanted.as_str() {
            "gpu" => device.kind == DeviceKind::Gpu,
            "cpu" => device.kind == DeviceKind::Cpu,
            "host" => false,
            part => [&device.name, &device.platform].iter().any(|name| name.to_lowercase().contains(part)),
        };
        all.iter().find(matches).cloned().ok_or_else(|| {
            let list: Vec<_> = all.iter().map(Self::to_string).collect();
            let reason = format!(
                "no OpenCL device matches `{wanted}`: set {} to `gpu`, `cpu` or part of a name \
                 (`host` only suits `default_accelerator`). There is: {}",
                Self::VARIABLE,
                list.join("; ")
            );
            Error::NoDevice { reason }
        })
    }

    /// Its `cl_device_id`.
    pub fn raw(&self) -> cl_device_id {
        self.raw.id()
    }

    /// Whether it lists this extension.
    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|extension| extension == name)
    }

    fn query(platform: &Platform, raw: cl::Device) -> Status<Option<Self>> {
        Self::try_query(platform, raw).map_err(|error| error.0)
    }

    fn try_query(platform: &Platform, raw: cl::Device) -> opencl3::Result<Option<Self>> {
        let version = raw.version()?;
        let is_old = ["OpenCL 1.0", "OpenCL 1.1"].iter().any(|old| version.starts_with(old));
        if is_old || !raw.available()? || !raw.compiler_available()? {
            return Ok(None);
        }
        let kind = match raw.dev_type()? {
            bits if bits & cl::CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
            bits if bits & cl::CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
            _ => DeviceKind::Other,
        };
        let size = |bytes: u64| usize::try_from(bytes).unwrap_or(usize::MAX);
        let is_nvidia = raw.vendor_id()? == NVIDIA;
        let axes = raw.max_work_item_sizes()?;
        Ok(Some(Self {
            name: raw.name()?.trim().into(),
            platform: platform.name()?,
            driver: format!("{}, driver {}", platform.version()?, raw.driver_version()?),
            kind,
            // The query is deprecated, so a driver may refuse it.
            shares_memory: raw.host_unified_memory().unwrap_or(kind == DeviceKind::Cpu),
            compute_units: raw.max_compute_units()?.max(1) as usize,
            memory: raw.global_mem_size()?,
            largest_buffer: size(raw.max_mem_alloc_size()?),
            local_memory: size(raw.local_mem_size()?),
            largest_group: raw.max_work_group_size()?.max(1),
            has_f64: raw.double_fp_config().is_ok_and(|config| config != 0),
            extensions: raw.extensions()?.split_whitespace().map(String::from).collect(),
            is_little_endian: raw.endian_little()?,
            largest_group_axes: std::array::from_fn(|axis| axes.get(axis).map_or(1, |&size| size.max(1))),
            largest_constant: size(raw.max_constant_buffer_size()?),
            largest_id: if raw.address_bits()? < 64 { u32::MAX as usize } else { usize::MAX },
            // NVIDIA's keeps it in a signed 32-bit register. This leaves room for one more group.
            largest_offset: if is_nvidia { (1 << 31) - 1024 } else { usize::MAX },
            // Beyond this, NVIDIA's fills too little without an error, or crashes.
            largest_fill_end: if is_nvidia { 1 << 30 } else { usize::MAX },
            sub_buffer_align: (raw.mem_base_addr_align()? as usize / 8).max(1),
            raw,
        }))
    }

    /// Whether it can hold every scalar.
    pub(crate) fn holds_everything(&self) -> bool {
        self.has_f64 && self.is_little_endian == cfg!(target_endian = "little")
    }

    /// Refuses a scalar, found at `place`, that this device would read wrongly.
    pub(crate) fn check_holds(&self, scalar: Scalar, place: &str) -> Result<()> {
        let reason = if scalar == Scalar::F64 && !self.has_f64 {
            format!("has no `double`, which `{place}` needs: use `f32`, or another device")
        } else if scalar.size() > 1 && self.is_little_endian != cfg!(target_endian = "little") {
            let order = if self.is_little_endian { "little" } else { "big" };
            format!(
                "is {order}-endian and the host is not, so it would misread `{place}`: use another device"
            )
        } else {
            return Ok(());
        };
        Err(Error::Unsupported { device: self.name.clone(), reason })
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            DeviceKind::Gpu => "GPU",
            DeviceKind::Other => "accelerator",
            DeviceKind::Cpu => "CPU",
        };
        write!(f, "{} ({kind}, {})", self.name, self.platform)
    }
}
