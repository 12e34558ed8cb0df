//! Devices, programs, launches and transfers, on the real driver.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each launch stands beside its kernel's source")]

#[path = "../support/accelerators.rs"]
mod accelerators;
#[path = "../support/child.rs"]
mod child;
#[path = "../support/messages.rs"]
mod messages;

mod arguments;
mod cache;
mod control;
mod devices;
mod existing;
mod grids;
mod heap;
mod kernels;
mod lifetimes;
mod load;
mod pools;
mod profiling;
mod ranges;
mod recovery;
mod slices;
mod sources;
mod third_party;
mod threads;
mod typed;
