//! Errors name the place, leave the output alone, and follow later changes.

use crate::accelerators::{discrete, each_accelerator, each_opencl};
use bufschema::prelude::*;
use bufschema_routines::sparse::*;
use bufschema_routines::{Error, Result};

fn matrix() -> Csr<f32> {
    Csr {
        rows: 3,
        columns: 4,
        nnz: 5,
        row_start: vec![0, 2, 2, 5],
        column: vec![0, 3, 0, 1, 2],
        value: vec![1.0; 5],
    }
}

fn flaw<T: std::fmt::Debug>(outcome: Result<T>) -> Flaw {
    match outcome {
        Err(Error::Sparse { flaw, .. }) => flaw,
        other => panic!("expected a flaw, got {other:?}"),
    }
}

fn row_sums(a: &Buffer<Csr<f32>>) -> Result<Vec<f32>> {
    let x = F32Array::from_slice(a.accelerator(), &vec![1.0; a.dims().columns])?;
    let mut y = F32Array::create(a.accelerator(), a.dims().rows)?;
    spmv(1.0, a, &x, 0.0, &mut y)?;
    Ok(y.to_vec()?)
}

#[test]
fn every_routine_names_the_flaw_of_a_matrix() {
    let with_offsets = |row_start: [u32; 4]| Csr { row_start: row_start.into(), ..matrix() };
    let cases = [
        (with_offsets([0, 3, 2, 5]), Flaw::OffsetsDecrease { row: 1, start: 3, end: 2 }),
        (
            with_offsets([0, u32::MAX, 6, 5]),
            Flaw::OffsetsDecrease { row: 1, start: u32::MAX as usize, end: 6 },
        ),
        (with_offsets([1, 2, 2, 5]), Flaw::WrongOffset { position: 0, found: 1, expected: 0 }),
        (with_offsets([0, 2, 2, 4]), Flaw::WrongOffset { position: 3, found: 4, expected: 5 }),
        (with_offsets([0, 2, 2, 900]), Flaw::WrongOffset { position: 3, found: 900, expected: 5 }),
        (
            Csr { column: vec![0, 3, 4, u32::MAX, 2], ..matrix() },
            Flaw::ColumnOutOfRange { row: 2, entry: 2, column: 4, columns: 4 },
        ),
    ];
    for accelerator in each_accelerator() {
        let dense =
            |height| Array2::from_slice(&accelerator, [height, 2], &vec![7.0_f32; 2 * height]).unwrap();
        for (matrix, expected) in &cases {
            let (mut a, b, mut c) = (Buffer::from_value(&accelerator, matrix).unwrap(), dense(4), dense(3));
            assert_eq!(flaw(row_sums(&a)), *expected);
            assert_eq!(flaw(PreparedCsr::new(&a)), *expected);
            assert_eq!(flaw(spmm(1.0, &a, &b, 0.0, &mut c)), *expected);
            assert_eq!(flaw(sddmm(1.0, &c, &b, 0.0, &mut a)), *expected);
            assert_eq!((a.to_value().unwrap(), c.to_vec().unwrap()), (matrix.clone(), vec![7.0; 6]));
        }
    }
}

#[test]
fn the_first_of_many_flaws_is_named() {
    const ROWS: u32 = 100_000;
    let column = (0..ROWS).map(|entry| entry.saturating_sub(54_320)).collect();
    let value = vec![1.0; ROWS as usize];
    let matrix = Csr { rows: ROWS, columns: 1, nnz: ROWS, row_start: (0..=ROWS).collect(), column, value };
    for accelerator in each_accelerator() {
        let a = Buffer::from_value(&accelerator, &matrix).unwrap().with_label("links");
        assert_eq!(
            row_sums(&a).unwrap_err().to_string(),
            "spmv: in `links`, entry 54321, in row 54321, has column 1, which must be below `columns`, 1"
        );
    }
}

#[test]
fn a_change_on_the_host_is_checked_and_used() {
    for accelerator in each_accelerator() {
        let mut a = Buffer::from_value(&accelerator, &matrix()).unwrap();
        assert_eq!(row_sums(&a).unwrap(), [2.0, 0.0, 3.0]);
        a.write_range(Csr::COLUMN, 4..).unwrap()[0] = 1 << 30;
        assert!(matches!(flaw(row_sums(&a)), Flaw::ColumnOutOfRange { entry: 4, .. }));
        a.write().unwrap().column[4] = 3;
        a.write_field(Csr::ROW_START).unwrap()[1] = 1;
        assert_eq!(row_sums(&a).unwrap(), [1.0, 1.0, 3.0]);
        a.resize(CsrDims { columns: 3, ..a.dims() }).unwrap();
        assert!(matches!(flaw(row_sums(&a)), Flaw::ColumnOutOfRange { entry: 1, .. }));
    }
}

#[test]
fn a_change_by_a_kernel_is_checked() {
    let source = "kernel void spoil(global Csr_f32 *a) { Csr_f32_row_start_mut(a)[1] = 1 << 30; }";
    for cl in each_opencl() {
        let spoil = cl.program(source).declare::<Csr<f32>>().build().unwrap().kernel("spoil").unwrap();
        let mut a = Buffer::from_value(&cl, &matrix()).unwrap();
        row_sums(&a).unwrap();
        // SAFETY: one item writes one offset.
        unsafe { spoil.launch(1, &mut a) }.unwrap();
        assert_eq!(flaw(row_sums(&a)), Flaw::OffsetsDecrease { row: 1, start: 1 << 30, end: 2 });
    }
}

#[test]
fn new_values_bring_no_new_check() {
    let cl = discrete();
    let mut a = Buffer::from_value(&cl, &matrix()).unwrap();
    row_sums(&a).unwrap();
    a.parts_mut().value.fill(2.0).unwrap();
    let before = cl.transfers().launches;
    assert_eq!(row_sums(&a).unwrap(), [4.0, 0.0, 6.0]);
    assert_eq!(cl.transfers().launches - before, 1);
}

#[test]
fn every_routine_names_the_flaw_of_a_vector() {
    let vector = SparseVector { size: 40, nnz: 5, index: vec![39, 33, 2, 39, 33], value: vec![1.0_f32; 5] };
    for accelerator in each_accelerator() {
        let mut x = Buffer::from_value(&accelerator, &vector).unwrap();
        let mut y = F32Array::create(&accelerator, 40).unwrap();
        let repeated = Flaw::RepeatedIndex { index: 33, entries: [1, 4] };
        assert_eq!(flaw(axpby(1.0, &x, 1.0, &mut y)), repeated);
        assert_eq!(flaw(scatter(&x, &mut y)), repeated);
        assert_eq!(spvv(&x, &y).unwrap(), 0.0);

        x.write().unwrap().index[2] = 40;
        let outside = Flaw::IndexOutOfRange { entry: 2, index: 40, size: 40 };
        assert_eq!(flaw(axpby(1.0, &x, 1.0, &mut y)), outside);
        assert_eq!(flaw(scatter(&x, &mut y)), outside);
        assert_eq!(flaw(spvv(&x, &y)), outside);
        assert_eq!(flaw(gather(&y, &mut x)), outside);
        assert_eq!(y.to_vec().unwrap(), [0.0; 40]);
    }
}

#[test]
fn shapes_must_match() {
    let host = Host::new();
    let mut a = Buffer::from_value(&host, &matrix()).unwrap();
    let mut x =
        SparseVector::<f32>::bind(SparseVectorDims { size: 5, nnz: 0 }).unwrap().allocate(&host).unwrap();
    let vector = |len| F32Array::create(&host, len).unwrap();
    let dense = |height, width| Array2::<f32>::create(&host, [height, width]).unwrap();
    let cases = [
        (spmv(1.0, &a, &vector(3), 0.0, &mut vector(3)), "spmv: the length of `x` is 3, but 4"),
        (spmv(1.0, &a, &vector(4), 0.0, &mut vector(4)), "spmv: the length of `y` is 4, but 3"),
        (
            PreparedCsr::new(&a).unwrap().spmv(1.0, &vector(4), 0.0, &mut vector(2)),
            "the length of `y` is 2, but 3",
        ),
        (spmm(1.0, &a, &dense(3, 2), 0.0, &mut dense(3, 2)), "spmm: the height of `b` is 3, but 4"),
        (spmm(1.0, &a, &dense(4, 2), 0.0, &mut dense(2, 2)), "spmm: the height of `c` is 2, but 3"),
        (spmm(1.0, &a, &dense(4, 2), 0.0, &mut dense(3, 1)), "spmm: the width of `c` is 1, but 2"),
        (sddmm(1.0, &dense(4, 2), &dense(4, 2), 0.0, &mut a), "sddmm: the height of `a` is 4, but 3"),
        (sddmm(1.0, &dense(3, 2), &dense(2, 4), 0.0, &mut a), "sddmm: the height of `b` is 2, but 4"),
        (sddmm(1.0, &dense(3, 2), &dense(4, 3), 0.0, &mut a), "sddmm: the width of `b` is 3, but 2"),
        (axpby(1.0, &x, 0.0, &mut vector(4)), "axpby: the length of `y` is 4, but 5"),
        (scatter(&x, &mut vector(6)), "scatter: the length of `y` is 6, but 5"),
        (spvv(&x, &vector(0)).map(drop), "spvv: the length of `y` is 0, but 5"),
        (gather(&vector(4), &mut x), "gather: the length of `y` is 4, but 5"),
    ];
    for (outcome, expected) in cases {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_size_past_the_limit_is_refused() {
    let wide = Buffer::from_value(&Host::new(), &Csr { columns: 1 << 31, ..matrix() }).unwrap();
    assert!(matches!(PreparedCsr::new(&wide), Err(Error::TooLarge { found: 0x8000_0000, .. })));
}

#[test]
fn a_vector_of_another_accelerator_is_refused() {
    for accelerator in each_accelerator() {
        let a = Buffer::from_value(&accelerator, &matrix()).unwrap();
        let (x, mut y) =
            (F32Array::create(&discrete(), 4).unwrap(), F32Array::create(&accelerator, 3).unwrap());
        let outcome = spmv(1.0, &a, &x, 0.0, &mut y);
        assert!(
            matches!(outcome, Err(Error::Accelerator(bufschema::Error::ForeignBuffer { .. }))),
            "{outcome:?}"
        );
    }
}
