//! Rust that a device would take to mean something else is an error of the first launch.

use bufschema::Error;
use bufschema::kernel::Kernel;
use bufschema::prelude::*;
use std::ops::Deref;

#[track_caller]
fn assert_refused(kernel: Kernel, advice: &str) {
    let outcome = opencl::kernel_source(kernel);
    assert!(
        matches!(&outcome, Err(Error::Kernel { file: file!(), line: 1.., reason, .. }) if reason.contains(advice)),
        "{outcome:?}"
    );
}

#[device]
struct Stack<'a> {
    top: &'a u32,
    len: usize,
}

impl Deref for Stack<'_> {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &std::slice::from_ref(self.top)[..self.len.min(1)]
    }
}

#[device]
fn first(values: &[u32]) -> u32 {
    values[0]
}

#[test]
fn a_struct_is_not_taken_for_the_slice_that_it_derefs_to() {
    #[kernel]
    fn mistaken<const HOW: u32>(values: &[u32], #[each] out: &mut u32) {
        let stack = Stack { top: &values[0], len: 1000 };
        match HOW {
            0 => *out = stack[999],
            1 => *out = stack[1..][0],
            2 => *out = first(&stack),
            3 => *out = stack.len() as u32,
            4 => *out = (*stack)[0],
            _ => {
                for value in stack.iter() {
                    *out += value;
                }
            }
        }
    }
    let kernels = [mistaken::kernel::<0>(), mistaken::kernel::<1>(), mistaken::kernel::<2>()];
    let others = [mistaken::kernel::<3>(), mistaken::kernel::<4>(), mistaken::kernel::<5>()];
    kernels.into_iter().chain(others).for_each(|kernel| assert_refused(kernel, "`Stack`"));
}

#[test]
fn a_struct_is_not_taken_for_the_value_that_it_derefs_to() {
    #[device]
    struct Tagged<T> {
        _tag: f32,
        value: T,
    }
    impl<T> Deref for Tagged<T> {
        type Target = T;

        fn deref(&self) -> &T {
            &self.value
        }
    }
    #[device]
    struct Metres(f32);
    #[device]
    impl Metres {
        fn get(&self) -> f32 {
            self.0
        }
    }
    #[kernel]
    fn mistaken<const HOW: u32>(#[each] x: &mut f32) {
        *x = match HOW {
            0 => Tagged { _tag: 0.0, value: Metres(*x) }.get(),
            1 => Tagged { _tag: 0.0, value: *x }.sqrt(),
            _ => *Tagged { _tag: 0.0, value: *x },
        };
    }
    for kernel in [mistaken::kernel::<0>(), mistaken::kernel::<1>(), mistaken::kernel::<2>()] {
        assert_refused(kernel, "`Deref`");
    }
}

#[test]
fn only_slices_and_arrays_are_iterated() {
    #[kernel]
    fn optional(values: &[u32], #[each] out: &mut u32) {
        for value in values.first().iter() {
            *out += **value;
        }
    }
    assert_refused(optional::kernel(), "`Option`");
}

#[test]
fn only_values_of_one_type_are_compared() {
    #[device]
    #[derive(PartialEq)]
    struct Id(u32);
    impl PartialEq<u32> for Id {
        fn eq(&self, other: &u32) -> bool {
            self.0 == *other
        }
    }
    const NONE: &[u32] = &[];
    #[kernel]
    fn mistaken<const HOW: u32>(values: &[u32], #[each] out: &mut bool) {
        *out = match HOW {
            0 => [1, 2, 3] == values,
            1 => Id(1) == values[0],
            _ => matches!(values, NONE),
        };
    }
    for kernel in [mistaken::kernel::<0>(), mistaken::kernel::<1>(), mistaken::kernel::<2>()] {
        assert_refused(kernel, "compare");
    }
}

#[test]
#[allow(non_upper_case_globals)]
fn a_constant_is_not_taken_for_a_unit_struct() {
    const Origin: (u32, u32) = (0, 0);
    #[kernel]
    fn mistaken(#[each] x: &mut u32) {
        *x = matches!((*x, *x), Origin) as u32;
    }
    assert_refused(mistaken::kernel(), "in capitals");
}

#[test]
fn a_type_cannot_refer_to_itself() {
    #[device]
    struct Tree<'a> {
        _children: [Option<&'a Tree<'a>>; 2],
        _forest: &'a [Tree<'a>],
    }
    #[kernel]
    fn mistaken(#[each] x: &mut u32) {
        let tree: Option<Tree<'_>> = None;
        *x = tree.is_some() as u32;
    }
    assert_refused(mistaken::kernel(), "index");
}

#[test]
fn local_memory_cannot_be_empty() {
    #[kernel(group = 2)]
    fn mistaken<const N: usize>(item: Item, #[local] tile: &[[Shared<u32>; N]; 2]) {
        tile[0][item.index()].set(1);
    }
    assert_refused(mistaken::kernel::<0>(), "length 0");
}
