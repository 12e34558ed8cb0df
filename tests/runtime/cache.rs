//! The program cache is never stale, and harmless whatever happens to it.

use crate::child;
use bufschema::opencl::ProgramBuilder;
use bufschema::prelude::*;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const SOURCE: &str = "typedef uint word; kernel void k(global word *out) { *out = VALUE; }";

fn cached_in(folder: &Path) -> OpenCl {
    OpenCl::builder().cache(Some(folder.into())).build().unwrap()
}

/// What the kernel writes, and whether it came from the cache. Its signature is checked either way.
fn run(builder: ProgramBuilder) -> (u32, bool) {
    let program = builder.build().unwrap();
    let (cl, kernel) = (program.accelerator(), program.kernel("k").unwrap());
    let mut out = U32Array::create(cl, 1).unwrap();
    assert!(unsafe { kernel.launch(1, &mut F32Array::create(cl, 1).unwrap()) }.is_err());
    unsafe { kernel.launch(1, &mut out) }.unwrap();
    (out.to_vec().unwrap()[0], program.was_cached())
}

fn seven(cl: &OpenCl) -> (u32, bool) {
    run(cl.program(SOURCE).define("VALUE", 7))
}

fn files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn any_change_builds_again() {
    #[derive(Schema, Clone, Copy)]
    #[repr(C)]
    #[schema(rename = "Cell")]
    struct Narrow(u16);
    #[derive(Schema, Clone, Copy)]
    #[repr(C)]
    #[schema(rename = "Cell")]
    struct Wide(u64);

    let folder = tempfile::tempdir().unwrap();
    let cl = cached_in(&folder.path().join("made/on/demand"));
    assert_eq!([seven(&cl), seven(&cl)], [(7, false), (7, true)]);
    assert_eq!(run(cl.program(SOURCE).define("VALUE", 8)), (8, false));
    for value in [1, 2] {
        assert_eq!(run(cl.program(SOURCE).option(format!("-DVALUE={value}"))), (value, false));
    }
    let size = || cl.program(SOURCE).define("VALUE", "sizeof(Cell)");
    assert_eq!([run(size().declare::<Narrow>()), run(size().declare::<Wide>())], [(2, false), (8, false)]);

    let source = format!("#include \"value.h\"\n{SOURCE}");
    for (value, was_cached) in [(1, false), (2, false), (1, true)] {
        fs::write(folder.path().join("value.h"), format!("#define VALUE {value}")).unwrap();
        assert_eq!(run(cl.program(&source).include_dir(folder.path())), (value, was_cached));
        // A file that only the driver finds could change unseen.
        assert_eq!(
            run(cl.program(&source).option(format!("-I {}", folder.path().display()))),
            (value, false)
        );
    }
}

#[test]
fn a_damaged_file_is_built_again_and_replaced() {
    const SOURCE: &str = "kernel void k(global uint *out) { *out = 7; }";
    let folder = tempfile::tempdir().unwrap();
    let (cl, mut random) = (cached_in(folder.path()), fastrand::Rng::with_seed(1));
    run(cl.program(SOURCE));
    let path = files(folder.path()).remove(0);
    seven(&cl);
    let another = files(folder.path()).into_iter().find(|other| *other != path).unwrap();
    for round in 0..30 {
        let mut bytes = fs::read(&path).unwrap();
        let at = random.usize(..if round % 2 == 0 { 80 } else { bytes.len() });
        match round {
            0 => bytes.clear(),
            1 => bytes = fs::read(&another).unwrap(),
            _ => match random.u8(..4) {
                0 => bytes.truncate(at),
                1 => bytes[at] ^= 1 << random.u8(..8),
                2 => bytes.insert(at, random.u8(..)),
                _ => bytes[at..].fill_with(|| random.u8(..)),
            },
        }
        fs::write(&path, bytes).unwrap();
        assert_eq!(
            [run(cl.program(SOURCE)), run(cl.program(SOURCE))],
            [(7, false), (7, true)],
            "round {round}"
        );
    }
}

#[test]
fn a_cache_that_cannot_be_written_only_costs_time() {
    let folder = tempfile::tempdir().unwrap();
    let cl = cached_in(folder.path());
    seven(&cl);
    // Unlike permissions, these stop the superuser too.
    let path = files(folder.path()).remove(0);
    let under_a_file = cached_in(&path.join("cache"));
    assert_eq!([seven(&under_a_file), seven(&under_a_file)], [(7, false); 2]);
    fs::remove_file(&path).and_then(|()| fs::create_dir(&path)).unwrap();
    assert_eq!(([seven(&cl), seven(&cl)], files(folder.path())), ([(7, false); 2], vec![path]));
}

#[test]
fn the_oldest_files_go_and_those_of_others_stay() {
    for (count, size, kept) in [(1100, 1, 1024), (5, 100 << 20, 3)] {
        let folder = tempfile::tempdir().unwrap();
        let names =
            (0..count).map(|index| format!("{index:032x}.bufschema")).chain(["notes.bufschema".into()]);
        for name in names {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_len(size).and_then(|()| file.set_modified(SystemTime::UNIX_EPOCH)).unwrap();
        }
        let cl = cached_in(folder.path());
        assert_eq!([seven(&cl), seven(&cl)], [(7, false), (7, true)]);
        assert_eq!(files(folder.path()).len(), kept + 1);
        assert!(folder.path().join("notes.bufschema").exists());
    }
}

#[test]
fn processes_share_a_cache() {
    if let Some(role) = child::role() {
        let cl = OpenCl::new().unwrap();
        return (0..3).for_each(|value| {
            let (found, was_cached) = run(cl.program(SOURCE).define("VALUE", value));
            assert!(found == value && (was_cached || role == "early"));
        });
    }
    let folder = tempfile::tempdir().unwrap();
    let start = |role| child::start(role, &[("BUFSCHEMA_CACHE", folder.path().to_str().unwrap())]);
    ["early"; 4].map(start).into_iter().for_each(|running| _ = running.finish());
    assert_eq!(files(folder.path()).len(), 3);
    start("late").finish();
}

#[test]
fn the_cache_can_be_turned_off() {
    child::run(&[("BUFSCHEMA_CACHE", "Off")], || {
        let cl = OpenCl::new().unwrap();
        assert_eq!([seven(&cl), seven(&cl)], [(7, false); 2]);
    });
}

#[test]
fn programs_of_one_source_end_apart_when_pocl_has_no_cache() {
    child::run(&[("POCL_KERNEL_CACHE", "0")], || {
        let folder = tempfile::tempdir().unwrap();
        let cl = cached_in(folder.path());
        let program = cl.program(SOURCE).define("VALUE", 7).build().unwrap();
        assert_eq!(seven(&cl), (7, !cl.device().platform.starts_with("Portable")));
        let mut out = U32Array::create(&cl, 1).unwrap();
        unsafe { program.kernel("k").unwrap().launch(1, &mut out) }.unwrap();
        assert_eq!(out.to_vec().unwrap(), [7]);
    });
}
