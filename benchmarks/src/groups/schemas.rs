//! The owned form against `encase` with `ocl`, the cost of `bind`, and loops over views.

use crate::harness::{Amount, Row, Table, race};
use crate::peers;
use anyhow::{Result, ensure};
use bufschema::prelude::*;
use encase::internal::{CreateFrom, WriteInto};
use encase::{ShaderSize, ShaderType, StorageBuffer};
use std::hint::black_box;

/// Twenty bytes, with no padding. Both libraries take the one type.
#[derive(Schema, ShaderType, Clone, Copy, PartialEq)]
#[repr(C)]
struct Plain {
    x: f32,
    y: f32,
    z: f32,
    mass: f32,
    id: u32,
}

/// 48 bytes on the device, of which 20 are padding.
#[derive(Schema, Clone, Copy, PartialEq)]
#[repr(C)]
struct Padded {
    mass: f32,
    position: Float3,
    velocity: Float3,
}

/// The same on the device. On the host, `encase` needs no padding.
#[derive(ShaderType, Clone, Copy, PartialEq)]
struct PeerPadded {
    mass: f32,
    position: Vec3,
    velocity: Vec3,
}

#[derive(Clone, Copy, PartialEq)]
struct Vec3([f32; 3]);

encase::impl_vector!(3, Vec3, f32; using AsRef AsMut From);

impl AsRef<[f32; 3]> for Vec3 {
    fn as_ref(&self) -> &[f32; 3] {
        &self.0
    }
}

impl AsMut<[f32; 3]> for Vec3 {
    fn as_mut(&mut self) -> &mut [f32; 3] {
        &mut self.0
    }
}

impl From<[f32; 3]> for Vec3 {
    fn from(lanes: [f32; 3]) -> Self {
        Self(lanes)
    }
}

pub fn run(table: &mut Table) -> Result<()> {
    let cl = OpenCl::new()?;
    for (len, target) in [(4_000_000, Some(2.0)), (10_000, None)] {
        let plain = |i| Plain { x: i as f32, y: 1.0, z: 2.0, mass: 3.0, id: i as u32 };
        owned_form(table, &cl, "records of 20 bytes", len, target, (plain, plain))?;
        let ours = |i| Padded { mass: 1.0, position: Float3::splat(i as f32), velocity: Float3::splat(2.0) };
        let theirs = |i| PeerPadded { mass: 1.0, position: Vec3([i as f32; 3]), velocity: Vec3([2.0; 3]) };
        owned_form(table, &cl, "padded records of 48 bytes", len, target, (ours, theirs))?;
    }
    other_forms(table, &cl)?;
    bind(table, &cl)?;
    views(table, &cl)
}

/// Doubles the first `f32`, so that the device must have had the data and must give it back.
const TOUCH: &str = "kernel void touch(global void *records) { *(global float *)records *= 2; }";

/// From the user's `Vec` to the device, and back into a new one. The peer keeps its bytes and its
/// device buffer between calls, whereas `from_value` makes a new buffer each time.
fn owned_form<Ours: Element + PartialEq, Theirs: ShaderSize + WriteInto + CreateFrom + PartialEq>(
    table: &mut Table,
    cl: &OpenCl,
    what: &str,
    len: usize,
    target: Option<f64>,
    (ours, theirs): (impl Fn(usize) -> Ours, impl Fn(usize) -> Theirs),
) -> Result<()> {
    let (ours, theirs) = (
        Array { length: len as u64, array: (0..len).map(ours).collect() },
        Vec::from_iter((0..len).map(theirs)),
    );
    let size = size_of_val(&ours.array[..]);
    ensure!(theirs.size().get() == size as u64, "the layouts differ");
    let touch = cl.program(TOUCH).build()?.kernel("touch")?;
    let queue = peers::ocl::queue(cl.device())?;
    let (device, program) = (peers::ocl::buffer::<u8>(&queue, size)?, peers::ocl::program(&queue, TOUCH)?);
    let peer_touch = ocl::Kernel::builder()
        .program(&program)
        .name("touch")
        .queue(queue)
        .global_work_size(1)
        .arg(&device)
        .build()?;

    let up = || -> Result<_> {
        let mut buffer = Buffer::from_value(cl, &ours)?;
        unsafe { touch.launch(1, (&mut buffer,)) }?.wait()?;
        Ok(buffer)
    };
    let peer_up = |bytes: &mut Vec<u8>| -> Result<()> {
        StorageBuffer::new(&mut bytes[..]).write(&theirs)?;
        device.write(&*bytes).enq()?;
        unsafe { peer_touch.enq() }?;
        Ok(device.default_queue().map_or(Ok(()), ocl::Queue::finish)?)
    };
    let peer_down = |bytes: &mut Vec<u8>| -> Result<Vec<Theirs>> {
        device.read(&mut *bytes).enq()?;
        Ok(StorageBuffer::new(&bytes[..]).create()?)
    };

    let bytes = &mut vec![0; size];
    let (mut buffer, ()) = (up()?, peer_up(bytes)?);
    ensure!(
        buffer.to_value()?.array[1..] == ours.array[1..] && peer_down(bytes)?[1..] == theirs[1..],
        "wrong records"
    );
    ensure!(up()?.to_bytes()?[512..] == bytes[..], "the devices got different bytes");

    let upload = race([&mut || up().map(drop), &mut || peer_up(bytes)])?;
    let download = race([
        &mut || {
            unsafe { touch.launch(1, (&mut buffer,)) }?;
            Ok(black_box(buffer.to_value()).map(drop)?)
        },
        &mut || {
            unsafe { peer_touch.enq() }?;
            black_box(peer_down(bytes)).map(drop)
        },
    ])?;
    for (direction, [ours, theirs]) in [("from_value", upload), ("to_value", download)] {
        table.add(
            cl.name(),
            Row::new(format!("`{direction}`, {len} {what}"), ours).peer("encase + ocl", theirs, target),
        );
    }
    Ok(())
}

#[derive(Schema, Clone, Copy, PartialEq)]
#[repr(u8)]
enum Phase {
    Solid,
    Liquid,
}

/// As large as [`Plain`], but the host must check what a kernel leaves in it.
#[derive(Schema, Clone, Copy, PartialEq)]
#[repr(C)]
struct Checked {
    position: [f32; 4],
    alive: bool,
    phase: Phase,
}

#[derive(Schema, PartialEq)]
struct ByField {
    #[schema(soa)]
    records: Vec<Plain>,
}

/// What `encase` cannot hold, against plain records of the same size.
fn other_forms(table: &mut Table, cl: &OpenCl) -> Result<()> {
    const LEN: usize = 4_000_000;
    fn round_trip<S: Schema>(idle: &opencl::Kernel, cl: &OpenCl, value: &S) -> Result<S> {
        let mut buffer = Buffer::from_value(cl, value)?;
        unsafe { idle.launch(1, (&mut buffer,)) }?;
        Ok(buffer.to_value()?)
    }

    let idle = &cl.program("kernel void idle(global void *data) {}").build()?.kernel("idle")?;
    let record = |i| Plain { x: i as f32, y: 1.0, z: 2.0, mass: 3.0, id: i as u32 };
    let checked = |i| Checked {
        position: [i as f32; 4],
        alive: i % 3 == 0,
        phase: [Phase::Solid, Phase::Liquid][i % 2],
    };
    let plain = Array { length: LEN as u64, array: (0..LEN).map(record).collect() };
    let checked = Array { length: LEN as u64, array: (0..LEN).map(checked).collect() };
    let by_field = ByField { records: plain.array.clone() };
    ensure!(
        round_trip(idle, cl, &checked)? == checked && round_trip(idle, cl, &by_field)? == by_field,
        "wrong records"
    );
    let [plain, checked, by_field] = race([
        &mut || round_trip(idle, cl, &plain).map(drop),
        &mut || round_trip(idle, cl, &checked).map(drop),
        &mut || round_trip(idle, cl, &by_field).map(drop),
    ])?;
    for (what, time) in [("with a `bool` and an enum", checked), ("stored by field", by_field)] {
        let row = Row::new(format!("there and back, {LEN} records {what}"), time);
        table.add(cl.name(), row.limit("plain records", plain, None));
    }
    Ok(())
}

#[derive(Schema)]
struct Csr {
    rows: u32,
    nnz: u32,
    #[schema(len = rows + 1)]
    row_start: Vec<u32>,
    #[schema(len = nnz)]
    column: Vec<u32>,
    #[schema(len = nnz)]
    value: Vec<bf16>,
}

fn bind(table: &mut Table, cl: &OpenCl) -> Result<()> {
    let dims = CsrDims { rows: 3, nnz: 5 };
    ensure!(Csr::bind(dims)?.size() == 1548, "wrong size");
    // The harness counts whole nanoseconds.
    let [time] = race([&mut || {
        for _ in 0..100 {
            black_box(&Csr::bind(black_box(dims)));
        }
        Ok(())
    }])?;
    let row = Row::new("`Csr::bind`", Amount::Seconds(time.as_secs_f64() / 100.0));
    table.add(cl.name(), row.limit("budget", Amount::Seconds(100e-9), 1.0));
    Ok(())
}

fn step(value: u32) -> u32 {
    value.wrapping_mul(3).wrapping_add(1)
}

fn iterate(values: &mut [u32]) {
    for value in values {
        *value = step(*value);
    }
}

fn index_view(mut cells: bufschema::ShapedMut<'_, u32, 2>) {
    let [height, width] = cells.shape();
    for y in 0..height {
        for x in 0..width {
            cells[[y, x]] = step(cells[[y, x]]);
        }
    }
}

fn index_slice(cells: &mut [u32], [height, width]: [usize; 2]) {
    for y in 0..height {
        for x in 0..width {
            cells[y * width + x] = step(cells[y * width + x]);
        }
    }
}

/// Each call takes its view anew.
fn views(table: &mut Table, cl: &OpenCl) -> Result<()> {
    for shape @ [height, width] in [[300, 401], [3000, 4001]] {
        let mut plain = Vec::from_iter(0..(height * width) as u32);
        let mut buffer = Array2::from_slice(cl, shape, &plain)?;
        index_view(buffer.write()?.array);
        iterate(buffer.write()?.array.into_slice());
        index_slice(&mut plain, shape);
        iterate(&mut plain);
        ensure!(buffer.to_vec()? == plain, "the loops disagree");

        let iterated =
            race([&mut || Ok(buffer.write().map(|view| iterate(view.array.into_slice()))?), &mut || {
                iterate(black_box(&mut plain));
                Ok(())
            }])?;
        let indexed = race([&mut || Ok(buffer.write().map(|view| index_view(view.array))?), &mut || {
            index_slice(black_box(&mut plain), black_box(shape));
            Ok(())
        }])?;
        for (how, [ours, theirs]) in
            [("a loop over a view", iterated), ("`[[y, x]]` on a shaped view", indexed)]
        {
            let row = Row::new(format!("{how}, {height} × {width} `u32`"), ours);
            table.add(cl.name(), row.limit("a plain slice", theirs, 0.95));
        }
    }
    Ok(())
}
