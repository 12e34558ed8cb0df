//! Lists the OpenCL devices that were found, and the one that programs will use.
//!
//! `cargo run --example devices`

use bufschema::opencl::{self, Device, DeviceKind};
use bufschema::prelude::*;
use std::process::ExitCode;

const GPU_DRIVERS: &str = "\
No GPU was found. If this machine has one, install its OpenCL driver:
  NVIDIA   the GPU's own driver (Debian: nvidia-opencl-icd)
  AMD      ROCm's (rocm-opencl-runtime), or Mesa's (mesa-opencl-icd, with RUSTICL_ENABLE=radeonsi)
  Intel    intel-opencl-icd
  Windows and macOS have it in the graphics driver.";

fn describe(device: &Device) -> String {
    let gib = |bytes: u64| bytes as f64 / f64::from(1 << 30);
    format!(
        "{device}\n  {}\n  {} compute units, groups of up to {}, {} f64\n  {:.1} GiB of memory{}, buffers of up to {:.1} GiB\n",
        device.driver,
        device.compute_units,
        device.largest_group,
        if device.has_f64 { "with" } else { "no" },
        gib(device.memory),
        if device.shares_memory { " shared with the host" } else { "" },
        gib(device.largest_buffer as u64),
    )
}

/// What there is, and what could be installed.
fn report(found: &bufschema::Result<Vec<Device>>) -> String {
    let mut paragraphs = match found {
        Ok(devices) => devices.iter().map(describe).collect(),
        Err(error) => vec![format!("{error}\n")],
    };
    if !found.iter().flatten().any(|device| device.kind == DeviceKind::Gpu) {
        paragraphs.push(format!("{GPU_DRIVERS}\n"));
    }
    paragraphs.join("\n")
}

fn main() -> ExitCode {
    println!("{}", report(&opencl::devices()));
    match bufschema::default_accelerator() {
        Ok(chosen) => {
            println!("Programs will use {}. {} changes that.", chosen.name(), Device::VARIABLE);
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

#[test]
fn every_device_is_listed() {
    let found = opencl::devices();
    let text = report(&found);
    assert!(found.unwrap().iter().all(|device| text.contains(&device.name)));
}

#[test]
fn with_no_device_it_says_what_to_install() {
    let text = report(&Err(bufschema::Error::NoDevice { reason: "no driver".into() }));
    assert!(text.starts_with("no driver") && text.contains("intel-opencl-icd"));
}
