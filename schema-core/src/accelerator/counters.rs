//! Counts of transfers and launches, which are always on.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What an accelerator has moved and run. Subtract two to get what happened between them.
        ///
        /// A transfer counts once, however it was cut up or packed. Where the host and the device
        /// share memory, there are none.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Transfers {
            $($(#[$doc])* pub $name: u64,)*
        }

        impl std::ops::Sub for Transfers {
            type Output = Self;

            fn sub(self, earlier: Self) -> Self {
                Self { $($name: self.$name.saturating_sub(earlier.$name),)* }
            }
        }

        /// The live counts of one accelerator.
        #[derive(Debug, Default)]
        pub struct Counters {
            $($name: AtomicU64,)*
        }

        impl Counters {
            pub(super) fn snapshot(&self) -> Transfers {
                Transfers { $($name: self.$name.load(Relaxed),)* }
            }
        }
    };
}

counters! {
    /// Transfers to the device.
    uploads,
    /// Bytes in those transfers.
    uploaded_bytes,
    /// Transfers to the host.
    downloads,
    /// Bytes in those transfers.
    downloaded_bytes,
    /// Launches of kernels.
    launches,
}

impl Counters {
    /// Counts a launch. The core counts transfers itself.
    pub fn launched(&self) {
        self.launches.fetch_add(1, Relaxed);
    }

    pub(crate) fn uploaded(&self, buffer: &str, bytes: usize, why: &str) {
        tracing::debug!(target: "bufschema::transfer", buffer, bytes, why, "upload");
        self.uploads.fetch_add(1, Relaxed);
        self.uploaded_bytes.fetch_add(bytes as u64, Relaxed);
    }

    pub(crate) fn downloaded(&self, buffer: &str, bytes: usize, why: &str) {
        tracing::debug!(target: "bufschema::transfer", buffer, bytes, why, "download");
        self.downloads.fetch_add(1, Relaxed);
        self.downloaded_bytes.fetch_add(bytes as u64, Relaxed);
    }
}
