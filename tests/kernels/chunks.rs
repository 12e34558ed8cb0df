//! Launches that are cut into chunks, so that their transfers overlap with them.

use crate::accelerators::discrete;
use bufschema::opencl::MemoryPath;
use bufschema::prelude::*;
use bufschema::{Error, Operation};

/// A prime, and large enough for several chunks.
const LEN: usize = 2_000_003;

#[kernel]
fn blend(item: Item, table: &[u32], #[each] x: u32, #[each] y: &mut u32) {
    *y += x * table[item.index() % 7];
}

fn counting(accelerator: &dyn Accelerator, len: usize) -> U32Array {
    let mut array = U32Array::create(accelerator, len).unwrap();
    array.write().unwrap().array.iter_mut().zip(0..).for_each(|(it, index)| *it = index);
    array
}

#[test]
fn each_byte_moves_once_in_pieces_and_none_comes_back_unasked() {
    let cl = OpenCl::builder().memory_path(MemoryPath::Discrete).profiling(true).build().unwrap();
    let (table, x, mut y) = (counting(&cl, 7), counting(&cl, LEN), counting(&cl, LEN));
    let moved = |wanted: &[Operation]| {
        let entries = cl.profile_info().unwrap().entries;
        let sizes = |operation| entries.iter().filter(move |it| it.operation == operation).map(|it| it.bytes);
        Vec::from_iter(wanted.iter().map(|it| (sizes(*it).count(), sizes(*it).sum::<usize>())))
    };
    blend::launch(&cl, LEN, (&table, &x, &mut y)).unwrap();
    let queued = moved(&[Operation::Write, Operation::Launch, Operation::Read]);
    assert_eq!((queued[0], queued[1].0, queued[2]), ((1 + 2 * 7, 28 + 8 * LEN), 7, (0, 0)));

    let found = y.read().unwrap().array;
    assert!(found.iter().zip(0..).all(|(it, index)| *it == index + index * (index % 7)));
    assert_eq!(moved(&[Operation::Read]), [(7, 4 * LEN)]);

    blend::launch(&cl, LEN, (&table, &x, &mut y)).unwrap();
    let resident = moved(&[Operation::Write, Operation::Launch]);
    assert_eq!((resident[0].0, resident[1].0), (0, 1));
}

#[test]
fn items_keep_their_places_in_grids_and_groups() {
    #[kernel]
    fn place(item: Item, #[each(chunk = 2)] pair: &mut [u32]) {
        pair[1] = pair[0] + (item.x() + 3 * item.y() + 5 * item.z() + item.count()) as u32;
    }
    #[kernel(group = [16, 4])]
    fn group(item: Item, #[each] it: &mut u32) {
        *it += (item.group_index() + item.group_count()) as u32;
    }
    let run = |accelerator: &dyn Accelerator| {
        let (mut pairs, mut cells) = (counting(accelerator, LEN), counting(accelerator, LEN));
        place::launch(accelerator, [101, 97, 89], pairs.part_mut().slice(3..).unwrap()).unwrap();
        group::launch(accelerator, [1008, 1900], &mut cells).unwrap();
        [pairs, cells].map(|it| it.to_vec().unwrap())
    };
    assert!(run(&discrete()) == run(&Host::new()));
}

#[test]
fn a_fault_in_the_last_chunk_spoils_the_first_too() {
    #[kernel]
    fn divide(by: u32, #[each] it: &mut u32) {
        *it /= by - *it;
    }
    let cl = discrete();
    let mut values = counting(&cl, LEN);
    let completion = divide::launch(&cl, LEN, (LEN as u32 - 1, &mut values)).unwrap();
    assert!(values.read_range(Array::ARRAY, ..1).is_err());
    assert!(matches!(completion.wait(), Err(Error::Fault { kernel: "divide", .. })));
}
