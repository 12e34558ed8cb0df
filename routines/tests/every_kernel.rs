//! One small call that reaches each kernel, with exact results. It is quick enough for a simulator
//! that checks every access, and shows what holds for all the routines alike.

#[path = "../../tests/support/accelerators.rs"]
mod accelerators;

use accelerators::{discrete, each_opencl};
use bufschema::prelude::*;
use bufschema_routines::sparse::*;
use bufschema_routines::*;
use std::sync::Arc;

type Routine = dyn Fn(&F32Array) -> Result<Vec<f32>>;

/// A routine on a vector of ones, and the sum of its result.
struct Call {
    name: &'static str,
    len: usize,
    sum: usize,
    run: Box<Routine>,
}

fn call(
    name: &'static str,
    [len, sum]: [usize; 2],
    run: impl Fn(&F32Array) -> Result<Vec<f32>> + 'static,
) -> Call {
    Call { name, len, sum, run: Box::new(run) }
}

/// The result of a routine that writes `len` elements.
fn output(x: &F32Array, len: usize, write: impl FnOnce(&mut F32Array) -> Result<()>) -> Result<Vec<f32>> {
    let mut y = F32Array::create(x.accelerator(), len)?;
    write(&mut y)?;
    Ok(y.to_vec()?)
}

fn narrowed(x: &F32Array) -> Result<BF16Array> {
    let mut narrow = BF16Array::create(x.accelerator(), x.len())?;
    convert(x, &mut narrow)?;
    Ok(narrow)
}

fn as_matrix(x: &F32Array, width: usize) -> Result<Buffer<Array2<f32>>> {
    let mut matrix = Array2::create(x.accelerator(), [x.len() / width, width])?;
    matrix.part_mut().copy_from(x)?;
    Ok(matrix)
}

fn dense_calls() -> Vec<Call> {
    let product = |name, [m, n, k]: [usize; 3]| {
        call(name, [m.max(n) * k, m * n * k], move |x| {
            let (a, b) = (MatrixRef::new(x, [m, k]), MatrixRef::new(x, [k, n]));
            output(x, m * n, |c| gemm(1.0, a, b, 0.0, MatrixMut::new(c, [m, n])))
        })
    };
    vec![
        call("convert", [2051; 2], |x| Ok(narrowed(x)?.to_f32()?)),
        call("dot", [8195; 2], |x| Ok(vec![dot(x, x)?])),
        call("reduce", [16_387; 2], |x| Ok(vec![reduce(Reduction::Sum, x)?])),
        call("scan", [16_387, 16_387 * 16_386 / 2], |x| output(x, x.len(), |y| exclusive_scan(x, y))),
        product("gemm, aligned", [68, 36, 20]),
        product("gemm, a long sum", [3, 5, 2001]),
    ]
}

fn vector_calls(cl: &OpenCl) -> Vec<Call> {
    const SIZE: u32 = 4201;
    let (len, nnz) = (SIZE as usize, SIZE.div_ceil(4) as usize);
    let vector = |index: Vec<u32>| {
        let vector = SparseVector { size: SIZE, nnz: nnz as u32, index, value: vec![1.0_f32; nnz] };
        Buffer::from_value(cl, &vector).unwrap()
    };
    let rising = || vector((0..SIZE).step_by(4).collect());
    let add = |name, v: Buffer<_>, beta: usize| {
        call(name, [len, nnz + beta * len], move |x| {
            output(x, len, |y| {
                y.copy_from(x).map_err(Error::from).and_then(|()| axpby(1.0, &v, beta as f32, y))
            })
        })
    };
    let [for_dot, for_moves] = [rising(), rising()];
    vec![
        add("axpy", rising(), 1),
        add("axpby", rising(), 2),
        add("axpby, unsorted", vector((0..SIZE).step_by(4).rev().collect()), 2),
        call("spvv", [len, nnz], move |x| Ok(vec![spvv(&for_dot, x)?])),
        call("gather and scatter", [len, nnz], move |x| {
            let mut v = for_moves.copy_to(x.accelerator())?;
            gather(x, &mut v)?;
            output(x, len, |y| scatter(&v, y))
        }),
    ]
}

/// A matrix of ones. `column` takes a row and an entry of it.
fn ones<T: Float>(
    cl: &OpenCl,
    columns: u32,
    lengths: &[u32],
    column: impl Fn(u32, u32) -> u32,
) -> Buffer<Csr<T>> {
    let (mut row_start, mut all) = (vec![0], Vec::new());
    for (row, &len) in (0..).zip(lengths) {
        all.extend((0..len).map(|entry| column(row, entry) % columns));
        row_start.push(all.len() as u32);
    }
    let (rows, nnz, value) = (lengths.len() as u32, all.len() as u32, vec![T::from_f32(1.0); all.len()]);
    Buffer::from_value(cl, &Csr { rows, columns, nnz, row_start, column: all, value }).unwrap()
}

fn matrix_calls(cl: &OpenCl) -> Vec<Call> {
    let units = cl.device().compute_units;
    let scattered = |row: u32, entry: u32| (row * 1009 + entry).wrapping_mul(2_654_435_761);
    let uneven = || ones::<f32>(cl, 50, &[3, 0, 701, 40, 1, 0, 9], scattered);
    let plain = |name, a: Buffer<Csr<f32>>| {
        let CsrDims { rows, columns, nnz } = a.dims();
        call(name, [columns, nnz], move |x| output(x, rows, |y| spmv(1.0, &a, x, 0.0, y)))
    };
    let prepared = |name, packing, a: Buffer<Csr<bf16>>| {
        let (CsrDims { rows, columns, nnz }, a) = (a.dims(), PreparedCsr::new(&a).unwrap());
        assert_eq!(a.packing(), packing);
        call(name, [columns, nnz], move |x| output(x, rows, |y| a.spmv(1.0, &narrowed(x)?, 0.0, y)))
    };
    let ([for_spmm, for_sddmm], nnz) = ([uneven(), uneven()], uneven().dims().nnz);
    let graph = [vec![300], vec![33; 500 * units]].concat();
    vec![
        plain("spmv, rows of like length", ones(cl, 50, &[11; 61], scattered)),
        plain("spmv, uneven rows", uneven()),
        plain("spmv, an enormous row", ones(cl, 50, &[1, 262_001], |_, entry| entry)),
        prepared("diagonals", Packing::Diagonals, ones(cl, 340, &[7; 333], |row, entry| row + entry)),
        prepared("near columns", Packing::NearColumns, ones(cl, 999, &[24; 95], scattered)),
        prepared("column blocks", Packing::ColumnBlocks, ones(cl, 500_003, &graph, scattered)),
        call("spmm", [50 * 8, nnz * 8], move |x| {
            let mut c = Array2::<f32>::create(x.accelerator(), [7, 8])?;
            spmm(1.0, &for_spmm, &as_matrix(x, 8)?, 0.0, &mut c)?;
            Ok(c.to_vec()?)
        }),
        call("sddmm", [50 * 8, nnz * 8], move |x| {
            let mut c = for_sddmm.copy_to(x.accelerator())?;
            sddmm(
                1.0,
                &Array2::from_slice(x.accelerator(), [7, 8], &[1.0; 56])?,
                &as_matrix(x, 8)?,
                0.0,
                &mut c,
            )?;
            Ok(c.to_value()?.value)
        }),
    ]
}

fn calls(cl: &OpenCl) -> impl Iterator<Item = Call> {
    dense_calls().into_iter().chain(vector_calls(cl)).chain(matrix_calls(cl))
}

fn assert_exact(cl: &OpenCl, Call { name, len, sum, run }: &Call) {
    let result = run(&F32Array::from_slice(cl, &vec![1.0; *len]).unwrap());
    let found = result.unwrap_or_else(|error| panic!("{name}: {error}")).into_iter().map(f64::from);
    assert_eq!(found.sum::<f64>(), *sum as f64, "{name}");
}

#[test]
fn each_is_exact_and_none_keeps_its_accelerator_alive() {
    struct Witness;
    let cl = discrete();
    let witness = Arc::downgrade(&cl.kept(|_| Ok(Witness)).unwrap());
    calls(&cl).for_each(|call| assert_exact(&cl, &call));
    drop(cl);
    assert_eq!(witness.strong_count(), 0);
}

#[kernel]
fn look_up(table: &[f32], index: usize, #[each] out: &mut f32) {
    *out = table[index];
}

/// A device queues a routine before it knows of the fault, so scratch memory has a part in it.
#[test]
fn a_fault_in_an_input_spoils_that_call_and_no_later_one() {
    for cl in each_opencl() {
        let table = F32Array::create(&cl, 1).unwrap();
        for call in calls(&cl) {
            let mut x = F32Array::create(&cl, call.len).unwrap();
            look_up::launch(&cl, 1, (&table, 1, &mut x)).unwrap();
            let error = (call.run)(&x).unwrap_err().to_string();
            assert!(error.contains("an index is out of range"), "{}: {error}", call.name);
            assert_exact(&cl, &call);
        }
    }
}
