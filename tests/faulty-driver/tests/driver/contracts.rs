//! The backend keeps to what OpenCL 1.2 promises, and copes with what other drivers answer.

use crate::behind_the_faulty_driver;
use crate::job::{Commands, Job, RustKernels, Sum, SumProgram};
use crate::messages::refused;
use bufschema::opencl::opencl3::device::*;
use bufschema::opencl::opencl3::kernel::{CL_KERNEL_ARG_ACCESS_QUALIFIER, CL_KERNEL_ARG_ACCESS_READ_WRITE};
use bufschema::opencl::{MemoryPath, devices};
use bufschema::prelude::*;
use bufschema::{Result, default_accelerator};
use faulty_driver::{Platform, Pose, driver};

fn answer(query: u32, bytes: impl Into<Vec<u8>>) -> (u32, Vec<u8>) {
    (query, bytes.into())
}

fn posing_as(pose: Pose, test: impl FnOnce()) {
    behind_the_faulty_driver(|| {
        driver().pose = pose;
        test();
        assert_eq!(driver().ledger.violations, [""; 0]);
        assert_eq!(driver().ledger.live(), [""; 0]);
    });
}

fn with_device(answers: impl Into<Vec<(u32, Vec<u8>)>>) -> Pose {
    Pose { device: answers.into(), ..Pose::default() }
}

fn run_the_job<J: Job>() {
    for path in [MemoryPath::Mapped, MemoryPath::Discrete] {
        let mut job = J::new(OpenCl::builder().memory_path(path).build().unwrap());
        job.run().into_iter().collect::<Result<()>>().unwrap();
        assert!(!job.audit());
    }
}

#[test]
fn the_job_breaks_no_rule() {
    posing_as(Pose::default(), run_the_job::<Commands>);
}

#[test]
fn rust_kernels_break_no_rule() {
    posing_as(Pose::default(), run_the_job::<RustKernels>);
}

#[test]
fn a_device_with_narrow_limits_runs_the_job() {
    let answers = [
        answer(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU.to_ne_bytes()),
        answer(CL_DEVICE_VERSION, b"OpenCL 1.2 \0"),
        answer(CL_DEVICE_ADDRESS_BITS, 32u32.to_ne_bytes()),
        answer(CL_DEVICE_HOST_UNIFIED_MEMORY, []),
        answer(CL_DEVICE_DOUBLE_FP_CONFIG, []),
    ];
    posing_as(Pose { sub_buffer_align: Some(4096), kernel_group: Some(1), ..with_device(answers) }, || {
        run_the_job::<Commands>();
        run_the_job::<RustKernels>();
        let cl = OpenCl::new().unwrap();
        let nothing = cl.program("kernel void k(local int *x) {}").build().unwrap().kernel("k").unwrap();
        let launch = |grid| unsafe { nothing.launch(grid, Local::<i32>::new(0)) };
        refused(launch(Grid::new(8).group(4)), &["groups of 4", "at most 1"]);
        refused(launch(Grid::new(1 << 32)), &["more than the device can number"]);
        launch(Grid::new(0)).and(launch(Grid::new(7))).unwrap();
    });
}

#[derive(Schema)]
struct Bare {
    #[schema(len = 2048)]
    values: Vec<u32>,
}

#[test]
fn a_part_at_the_very_start_is_not_passed_as_its_parent() {
    posing_as(Pose::default(), || {
        let cl = OpenCl::new().unwrap();
        let mut bare = Buffer::from_value(&cl, &Bare { values: vec![1; 2048] }).unwrap();
        assert_eq!(bare.bound().offset(Bare::VALUES), 0);
        let (front, back) = bare.parts_mut().values.split_at(1024).unwrap();
        unsafe { SumProgram::bind(&cl).unwrap().add(1024, &front, back) }.unwrap();
        assert_eq!(bare.read().unwrap().values[1023..1025], [1, 2]);
    });
}

#[test]
fn a_number_with_an_access_qualifier_is_no_image() {
    let parameter =
        vec![answer(CL_KERNEL_ARG_ACCESS_QUALIFIER, CL_KERNEL_ARG_ACCESS_READ_WRITE.to_ne_bytes())];
    posing_as(Pose { parameter, ..Pose::default() }, || {
        let cl = OpenCl::builder().cache(None).build().unwrap();
        let program = cl.program("kernel void k(global int *x, int value) { *x = value; }").build().unwrap();
        let mut x = S32Array::create(&cl, 1).unwrap();
        unsafe { program.kernel("k").unwrap().launch(1, (&mut x, 3)) }.unwrap();
        assert_eq!(x.to_vec().unwrap(), [3]);
    });
}

#[test]
fn another_driver_builds_again() {
    if crate::child::role().is_some() {
        let version = crate::child::role().unwrap();
        driver().pose = with_device([answer(CL_DRIVER_VERSION, format!("{version}\0"))]);
        return println!(
            "cached: {}",
            SumProgram::bind(&OpenCl::new().unwrap()).unwrap().program().was_cached()
        );
    }
    let (library, cache) = (faulty_driver::path(), tempfile::tempdir().unwrap());
    let variables = [("OPENCL_DYLIB_PATH", &*library), ("BUFSCHEMA_CACHE", cache.path())];
    let variables = variables.map(|(name, path)| (name, path.to_str().unwrap()));
    let was_cached = |version| crate::child::start(version, &variables).finish().contains("cached: true");
    assert_eq!(["1.0", "1.0", "1.1"].map(was_cached), [false, true, false]);
}

#[test]
fn a_gpu_comes_first_and_a_broken_platform_hides_nothing() {
    let platforms = Some(vec![Platform::Broken, Platform::Real, Platform::Other]);
    let other_device = vec![answer(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU.to_ne_bytes())];
    let cpu = with_device([answer(CL_DEVICE_TYPE, CL_DEVICE_TYPE_CPU.to_ne_bytes())]);
    posing_as(Pose { platforms, other_device, ..cpu }, || {
        let found = devices().unwrap();
        assert!(found.len() >= 2 && found[0].platform == "Other");
        OpenCl::builder().device(found[1].clone()).build().unwrap();
    });
}

#[test]
fn with_no_driver_the_error_says_what_to_install() {
    posing_as(Pose { platforms: Some(Vec::new()), ..Pose::default() }, || {
        refused(OpenCl::new(), &["no OpenCL driver", "pocl-opencl-icd"]);
        if std::env::var_os("BUFSCHEMA_DEVICE").is_none() {
            assert_eq!(default_accelerator().unwrap().name(), "Host");
        }
    });
}

#[test]
fn each_device_that_is_left_out_is_explained() {
    let old = with_device([answer(CL_DEVICE_VERSION, b"OpenCL 1.1 Mesa\0")]);
    posing_as(Pose { platforms: Some(vec![Platform::Broken, Platform::Real]), ..old }, || {
        refused(OpenCl::new(), &["CL_OUT_OF_HOST_MEMORY", "older than OpenCL 1.2", "pocl-opencl-icd"]);
    });
}

#[test]
fn a_device_without_double_refuses_only_that() {
    posing_as(with_device([answer(CL_DEVICE_DOUBLE_FP_CONFIG, [0; 8])]), || {
        let cl = OpenCl::new().unwrap();
        refused(F64Array::create(&cl, 1), &["`double`", "array"]);
        refused(cl.program("").declare::<Array<f64>>().build(), &["`double`"]);
        assert_eq!(F32Array::from_slice(&cl, &[1.0]).unwrap().to_vec().unwrap(), [1.0]);
    });
}

#[test]
fn a_device_of_the_other_byte_order_is_refused() {
    let is_little = u32::from(cfg!(target_endian = "big"));
    posing_as(with_device([answer(CL_DEVICE_ENDIAN_LITTLE, is_little.to_ne_bytes())]), || {
        refused(U32Array::create(&OpenCl::new().unwrap(), 1), &["-endian", "another device"]);
    });
}
