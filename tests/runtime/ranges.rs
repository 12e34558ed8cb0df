//! Only the bytes that are stale on the other side move.

use crate::accelerators::{discrete, each_accelerator, each_opencl, open};
use crate::kernels::{Basic, NONE, basic, counting, kernel, moved};
use bufschema::opencl::MemoryPath;
use bufschema::prelude::*;

#[derive(Schema)]
struct State {
    step: u32,
    count: u32,
    #[schema(len = count)]
    left: Vec<u32>,
    #[schema(len = count)]
    right: Vec<u32>,
}

/// A buffer that is valid on both sides.
fn settled(cl: &OpenCl, count: usize) -> Buffer<State> {
    let value = State { step: 0, count: count as u32, left: counting(count), right: counting(count) };
    let state = Buffer::from_value(cl, &value).unwrap();
    state.put().unwrap();
    state.read().unwrap();
    state
}

#[test]
fn a_hundred_passes_need_one_upload_and_one_download() {
    let cl = discrete();
    let kernels = basic(&cl);
    let all = moved(&cl, || {
        let mut x = U32Array::from_slice(&cl, &[1; 1000]).unwrap();
        (0..100).for_each(|_| _ = unsafe { kernels.add(1000, &mut x, 1) }.unwrap());
        assert_eq!(x.read().unwrap().array, [101; 1000]);
        assert_eq!(x.read().unwrap().array, [101; 1000]);
    });
    assert_eq!((all, cl.transfers().launches), ([(1, 4000), (1, 4000)], 100));
}

#[test]
fn shared_memory_moves_nothing() {
    let cl = open(MemoryPath::Shared);
    let mut x = U32Array::from_slice(&cl, &[1; 1000]).unwrap();
    unsafe { basic(&cl).add(1000, &mut x, 1) }.unwrap();
    assert_eq!(x.read().unwrap().array, [2; 1000]);
    assert_eq!((cl.transfers().uploads, cl.transfers().downloads), (0, 0));
}

#[test]
fn a_written_range_is_all_that_is_uploaded() {
    let cl = discrete();
    let (kernels, mut state) = (basic(&cl), settled(&cl, 1024));
    state.write_range(State::LEFT, 10..20).unwrap().fill(7);
    state.write_range(State::LEFT, 15..30).unwrap().fill(8);
    let mut out = U32Array::create(&cl, 1024).unwrap();
    assert_eq!(
        moved(&cl, || unsafe { kernels.copy(1024, state.parts().right, &mut out) }.unwrap()),
        [NONE; 2]
    );
    assert_eq!(
        moved(&cl, || unsafe { kernels.copy(1024, state.parts().left, &mut out) }.unwrap()),
        [(1, 80), NONE]
    );
    assert_eq!(out.read().unwrap().array, state.read().unwrap().left);
}

#[test]
fn a_scalar_moves_alone() {
    let cl = discrete();
    let source = "kernel void k(global const State *s, global uint *out) { *out = s->step; }";
    let step = cl.program(source).declare::<State>().build().unwrap().kernel("k").unwrap();
    let (mut state, mut out) = (settled(&cl, 1024), U32Array::create(&cl, 1).unwrap());
    *state.write_field(State::STEP).unwrap() = 42;
    assert_eq!(moved(&cl, || unsafe { step.launch(1, (&state, &mut out)) }.unwrap()), [(1, 4), NONE]);
    assert_eq!(out.read().unwrap().array, [42]);
}

#[test]
fn a_read_range_is_all_that_is_downloaded_and_only_once() {
    let cl = discrete();
    let mut state = settled(&cl, 1024);
    unsafe { basic(&cl).add(1024, state.parts_mut().left, 1) }.unwrap();
    let read = |range| moved(&cl, || state.read_range(State::LEFT, range).unwrap());
    assert_eq!(read(100..110), [NONE, (1, 40)]);
    assert_eq!(read(102..108), [NONE; 2]);
    assert_eq!(read(90..120), [NONE, (2, 80)]);
    assert_eq!(state.read().unwrap().left, &counting(1025)[1..]);
}

#[test]
fn a_kernel_makes_only_its_slice_stale() {
    let cl = discrete();
    let (kernels, mut state) = (basic(&cl), settled(&cl, 1024));
    for start in [256, 3] {
        unsafe { kernels.add(5, state.parts_mut().right.slice(start..start + 5).unwrap(), 1) }.unwrap();
        assert_eq!(moved(&cl, || state.read_field(State::LEFT).unwrap()), [NONE; 2]);
        assert_eq!(moved(&cl, || state.read().unwrap()), [NONE, (1, 20)]);
        let expected = [-1, 1, 2, 3, 4, 5, 5].map(|by| (start as i32 + by) as u32);
        assert_eq!(state.read().unwrap().right[start - 1..start + 6], expected);
    }
}

#[test]
fn a_mutable_buffer_that_a_kernel_only_reads_stays_valid() {
    let cl = discrete();
    let copy = basic(&cl).program().kernel("copy").unwrap();
    let (mut x, mut y) = (U32Array::from_slice(&cl, &[1; 8]).unwrap(), U32Array::create(&cl, 8).unwrap());
    unsafe { copy.launch(8, (&mut x, &mut y)) }.unwrap();
    assert_eq!(moved(&cl, || x.read().unwrap()), [NONE; 2]);
}

#[test]
fn many_small_changes_go_as_one_write() {
    let cl = discrete();
    let (mut state, mut expected) = (settled(&cl, 100_000), counting(100_000));
    for start in (0..1000).map(|n| n * 7919 % 1000 * 100) {
        state.write_range(State::LEFT, start..start + 16).unwrap().fill(1);
        expected[start..start + 16].fill(1);
    }
    let mut out = U32Array::create(&cl, 100_000).unwrap();
    let launch = || unsafe { basic(&cl).copy(100_000, state.parts().left, &mut out) }.unwrap();
    assert_eq!(moved(&cl, launch), [(1, 64_000), NONE]);
    assert_eq!(out.to_vec().unwrap(), expected);
}

#[test]
fn an_overwrite_downloads_nothing() {
    let cl = discrete();
    let (kernels, mut state) = (basic(&cl), settled(&cl, 1024));
    let overwrites: [fn(&mut Buffer<State>); 4] = [
        |state| state.overwrite_field(State::LEFT).unwrap().fill(5),
        |state| state.overwrite_range(State::LEFT, ..).unwrap().fill(5),
        |state| state.parts_mut().left.copy_from_slice(&[5; 1024]).unwrap(),
        |state| state.parts_mut().left.fill(5).unwrap(),
    ];
    for overwrite in overwrites {
        unsafe { kernels.add(1024, state.parts_mut().left, 1) }.unwrap();
        assert_eq!(moved(&cl, || overwrite(&mut state)), [NONE; 2]);
        assert_eq!(state.read().unwrap().left, [5; 1024]);
    }
}

#[test]
fn a_buffer_that_only_kernels_touch_has_no_host_memory() {
    let cl = discrete();
    let kernels = basic(&cl);
    let (mut middle, mut out) = (U32Array::create(&cl, 512).unwrap(), U32Array::create(&cl, 512).unwrap());
    let all = moved(&cl, || unsafe {
        kernels.add(512, &mut middle, 3).unwrap();
        kernels.copy(512, &middle, &mut out).unwrap();
    });
    assert_eq!((all, middle.has_host_memory(), out.has_host_memory()), ([NONE; 2], false, false));
    assert_eq!(out.read().unwrap().array, [3; 512]);
}

#[test]
fn a_new_buffer_reads_as_zeros_with_no_transfer() {
    let cl = discrete();
    let x = U32Array::create(&cl, 100).unwrap();
    assert_eq!(moved(&cl, || assert_eq!(x.read().unwrap().array, [0; 100])), [NONE; 2]);
    assert_eq!(moved(&cl, || x.put().unwrap()), [NONE; 2]);
}

#[test]
fn any_element_fills_any_slice() {
    for accelerator in each_accelerator() {
        let mut x = Buffer::<Array<[u8; 3]>>::create(&accelerator, 1001).unwrap();
        x.part_mut().slice(1..1000).unwrap().fill([1, 2, 3]).unwrap();
        assert_eq!(x.to_vec().unwrap(), [vec![[0; 3]], vec![[1, 2, 3]; 999], vec![[0; 3]]].concat());
    }
}

#[test]
fn a_copy_on_one_device_stays_there() {
    let cl = discrete();
    let mut x = U32Array::create(&cl, 100).unwrap();
    unsafe { basic(&cl).add(100, &mut x, 4) }.unwrap();
    let mut y = U32Array::create(&cl, 100).unwrap();
    assert_eq!(moved(&cl, || y.copy_from(&x).unwrap()), [NONE; 2]);
    assert_eq!((y.has_host_memory(), y.to_vec().unwrap()), (false, vec![4; 100]));
}

#[test]
fn a_copy_reaches_every_other_accelerator() {
    for cl in each_opencl() {
        for len in [10, 600_000] {
            let mut x = U32Array::from_slice(&cl, &counting(len)).unwrap();
            unsafe { basic(&cl).add(len, &mut x, 1) }.unwrap();
            for other in each_accelerator() {
                let back = x.copy_to(&other).unwrap().copy_to(&cl).unwrap();
                assert!(back.read().unwrap().array == &counting(len + 1)[1..]);
            }
        }
    }
}

#[test]
fn slices_may_overlap_within_a_launch_and_between_launches_in_flight() {
    const STEP: usize = 128;
    let source = "kernel void add(global uint *to, global const uint *a, global const uint *b, uint spins) {
        size_t i = get_global_id(0);
        for (volatile uint spin = 0; i == 0 && spin < spins; spin++) {}
        to[i] += a[i] + b[i];
    }";
    let rng = &mut fastrand::Rng::with_seed(1);
    for cl in each_opencl().iter().cycle().take(8) {
        let add = cl.program(source).build().unwrap().kernel("add").unwrap();
        let input: Vec<u32> = (0..64 * STEP as u32).collect();
        let (from, mut expected) = (U32Array::from_slice(cl, &input).unwrap(), vec![0; input.len()]);
        let mut to = U32Array::create(cl, input.len()).unwrap();
        for launch in 0..300 {
            let len = rng.usize(1..32 * STEP);
            let [t, a, b] = [(); 3].map(|()| STEP * rng.usize(..32)).map(|start| start..start + len);
            (0..len).for_each(|i| expected[t.start + i] += input[a.start + i] + input[b.start + i]);
            let (a, b) = (from.part().slice(a).unwrap(), from.part().slice(b).unwrap());
            let spins: u32 = if launch == 0 { 2_000_000 } else { 0 };
            unsafe { add.launch(len, (to.part_mut().slice(t).unwrap(), a, b, spins)) }.unwrap();
        }
        assert!(to.read().unwrap().array == expected);
        to.dispose().and(from.dispose()).unwrap();
    }
}

#[test]
fn reading_one_bool_checks_no_other() {
    let source = "kernel void k(global uchar *flags, global uint *last) { *last = flags[1]; flags[0] = flags[1] = 7; }";
    // Memory that is handed over by mapping can only be checked whole.
    for cl in each_opencl()
        .into_iter()
        .filter(|cl| cl.device().platform.contains("Portable") || cl.memory_path() == MemoryPath::Discrete)
    {
        let (mut flags, mut last) = (BoolArray::create(&cl, 2).unwrap(), U32Array::create(&cl, 1).unwrap());
        for _ in 0..2 {
            unsafe { kernel(&cl, source).launch(1, (&mut flags, &mut last)) }.unwrap();
            assert_eq!(u8::from(flags.read_range(Array::ARRAY, ..1).unwrap()[0]), 1);
        }
        assert_eq!(last.to_vec().unwrap(), [7]);
        assert_eq!(flags.to_bytes().unwrap()[512..514], [1, 1]);
    }
}
