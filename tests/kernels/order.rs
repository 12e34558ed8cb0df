//! When the place of `+=`, of a field or of an element is found.

use bufschema::prelude::*;

#[device]
fn next(count: &mut u32) -> u32 {
    *count += 1;
    *count
}

#[test]
fn a_place_from_a_call_is_updated_in_rusts_order() {
    #[device]
    fn pick<T>(values: &mut [T; 4], index: u32) -> &mut T {
        &mut values[index as usize % 4]
    }
    #[device]
    fn f(mut count: u32) -> [u32; 4] {
        let (mut vectors, mut numbers) = ([Uint2::splat(0); 4], [0; 4]);
        *pick(&mut vectors, next(&mut count)) += Uint2::splat(next(&mut count));
        *pick(&mut numbers, next(&mut count)) += 100 * next(&mut count);
        *pick(&mut numbers, 1) += *pick(&mut numbers, 0) + 1000;
        for (number, vector) in numbers.iter_mut().zip(vectors) {
            *number += vector.y;
        }
        numbers
    }
    agree!(f: u32 => [u32; 4], 0..4);
}

#[test]
fn an_element_of_a_sub_slice_is_updated_in_rusts_order() {
    #[device]
    fn f(mut count: u32) -> [Uint2; 4] {
        let (mut vectors, mut numbers) = ([Uint2::splat(0); 4], [0; 4]);
        vectors[1..][count as usize] += Uint2::splat(next(&mut count));
        numbers[1..][count as usize - 2] += next(&mut count);
        vectors[0] += Uint2::new(numbers[1], numbers[2]);
        vectors[0] += vectors[0].max(vectors[1]);
        vectors
    }
    agree!(f: u32 => [Uint2; 4], 0..3);
}

#[test]
fn an_update_returns_early_in_rusts_order() {
    #[device]
    fn add(to: Option<&mut Uint2>, count: &mut u32) -> Option<()> {
        *to? += Uint2::splat(next(count));
        Some(())
    }
    #[device]
    fn f(mut count: u32) -> u32 {
        add(None, &mut count);
        count
    }
    agree!(f: u32 => u32, 0..1);

    #[device]
    fn add_at(to: &mut [Uint2], index: usize, value: Option<Uint2>) -> Option<()> {
        to[index] += value?;
        Some(())
    }
    #[kernel]
    fn outside(index: usize) {
        add_at(&mut [Uint2::splat(0)], index, None);
    }
    for accelerator in crate::accelerators::each_accelerator() {
        let error = outside::launch(&accelerator, 1, 1).and_then(|it| it.wait()).unwrap_err();
        assert!(error.to_string().contains("an index is out of range"), "{error}");
    }
}

#[test]
#[rustfmt::skip]
fn a_place_stays_where_it_was_found() {
    #[device]
    fn updated(which: u32) -> [[Uint2; 1]; 2] {
        let (one, mut is_first) = (Uint2::splat(1), true);
        let (mut a, mut b) = ([one], [one]);
        match which {
            0 => *(if is_first { &mut a[0] } else { &mut b[0] }) += { is_first = false; one },
            1 => {
                let mut to = &mut a[0];
                *to += { to = &mut b[0]; one };
                *to += to.max(one * 5);
            }
            _ => {
                let mut to = &mut a;
                to[0] += { to = &mut b; one };
                to[0].x += 5;
            }
        }
        a[0].y += u32::from(is_first);
        [a, b]
    }
    agree!(updated: u32 => [[Uint2; 1]; 2], 0..3);

    #[device]
    fn read(index: u32) -> [u32; 5] {
        let (a, b, mut is_first, index) = ([1, 2], [3, 4], index == 0, index as usize);
        let (mut from, pairs) = (&a, [(a, 0), (b, 0)]);
        [
            (if is_first { &a } else { &b })[{ is_first = !is_first; index }],
            (if is_first { &pairs[0] } else { &pairs[1] }).0[{ is_first = !is_first; index }],
            from[{ from = &b; index }..][0] + 10 * from[0],
            from[{ from = &a; index }],
            match *(if is_first { &a } else { &b }) {
                _ if { is_first = !is_first; false } => 0,
                [first, _] => first + 10 * u32::from(is_first),
            },
        ]
    }
    agree!(read: u32 => [u32; 5], 0..2);
}
