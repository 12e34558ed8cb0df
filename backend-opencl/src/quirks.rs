//! What some drivers are known to allow, beyond what OpenCL promises. Others get the strict rules.

use crate::Device;

const POCL: &str = "Portable Computing Language";

impl Device {
    /// Whether two queues may use different bytes of one buffer at once. These drivers keep a
    /// buffer in one place.
    pub(crate) fn allows_overlap(&self) -> bool {
        self.platform == "NVIDIA CUDA" || self.computes_in_place()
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
