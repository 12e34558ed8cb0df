//! What a kernel takes, and the grids that it runs over.

use crate::accelerators::{discrete, each_accelerator};
use bufschema::kernel::Number;
use bufschema::prelude::*;

#[kernel]
fn saxpy(a: f32, #[each] x: &f32, #[each] y: &mut f32) {
    *y += a * *x;
}

#[test]
fn each_item_runs_once_and_a_longer_array_keeps_its_tail() {
    for accelerator in each_accelerator() {
        for count in [0, 1, 7, 1009, 4096, 300_003] {
            let x = F32Array::from_slice(&accelerator, &(0..=count).map(|i| i as f32).collect::<Vec<_>>())
                .unwrap();
            let mut y = F32Array::from_slice(&accelerator, &vec![1.0; count + 1]).unwrap();
            saxpy::launch(&accelerator, count, (2.0, &x, &mut y)).unwrap();
            let expected: Vec<_> = (0..count).map(|i| 1.0 + 2.0 * i as f32).chain([1.0]).collect();
            assert!(y.to_vec().unwrap() == expected, "{count} items on {accelerator:?}");
        }
    }
}

#[test]
fn parts_can_start_anywhere_in_one_buffer() {
    for accelerator in each_accelerator() {
        let mut all = F32Array::from_slice(&accelerator, &[9.0, 1.0, 2.0, 10.0, 20.0]).unwrap();
        let (front, back) = all.part_mut().split_at(3).unwrap();
        saxpy::launch(&accelerator, 2, (3.0, front.as_ref().slice(1..).unwrap(), back)).unwrap();
        assert_eq!(all.to_vec().unwrap(), [9.0, 1.0, 2.0, 13.0, 26.0]);
    }
}

#[test]
fn a_short_or_foreign_argument_is_refused() {
    for accelerator in each_accelerator() {
        let (x, mut y) =
            (F32Array::create(&accelerator, 4).unwrap(), F32Array::create(&accelerator, 3).unwrap());
        let error = saxpy::launch(&accelerator, 4, (1.0, &x, &mut y)).unwrap_err().to_string();
        assert!(error.contains("kernel `saxpy`: `y` has 3 elements, but 4 items need 1 each"), "{error}");
        let error = saxpy::launch(&Host::new(), 3, (1.0, &x, &mut y)).unwrap_err();
        assert!(matches!(error, bufschema::Error::ForeignBuffer { .. }), "{error}");
        assert!(saxpy::launch(&accelerator, [usize::MAX, 2], (1.0, &x, &mut y)).is_err());
        assert!(saxpy::launch(&accelerator, Grid::new(2).offset(1), (1.0, &x, &mut y)).is_err());
    }
}

#[test]
fn passes_move_nothing_until_the_result_is_read() {
    let cl = discrete();
    let (x, mut y) = (F32Array::from_slice(&cl, &[1.0; 64]).unwrap(), F32Array::create(&cl, 64).unwrap());
    (0..100).for_each(|_| _ = saxpy::launch(&cl, 64, (1.0, &x, &mut y)).unwrap());
    assert_eq!((cl.transfers().launches, cl.transfers().downloads), (100, 0));
    assert_eq!(y.to_vec().unwrap(), [100.0; 64]);
}

#[test]
fn items_of_several_axes_are_in_row_major_order() {
    #[kernel]
    fn place(item: Item, #[each] out: &mut [u64; 8]) {
        let all = [
            item.index(),
            item.x(),
            item.y(),
            item.z(),
            item.count(),
            item.width(),
            item.height(),
            item.depth(),
        ];
        for (to, from) in out.iter_mut().zip(all) {
            *to = from as u64;
        }
    }
    for accelerator in each_accelerator() {
        for (grid, [w, h, d]) in [
            (Grid::new(5), [5, 1, 1]),
            (Grid::new([37, 11]), [37, 11, 1]),
            (Grid::new([3, 5, 7]).group([2, 2, 2]), [3, 5, 7]),
        ] {
            let mut out = Buffer::<Array<[u64; 8]>>::create(&accelerator, (w * h * d) as usize).unwrap();
            place::launch(&accelerator, grid, &mut out).unwrap();
            let expected: Vec<_> =
                (0..w * h * d).map(|i| [i, i % w, i / w % h, i / w / h, w * h * d, w, h, d]).collect();
            assert_eq!(out.to_vec().unwrap(), expected);
        }
    }
}

#[test]
fn chunks_hand_each_item_a_row() {
    #[kernel]
    fn running_sums(
        width: u32,
        #[each(chunk = width)] row: &[i32],
        #[each(chunk = width + 1)] sums: &mut [i32],
    ) {
        for (index, value) in row.iter().enumerate() {
            sums[index + 1] = sums[index] + value;
        }
    }
    for accelerator in each_accelerator() {
        let rows = Array2::from_slice(&accelerator, [2, 3], &[1, 2, 3, 4, 5, 6]).unwrap();
        let mut sums = S32Array::create(&accelerator, 8).unwrap();
        running_sums::launch(&accelerator, 2, (3, &rows, &mut sums)).unwrap();
        running_sums::launch(&accelerator, 2, (0, &rows, &mut sums)).unwrap();
        assert_eq!(sums.to_vec().unwrap(), [0, 1, 3, 6, 0, 4, 9, 15]);
        assert!(running_sums::launch(&accelerator, 3, (3, &rows, &mut sums)).is_err());
    }
}

#[derive(Schema)]
pub struct Csr {
    rows: u32,
    nnz: u32,
    #[schema(len = rows + 1)]
    row_start: Vec<u32>,
    #[schema(len = nnz)]
    column: Vec<u32>,
    #[schema(len = nnz)]
    value: Vec<bf16>,
}

#[kernel]
pub fn spmv(item: Item, m: CsrRef, x: &[bf16], #[each] y: &mut f32) {
    let row = item.index();
    let mut sum = 0.0;
    for k in m.row_start[row]..m.row_start[row + 1] {
        let k = k as usize;
        sum += m.value[k].to_f32() * x[m.column[k] as usize].to_f32();
    }
    *y = sum;
}

#[test]
fn a_view_has_the_schemas_arrays() {
    let halves = |values: &[f32]| values.iter().map(|it| bf16::from_f32(*it)).collect::<Vec<_>>();
    let csr = Csr {
        rows: 3,
        nnz: 3,
        row_start: vec![0, 2, 2, 3],
        column: vec![0, 1, 1],
        value: halves(&[1.0, 2.0, 4.0]),
    };
    let empty = Csr { rows: 3, nnz: 0, row_start: vec![0; 4], column: Vec::new(), value: Vec::new() };
    for accelerator in each_accelerator() {
        for (csr, x, expected) in [(&csr, &[3.0, 0.5][..], [4.0, 0.0, 2.0]), (&empty, &[], [0.0; 3])] {
            let (m, x) = (
                Buffer::from_value(&accelerator, csr).unwrap(),
                BF16Array::from_slice(&accelerator, &halves(x)).unwrap(),
            );
            let mut y = F32Array::from_slice(&accelerator, &[9.0; 3]).unwrap();
            spmv::launch(&accelerator, 3, (&m, &x, &mut y)).unwrap();
            assert_eq!(y.to_vec().unwrap(), expected);
        }
    }
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
struct Particle {
    #[schema(rename = "m")]
    mass: f32,
    kernel: u8,
}

#[derive(Schema)]
struct Scene<T> {
    height: u16,
    width: u8,
    lamp: Particle,
    #[schema(shape = [height, width])]
    grid: Vec<T>,
    #[schema(soa)]
    particles: Vec<Particle>,
    #[schema(nested, rename = "inner")]
    extra: Array<i32>,
}

#[test]
fn a_view_has_fixed_shaped_column_and_nested_fields() {
    #[kernel]
    fn look<T: Number>(
        item: Item,
        scene: SceneRef<T>,
        one: &Particle,
        by_value: Particle,
        skip: usize,
        #[each] out: &mut [f32; 8],
    ) {
        let (y, SceneRef { grid, particles, .. }) = (item.index(), scene);
        *out = [
            f32::from(scene.height) * 10.0 + scene.width as f32,
            scene.lamp.mass + one.mass + by_value.mass,
            grid[[y, skip]].to_f32(),
            grid.row(y)[0].cast(),
            grid.get([y + 1, 0]).copied().unwrap_or(T::ZERO).to_f32(),
            particles.mass[y] * particles.kernel[y] as f32,
            scene.extra.array[y] as f32,
            (grid.len() + grid.shape()[1] + particles.mass.len()) as f32,
        ];
    }
    let particle = |mass, kernel| Particle { mass, kernel };
    let (particles, extra) =
        (vec![particle(2.0, 3), particle(4.0, 5)], Array { length: 2, array: vec![-7, -8] });
    let scene = Scene {
        height: 2,
        width: 3,
        lamp: particle(0.5, 0),
        grid: vec![1i16, 2, 3, 4, 5, 6],
        particles,
        extra,
    };
    for accelerator in each_accelerator() {
        let (scene, one) = (
            Buffer::from_value(&accelerator, &scene).unwrap(),
            Buffer::from_value(&accelerator, &particle(1.0, 0)).unwrap(),
        );
        let mut out = Buffer::<Array<[f32; 8]>>::create(&accelerator, 2).unwrap();
        look::launch(&accelerator, 2, (&scene, &one, particle(2.0, 0), 2, &mut out)).unwrap();
        let expected =
            [[23.0, 3.5, 3.0, 1.0, 4.0, 6.0, -7.0, 11.0], [23.0, 3.5, 6.0, 4.0, 0.0, 20.0, -8.0, 11.0]];
        assert_eq!(out.to_vec().unwrap(), expected);
    }
}

#[test]
fn a_large_launch_of_mixed_narrow_types_has_every_element() {
    #[kernel]
    fn blend(item: Item, #[each] mask: bool, #[each] from: &bf16, #[each] to: &mut f32) {
        if mask {
            *to = from.to_f32() + item.x() as f32;
        }
    }
    let count = (1 << 18) + 3;
    let (masks, values): (Vec<_>, Vec<_>) =
        (0..count).map(|i| (i % 3 != 1, bf16::from_f32((i % 100) as f32))).unzip();
    let expected: Vec<_> = (0..count).map(|i| if masks[i] { (i % 100 + i) as f32 } else { -1.0 }).collect();
    for accelerator in each_accelerator() {
        let (mask, from) = (
            BoolArray::from_slice(&accelerator, &masks).unwrap(),
            BF16Array::from_slice(&accelerator, &values).unwrap(),
        );
        let mut to = F32Array::from_slice(&accelerator, &vec![-1.0; count]).unwrap();
        blend::launch(&accelerator, count, (&mask, &from, &mut to)).unwrap();
        assert!(to.to_vec().unwrap() == expected, "on {accelerator:?}");
    }
}

#[test]
fn threads_share_a_kernel() {
    for accelerator in each_accelerator() {
        let x = F32Array::from_slice(&accelerator, &[1.0; 100]).unwrap();
        std::thread::scope(|scope| {
            for a in [1.0, 2.0, 3.0, 4.0] {
                let (accelerator, x) = (&accelerator, &x);
                scope.spawn(move || {
                    let mut y = F32Array::create(accelerator, 100).unwrap();
                    (0..200).for_each(|_| _ = saxpy::launch(accelerator, 100, (a, x, &mut y)).unwrap());
                    assert_eq!(y.to_vec().unwrap(), [200.0 * a; 100]);
                });
            }
        });
    }
}
