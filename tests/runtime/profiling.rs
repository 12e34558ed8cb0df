//! The record of commands, and the log of transfers.

use crate::accelerators::discrete;
use crate::child;
use crate::kernels::{Basic, basic};
use bufschema::opencl::MemoryPath;
use bufschema::prelude::*;
use bufschema::{Operation, Profile};

const LABEL: &str = "\"odd\" \\ name";

fn round_trip(cl: &OpenCl) {
    let mut x = U32Array::from_slice(cl, &[1; 65_536]).unwrap().with_label(LABEL);
    unsafe { basic(cl).add(65_536, &mut x, 1) }.unwrap();
    assert_eq!(x.read().unwrap().array[0], 2);
}

fn profiled() -> OpenCl {
    OpenCl::builder().memory_path(MemoryPath::Discrete).profiling(true).build().unwrap()
}

fn profile() -> Profile {
    let cl = profiled();
    round_trip(&cl);
    let profile = cl.profile_info().unwrap();
    assert!(cl.profile_info().unwrap().entries.is_empty());
    profile
}

#[test]
fn each_write_launch_and_read_is_listed_with_its_times() {
    let entries = profile().entries;
    let listed = Vec::from_iter(entries.iter().map(|it| (it.operation, it.label.as_str(), it.bytes)));
    let expected = [(Operation::Write, LABEL), (Operation::Launch, "add"), (Operation::Read, LABEL)];
    assert_eq!(listed, expected.map(|(operation, label)| (operation, label, 262_144)));
    for it in &entries {
        assert!([it.queued, it.submitted, it.start, it.end].is_sorted(), "{it:?}");
        assert!(it.gigabytes_per_second().unwrap() > 0.0);
    }
    assert!(entries.is_sorted_by(|earlier, later| earlier.end <= later.start), "{entries:?}");
}

#[test]
fn it_prints_as_a_table() {
    let table = profile().to_string();
    let lines: Vec<_> = table.lines().collect();
    assert_eq!(lines.len(), 5, "{table}");
    assert!(lines[0].starts_with("3 commands") && lines[1].ends_with("GB/s"), "{table}");
    assert_eq!(Vec::from_iter(lines[3].split_whitespace().take(3)), ["launch", "add", "262144"]);
}

#[test]
fn it_exports_complete_events_in_the_trace_format() {
    let (profile, mut json) = (profile(), Vec::new());
    profile.write_trace(&mut json).unwrap();
    let trace: serde_json::Value = serde_json::from_slice(&json).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    assert_eq!(events.len(), 3);
    for (event, entry) in events.iter().zip(&profile.entries) {
        assert!(
            event["ph"] == "X"
                && event["name"] == *entry.label
                && event["pid"].is_u64()
                && event["tid"].is_u64()
        );
        let nanoseconds = |key: &str| (event[key].as_f64().unwrap() * 1e3).round() as u128;
        assert_eq!(["ts", "dur"].map(nanoseconds), [entry.start.as_nanos(), entry.duration().as_nanos()]);
    }
}

#[test]
fn any_label_stays_text_in_a_trace() {
    let (mut profile, mut json) = (profile(), Vec::new());
    let label: String = ('\0'..='\u{ff}').chain(['\u{2028}', '🦀']).collect();
    profile.entries[0].label = label.as_str().into();
    profile.write_trace(&mut json).unwrap();
    let trace: serde_json::Value = serde_json::from_slice(&json).unwrap();
    assert_eq!(trace["traceEvents"][0]["name"], label);
}

#[test]
fn nothing_is_recorded_when_it_is_off() {
    let cl = discrete();
    round_trip(&cl);
    assert_eq!((cl.profile_info().unwrap().entries.len(), cl.transfers().launches), (0, 1));
}

#[test]
fn the_record_is_bounded() {
    let cl = profiled();
    let (kernels, mut x) = (basic(&cl), U32Array::from_slice(&cl, &[0]).unwrap());
    (0..70_000).for_each(|_| _ = unsafe { kernels.add(1, &mut x, 1) }.unwrap());
    let profile = cl.profile_info().unwrap();
    assert_eq!((profile.entries.len(), profile.dropped), (65_536, 70_001 - 65_536));
    assert!(profile.to_string().contains("4465 older ones were dropped"));
}

#[test]
fn the_variable_prints_it_once_however_the_program_ends() {
    for ending in ["drop", "exit"] {
        let printed = child::run(&[("BUFSCHEMA_PROFILE", "1"), ("ENDING", ending)], || {
            let cl = discrete();
            round_trip(&cl);
            if ending == "exit" {
                std::process::exit(0);
            }
        });
        if let Some(text) = printed {
            assert_eq!([text.matches("3 commands").count(), text.matches(LABEL).count()], [1, 2], "{text}");
        }
    }
}

#[test]
fn a_tracing_event_says_why_each_transfer_happened() {
    let printed = child::run(&[], || {
        tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).init();
        let cl = discrete();
        round_trip(&cl);
        U32Array::from_slice(&cl, &[1]).unwrap().put().unwrap();
    });
    let Some(text) = printed else { return };
    let events: Vec<_> = text.lines().filter(|line| line.contains("bufschema::transfer")).collect();
    let expected = [
        ["upload", "bytes=262144", "the device uses bytes that the host wrote"],
        ["download", "odd", "the host uses bytes that the device wrote"],
        ["upload", "bytes=4", "`put` was called"],
    ];
    assert_eq!(events.len(), 3, "{text}");
    assert!(
        events.iter().zip(expected).all(|(event, words)| words.iter().all(|word| event.contains(word))),
        "{text}"
    );
}

#[kernel]
fn clear(#[each] x: &mut u32) {
    *x = 0;
}

#[test]
fn the_host_records_its_launches_too() {
    let launched_on = |host: Host| {
        clear::launch(&host, 100, &mut U32Array::create(&host, 100).unwrap()).unwrap();
        host
    };
    let printed = child::run(&[("BUFSCHEMA_PROFILE", "1")], || drop(launched_on(Host::new())));
    let Some(text) = printed else { return };
    assert!(text.contains("profile of Host: 1 commands") && text.contains("clear"), "{text}");
    let entries = launched_on(Host::profiled()).profile_info().unwrap().entries;
    assert_eq!(Vec::from_iter(entries.iter().map(|it| (it.label.as_str(), it.bytes))), [("clear", 400)]);
    assert!(launched_on(Host::new()).profile_info().unwrap().entries.is_empty());
}
