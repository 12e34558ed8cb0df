//! What some drivers are known to allow, beyond what OpenCL promises. Others get the strict rules.

use crate::Device;

const NVIDIA: &str = "NVIDIA CUDA";
const POCL: &str = "Portable Computing Language";

impl Device {
    /// Whether two queues may use different bytes of one buffer at once. These drivers keep a
    /// buffer in one place.
    pub(crate) fn allows_overlap(&self) -> bool {
        self.platform == NVIDIA || self.computes_in_place()
    }

    /// Whether its compiler takes inline PTX.
    pub(crate) fn takes_ptx(&self) -> bool {
        self.platform == NVIDIA && self.has_extension("cl_nv_device_attribute_query")
    }

    /// Whether its float functions are undefined for extremes that the compiler knows. PoCL inlines
    /// code that casts them to integers.
    pub(crate) fn misfolds_floats(&self) -> bool {
        self.platform == POCL
    }

    /// Whether several programs can come from one binary. With its own cache off, PoCL deletes a
    /// program's folder when it is released, and aborts if another program still needs it.
    pub(crate) fn allows_caching(&self) -> bool {
        self.platform != POCL || std::env::var_os("POCL_KERNEL_CACHE").is_none_or(|value| value == "1")
    }

    /// Whether kernels work on the very bytes that `USE_HOST_PTR` names. Mapping then does nothing
    /// but wake the driver's threads, which takes longer than a small kernel.
    pub(crate) fn computes_in_place(&self) -> bool {
        let drivers = ["cpu-", "pthread-", "basic-"];
        self.platform == POCL
            && self.shares_memory
            && drivers.iter().any(|driver| self.name.starts_with(driver))
    }
}
