//! Chooses an accelerator among all backends.

use crate::opencl::{Device, DeviceKind, OpenCl};
use crate::{Accelerator, Host, Result};
use std::sync::Arc;

/// The best GPU, or [`Host`] if there is none.
///
/// `BUFSCHEMA_DEVICE` overrides that: `gpu`, `cpu` (OpenCL on the CPU), `host`, or part of a
/// device's name.
///
/// # Errors
/// `BUFSCHEMA_DEVICE` matches nothing, or the driver refused to open the device.
pub fn default_accelerator() -> Result<Arc<dyn Accelerator>> {
    let wanted = std::env::var_os(Device::VARIABLE).unwrap_or_default();
    let device = match wanted.to_string_lossy().trim() {
        "" => Device::best().ok().filter(|device| device.kind != DeviceKind::Cpu),
        name if name.eq_ignore_ascii_case("host") => None,
        name => Some(Device::find(name)?),
    };
    Ok(match device {
        Some(device) => Arc::new(OpenCl::builder().device(device).build()?),
        None => Arc::new(Host::new()),
    })
}
