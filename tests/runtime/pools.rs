//! The memory of dropped buffers is reused, up to a cap.

use crate::accelerators::each_opencl;
use crate::kernels::{Basic, basic};
use bufschema::opencl::MemoryPath;
use bufschema::prelude::*;

const MIB: usize = 1 << 20;

fn used(cl: &OpenCl, len: usize) -> U32Array {
    let mut x = U32Array::create(cl, len).unwrap();
    x.write().unwrap().array.fill(u32::MAX);
    x.put().unwrap();
    x
}

#[test]
fn reused_memory_shows_nothing_of_its_last_buffer() {
    for cl in each_opencl() {
        let kernels = basic(&cl);
        for len in [5, 100_000] {
            drop([used(&cl, len), used(&cl, len)]);
            let pooled = cl.pooled_bytes();
            let (on_host, mut on_device) =
                (U32Array::create(&cl, len).unwrap(), U32Array::create(&cl, len).unwrap());
            unsafe { kernels.add(len, &mut on_device, 1) }.unwrap();
            assert_eq!(
                (on_host.to_vec().unwrap(), on_device.to_vec().unwrap()),
                (vec![0; len], vec![1; len])
            );
            assert!(cl.pooled_bytes() <= pooled - 8 * len);
        }
    }
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
struct Reading {
    kind: u8,
    value: u32,
    sensor: u16,
}

#[derive(Schema)]
struct Log {
    #[schema(soa)]
    readings: Vec<Reading>,
}

#[derive(Schema)]
struct Station {
    id: u8,
    #[schema(nested)]
    log: Log,
}

#[test]
fn the_gaps_between_overwritten_columns_show_nothing_of_the_last_buffer() {
    let source = "kernel void k(global const Station *from, global uchar *to) {
        to[get_global_id(0)] = ((global const uchar *)from)[get_global_id(0)];
    }";
    for cl in each_opencl() {
        let dump = cl.program(source).declare::<Station>().build().unwrap().kernel("k").unwrap();
        for len in [0, 3, 200_001] {
            let log = Log { readings: vec![Reading { kind: 1, value: 2, sensor: 3 }; len] };
            let value = Station { id: 4, log };
            let expected = Buffer::from_value(&Host::new(), &value).unwrap();
            let size = expected.bound().size();
            drop(used(&cl, size / 4));
            let mut station = expected.bound().allocate(&cl).unwrap();
            station.set_value(&value).unwrap();
            let mut bytes = U8Array::create(&cl, size).unwrap();
            unsafe { dump.launch(size, (&station, &mut bytes)) }.unwrap();
            assert!(bytes.to_vec().unwrap() == expected.to_bytes().unwrap(), "with {len} records");
        }
    }
}

#[test]
fn the_pools_keep_to_their_cap() {
    for (path, sides) in [(MemoryPath::Shared, 1), (MemoryPath::Discrete, 2)] {
        for cap in [0, 4 * MIB] {
            let cl = OpenCl::builder().memory_path(path).pool_cap(cap).build().unwrap();
            drop(Vec::from_iter((0..12).map(|_| used(&cl, MIB / 4))));
            drop(used(&cl, 2 * MIB));
            assert!((sides * cap / 4..=sides * cap).contains(&cl.pooled_bytes()), "{}", cl.pooled_bytes());
            cl.release_pools();
            assert_eq!(cl.pooled_bytes(), 0);
        }
    }
}

#[test]
fn dispose_frees_and_does_not_pool() {
    for cl in each_opencl() {
        used(&cl, MIB).dispose().unwrap();
        assert_eq!(cl.pooled_bytes(), 0);
    }
}
