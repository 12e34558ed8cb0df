//! Saving and loading as safetensors.

#[path = "../support/accelerators.rs"]
mod accelerators;
mod foreign;
mod fuzz;
mod python;
mod refusals;
mod round_trip;
mod samples;
mod saving;
