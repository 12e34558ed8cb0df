//! Finding and choosing a device.

use crate::child;
use crate::messages::refused;
use bufschema::opencl::{Device, devices};
use bufschema::prelude::*;
use bufschema::{Error, default_accelerator};

#[test]
fn sixteen_threads_list_the_same_devices_in_a_fresh_process() {
    child::run(&[], || {
        let start = std::sync::Barrier::new(16);
        let list = || {
            start.wait();
            Vec::from_iter(devices().unwrap().iter().map(Device::to_string))
        };
        let lists =
            std::thread::scope(|scope| [(); 16].map(|()| scope.spawn(list)).map(|it| it.join().unwrap()));
        assert!(!lists[0].is_empty() && lists.iter().all(|list| *list == lists[0]));
    });
}

#[test]
fn a_device_is_found_by_part_of_its_name_in_any_case() {
    let all = devices().unwrap();
    assert!(all.is_sorted_by_key(|device| device.kind));
    for device in all {
        assert_eq!(
            Device::find(&format!(" {} ", device.name[1..].to_uppercase())).unwrap().name,
            device.name
        );
    }
}

#[test]
fn the_variable_chooses_the_device() {
    child::run(&[("BUFSCHEMA_DEVICE", "Host")], || {
        assert_eq!(default_accelerator().unwrap().name(), "Host");
        refused(OpenCl::new(), &["default_accelerator"]);
    });
    child::run(&[("BUFSCHEMA_DEVICE", "abacus")], || {
        let words = ["abacus", "BUFSCHEMA_DEVICE", &devices().unwrap()[0].name];
        refused(default_accelerator(), &words);
        refused(OpenCl::new(), &words);
    });
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_library_the_error_says_what_to_install() {
    if child::role().is_some() {
        refused(OpenCl::new(), &["no OpenCL library", "pocl-opencl-icd"]);
        return assert_eq!(default_accelerator().unwrap().name(), "Host");
    }
    // The loader stops at the first file of that name.
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("libOpenCL.so.1"), "").unwrap();
    let variables = [("LD_LIBRARY_PATH", folder.path().to_str().unwrap()), ("BUFSCHEMA_DEVICE", "")];
    child::start("bare", &variables).finish();
}

#[test]
fn one_byte_over_the_largest_buffer_is_refused_early() {
    let cl = OpenCl::new().unwrap();
    let limit = cl.largest_buffer();
    let error = refused(U8Array::create(&cl, limit - 512 + 1), &[&limit.to_string(), cl.name()]);
    assert!(matches!(error, Error::BufferTooLarge { bytes, .. } if (limit + 1..=limit + 8).contains(&bytes)));
    refused(F32Array::create(&cl, usize::MAX), &["overflows"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_link_that_only_an_sdk_installs_is_not_needed() {
    if child::role().is_some() {
        return assert!(!devices().unwrap().is_empty());
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("libOpenCL.so"), "").unwrap();
    let search =
        format!("{}:{}", folder.path().display(), std::env::var("LD_LIBRARY_PATH").unwrap_or_default());
    child::start("plain", &[("LD_LIBRARY_PATH", &search)]).finish();
}

#[test]
fn a_child_process_finds_the_same_devices() {
    let found = format!("{:?}", Vec::from_iter(devices().unwrap().iter().map(Device::to_string)));
    if let Some(printed) = child::run(&[], || println!("{found}")) {
        assert!(printed.contains(&found), "{printed}");
    }
}

#[test]
fn an_edited_device_opens_as_the_driver_describes_it() {
    let real = OpenCl::new().unwrap();
    let mut edited = real.device().clone();
    (edited.shares_memory, edited.largest_buffer) = (!edited.shares_memory, usize::MAX);
    let cl = OpenCl::builder().device(edited).build().unwrap();
    assert_eq!((cl.memory_path(), cl.largest_buffer()), (real.memory_path(), real.largest_buffer()));
}
