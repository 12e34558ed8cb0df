//! Exactly the items asked for run, and the work-item functions tell the truth.

use crate::accelerators::each_opencl;
use crate::kernels::kernel;
use crate::messages::refused;
use bufschema::opencl::Kernel;
use bufschema::prelude::*;

/// Counts each item in a box, and those outside it in the last cell.
const VISIT: &str = "kernel void k(global uint *visits, uint width, uint height, uint depth) {
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    bool inside = x < width && y < height && z < depth;
    atomic_inc(visits + (inside ? (z * height + y) * width + x : width * height * depth));
}";

const REPORT: &str = "kernel void k(global ulong *out) {
    for (uint axis = 0; axis < 3; axis++)
        if (get_global_id(axis) != get_global_offset(axis) + get_global_size(axis) - 1) return;
    *out++ = get_work_dim();
    for (uint axis = 0; axis < 3; axis++) {
        *out++ = get_global_size(axis);
        *out++ = get_global_offset(axis);
        *out++ = get_local_size(axis) * get_num_groups(axis);
        *out++ = get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
    }
    *out = get_local_size(0);
}";

#[track_caller]
fn assert_each_runs_once(cl: &OpenCl, visit: &Kernel, grid: Grid) {
    let first = grid.first_item();
    let [width, height, depth] = std::array::from_fn(|axis| first[axis] + grid.items()[axis]);
    let mut visits = U32Array::create(cl, width * height * depth + 1).unwrap();
    unsafe { visit.launch(grid, (&mut visits, width as u32, height as u32, depth as u32)) }.unwrap();
    for (index, &count) in visits.read().unwrap().array.iter().enumerate() {
        let [x, y, z] = [index % width, index / width % height, index / width / height];
        let is_asked = x >= first[0] && y >= first[1] && (first[2]..depth).contains(&z);
        assert_eq!(count, u32::from(is_asked), "item {x}, {y}, {z} of {grid:?}");
    }
}

#[test]
fn each_item_runs_once() {
    for cl in each_opencl() {
        let visit = kernel(&cl, VISIT);
        let lines = [1, 7, 256, 1009, 100_003].map(Grid::new);
        let others = [
            Grid::new(1009).offset(13),
            Grid::new(24).group(12).offset(5),
            Grid::new([37, 101]),
            Grid::new([2, 70_001]),
            Grid::new([131, 13]).offset([3, 2]),
            Grid::new([67, 11, 13]).offset([1, 0, 2]),
            Grid::new([1, 1, 70_001]).group(1),
            Grid::new([4, 6, 2]).group([2, 3, 2]),
        ];
        lines.into_iter().chain(others).for_each(|grid| assert_each_runs_once(&cl, &visit, grid));
    }
}

#[test]
fn the_work_item_functions_describe_the_whole_grid() {
    let cl = OpenCl::new().unwrap();
    let report = kernel(&cl, REPORT);
    let mut out = U64Array::create(&cl, 14).unwrap();
    for grid in [Grid::new(1009), Grid::new([37, 5]).offset([3, 9]), Grid::new([12, 4, 3]).group([6, 2, 1])] {
        unsafe { report.launch(grid, &mut out) }.unwrap();
        let axes = grid.items().into_iter().zip(grid.first_item());
        let axes = axes.flat_map(|(items, first)| [items, first, items, items - 1]);
        let expected: Vec<_> = [grid.rank()].into_iter().chain(axes).map(|number| number as u64).collect();
        assert_eq!(out.read().unwrap().array[..13], expected, "{grid:?}");
    }
    assert_eq!(out.read().unwrap().array[13], 6);
}

#[test]
fn a_prime_count_is_cut_only_if_the_kernel_cannot_tell() {
    let cl = OpenCl::builder().profiling(true).build().unwrap();
    let mut x = U32Array::create(&cl, 100_003).unwrap();
    let mut commands = |prefix: &str, value: &str| {
        let source = format!("{prefix}\nkernel void k(global uint *x) {{ x[get_global_id(0)] = {value}; }}");
        unsafe { kernel(&cl, &source).launch(100_003, &mut x) }.unwrap();
        assert!(x.read().unwrap().array.iter().all(|&value| value == 100_003));
        cl.profile_info().unwrap().entries.iter().filter(|entry| entry.label == "k").count()
    };
    assert_eq!(commands("// not get_global_size, nor a barrier", "100003"), 2);
    assert_eq!(commands("", "get_global_size(0)"), 1);
    assert_eq!(commands("#define GET(what) get_##what", "GET(global_size)(0)"), 1);
    assert_eq!(commands("", "get_global_\\\nsize(0)"), 1);
}

#[test]
fn rounding_up_makes_whole_groups() {
    let cl = OpenCl::new().unwrap();
    let (report, mut out) = (kernel(&cl, REPORT), U64Array::create(&cl, 14).unwrap());
    unsafe { report.launch(Grid::new(1009).group(12).round_up(), &mut out) }.unwrap();
    assert_eq!(out.read().unwrap().array[1], 1020);
    unsafe { report.launch(Grid::new(100_003).round_up(), &mut out) }.unwrap();
    let &[_, items, .., group] = out.read().unwrap().array else { unreachable!() };
    assert!(group > 1 && items == 100_003u64.next_multiple_of(group), "{items} in groups of {group}");
}

#[test]
fn a_required_group_size_is_used() {
    let cl = OpenCl::new().unwrap();
    let report = kernel(&cl, &format!("__attribute__((reqd_work_group_size(8, 1, 1))) {REPORT}"));
    let mut out = U64Array::create(&cl, 14).unwrap();
    refused(unsafe { report.launch(Grid::new(64).group(16), &mut out) }, &["requires", "8", "16"]);
    refused(unsafe { report.launch(9, &mut out) }, &["9 items", "groups of 8"]);
    unsafe { report.launch(64, &mut out) }.unwrap();
    assert_eq!(out.read().unwrap().array[13], 8);
}

#[test]
fn a_grid_that_cannot_run_is_refused_with_its_numbers() {
    let cl = OpenCl::new().unwrap();
    let nothing = kernel(&cl, "kernel void k(void) {}");
    let (most, launch) = (cl.device().largest_group, |grid| unsafe { nothing.launch(grid, ()) });
    refused(launch(Grid::new(1024).group(12)), &["1024", "12", "round_up"]);
    refused(launch(Grid::new([8, 9]).group([4, 4])), &["8×9", "4×4"]);
    refused(launch(Grid::new(8).group(0)), &["groups of 0"]);
    refused(launch(Grid::new(2 * most).group(2 * most)), &[&(2 * most).to_string(), &most.to_string()]);
    refused(launch(Grid::new([usize::MAX, 2])), &["more than the device can number"]);
    refused(launch(Grid::new(2).offset(usize::MAX)), &["more than the device can number"]);
    refused(launch(Grid::new(usize::MAX).group(2).round_up()), &["more than the device can number"]);
    assert_eq!(cl.transfers().launches, 0);
}

#[test]
fn ids_beyond_32_bits_are_right_or_refused() {
    let cl = OpenCl::new().unwrap();
    let ids = kernel(
        &cl,
        "kernel void k(global ulong *x, ulong first) { x[(get_global_id(0) - first) % 8] = get_global_id(0); }",
    );
    let mut out = U64Array::create(&cl, 8).unwrap();
    for first in [(1 << 31) - 1032, (1 << 31) - 4, (1 << 32) - 4, 5 << 32] {
        let outcome = unsafe { ids.launch(Grid::new(8).offset(first as usize), (&mut out, first)) };
        if cl.name().contains("NVIDIA") && first > (1 << 31) - 1024 {
            refused(outcome, &["wrong ids", &first.to_string()]);
        } else {
            assert_eq!(outcome.and(out.to_vec()).unwrap(), Vec::<u64>::from_iter(first..first + 8));
        }
    }
}
