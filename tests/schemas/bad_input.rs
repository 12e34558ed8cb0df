//! Wrong values, and what kernels leave behind.

use crate::{Csr, CsrDims, csr, each_accelerator, each_opencl, kernel, refusal};
use bufschema::prelude::*;

#[test]
fn a_vec_that_disagrees_with_its_length_changes_nothing() {
    let short = Csr { row_start: vec![9; 4], value: vec![bf16::ONE], ..csr() };
    let message = "the `Vec` for `Csr.value` has 1 elements, but 5 are needed";
    for accelerator in each_accelerator() {
        assert_eq!(refusal(Buffer::from_value(&accelerator, &short)), message);
        let mut m = Buffer::from_value(&accelerator, &csr()).unwrap();
        assert_eq!(refusal(m.set_value(&short)), message);
        assert_eq!(refusal(m.set(Csr::VALUE, &short.value)), message);
        assert!(refusal(m.set_value(&Csr { rows: 0, row_start: vec![0], ..csr() })).contains("`Csr.rows`"));
        assert_eq!(m.to_value().unwrap(), csr());
    }
}

#[test]
fn a_huge_length_in_a_value_is_refused_before_any_allocation() {
    let lie = Array { length: 1 << 50, array: vec![0u8] };
    assert!(refusal(Buffer::from_value(&Host::new(), &lie)).contains("has 1 elements, but 1125899906842624"));
}

#[test]
fn a_range_outside_its_array_is_refused() {
    let mut m = Buffer::from_value(&Host::new(), &csr()).unwrap();
    assert_eq!(
        refusal(m.read_range(Csr::VALUE, 4..6)),
        "the range 4..6 is not inside `Csr.value`, which has 5 elements"
    );
    assert!(refusal(m.write_range(Csr::VALUE, ..=usize::MAX)).contains("is not inside"));
    assert!(refusal(m.parts().value.split_at(6)).contains("which has 5 elements"));
    assert!(refusal(Array2::from_slice(&Host::new(), [2, 2], &[1, 2, 3])).contains("has 3 elements, but 4"));
}

#[test]
fn one_byte_over_the_largest_buffer_is_refused_with_both_numbers() {
    for cl in each_opencl() {
        let limit = cl.largest_buffer();
        let error = refusal(U8Array::create(&cl, limit - 511));
        assert!(error.contains(&limit.to_string()) && error.contains(&(limit + 8).to_string()), "{error}");
    }
}

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
enum State {
    Idle,
    Busy = 5,
}

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Task {
    id: u32,
    states: [State; 2],
}

#[derive(Schema, Clone, Debug, PartialEq)]
struct Queue {
    mode: State,
    tasks: Vec<Task>,
    #[schema(soa)]
    done: Vec<Task>,
}

const TASK: Task = Task { id: 1, states: [State::Busy; 2] };

fn queue() -> Queue {
    Queue { mode: State::Idle, tasks: vec![TASK; 4], done: vec![TASK; 2] }
}

fn spoiled(cl: &OpenCl, statement: &str) -> Buffer<Queue> {
    let mut buffer = Buffer::from_value(cl, &queue()).unwrap();
    let run = kernel::<Queue>(cl, &format!("kernel void run(global Queue *m) {{ {statement} }}"));
    unsafe { run.launch(1, (&mut buffer,)) }.unwrap();
    buffer
}

const BAD_TASK: &str = "Queue_tasks_mut(m)[2].states[1] = 3;";

#[test]
fn an_invalid_tag_is_refused_on_every_way_to_the_host() {
    for cl in each_opencl() {
        let mut buffer = spoiled(&cl, BAD_TASK);
        let mut slice = [TASK; 4];
        let errors = [
            refusal(buffer.read()),
            refusal(buffer.write()),
            refusal(buffer.to_value()),
            refusal(buffer.to_bytes()),
            refusal(buffer.read_field(Queue::TASKS)),
            refusal(buffer.write_range(Queue::TASKS, 2..)),
            refusal(buffer.parts().tasks.copy_to_slice(&mut slice)),
            refusal(buffer.copy_to(&Host::new())),
            refusal(buffer.copy_to(&cl).and_then(|copy| copy.to_value())),
            format!("{buffer:?}"),
        ];
        for error in errors {
            assert!(
                error.contains("`Queue.tasks[2].states[1]` holds the tag 3, which no variant of `State` has"),
                "{error}"
            );
        }
        assert_eq!(slice, [TASK; 4]);
        assert_eq!(buffer.read_range(Queue::TASKS, ..2).unwrap(), [TASK; 2]);
        assert_eq!(buffer.read_field(Queue::MODE).unwrap(), &State::Idle);

        let dims = QueueDims { tasks: 3, done: 0 };
        assert!(refusal(buffer.resize(dims).and_then(|()| buffer.to_value())).contains("tasks[2].states[1]"));
        assert!(refusal(spoiled(&cl, "m->mode = 1;").read()).contains("`Queue.mode` holds the tag 1"));
        let column = spoiled(&cl, "Queue_done_states_mut(m)[1][0] = 255;");
        assert!(refusal(column.to_value()).contains("`Queue.done.states[1][0]` holds the tag 255"));
    }
}

#[test]
fn a_field_with_an_invalid_tag_can_be_overwritten() {
    type Repair = fn(&mut Buffer<Queue>) -> bufschema::Result<()>;
    let repairs: [Repair; 5] = [
        |buffer| buffer.set(Queue::TASKS, vec![TASK; 4]),
        |buffer| buffer.set_value(&queue()),
        |buffer| buffer.parts_mut().tasks.fill(TASK),
        |buffer| buffer.overwrite_field(Queue::TASKS).map(|tasks| tasks.fill(TASK)),
        |buffer| buffer.overwrite_range(Queue::TASKS, 2..3).map(|tasks| tasks.fill(TASK)),
    ];
    for cl in each_opencl() {
        for (index, repair) in repairs.iter().enumerate() {
            let mut buffer = spoiled(&cl, BAD_TASK);
            assert!(index % 2 == 0 || buffer.read().is_err());
            repair(&mut buffer).unwrap();
            assert_eq!(buffer.to_value().unwrap(), queue());
        }
    }
}

#[test]
fn a_scribbled_length_does_not_reach_the_host() {
    for cl in each_opencl() {
        let mut m = Buffer::from_value(&cl, &csr()).unwrap();
        let clean = m.to_bytes().unwrap();
        let run = kernel::<Csr>(&cl, "kernel void run(global Csr *m) { m->rows = m->nnz = UINT_MAX; }");
        unsafe { run.launch(1, (&mut m,)) }.unwrap();
        assert_eq!((m.read().unwrap().nnz, m.read().unwrap().value.len()), (5, 5));
        assert_eq!((m.to_value().unwrap(), m.to_bytes().unwrap()), (csr(), clean));
        m.resize(CsrDims { rows: 3, nnz: 6 }).unwrap();
        assert_eq!(m.read().unwrap().column, [0, 2, 0, 1, 2, 0]);
    }
}

#[test]
fn a_large_array_is_checked_to_its_end_and_its_first_bad_tag_is_named() {
    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[repr(i16)]
    enum Phase {
        Solid,
        Liquid,
    }

    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Cell {
        heat: f32,
        walls: [bool; 2],
        phase: Phase,
    }

    const LEN: usize = 1_000_003;
    let source = "kernel void run(global Cell *cells, uint at, short phase) {
        cells[at].walls[1] = 4;
        cells[at].phase = phase;
    }";
    for cl in each_opencl() {
        let (run, mut cells) =
            (kernel::<Cell>(&cl, source), Buffer::<Array<Cell>>::create(&cl, LEN).unwrap());
        unsafe { run.launch(1, (&mut cells, LEN as u32 - 1, 1i16)) }.unwrap();
        assert_eq!(cells.read().unwrap().array[0].phase, Phase::Solid);
        let last = cells.read().unwrap().array[LEN - 1];
        assert_eq!((last.walls.map(u8::from), last.phase), ([0, 1], Phase::Liquid));
        for (at, tag) in [(999_999u32, 2i16), (700_001, -1), (2047, 256)] {
            unsafe { run.launch(1, (&mut cells, at, tag)) }.unwrap();
            let error = refusal(cells.read());
            assert!(error.contains(&format!("array[{at}].phase` holds the tag {tag},")), "{error}");
        }
    }
}
