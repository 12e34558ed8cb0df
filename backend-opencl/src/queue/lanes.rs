//! Chooses each command's lane, and whether it gets an event.
//!
//! An event adds 17% to a launch on NVIDIA. But a read must be able to wait for its own buffer's
//! writer alone. So a run of kernels that write the same buffers shares one event, made when it is
//! asked for or when the run ends, and kernels whose outputs keep changing get one each.

use super::recorder::Recorder;
use super::{Enqueue, MOST_AHEAD, Work};
use crate::driver::{Event, Queue, Status, call};
use bufschema_core::Operation;
use bufschema_core::backend::{LANES, Token};
use opencl3::command_queue::{finish, flush};
use smallvec::SmallVec;
use std::collections::VecDeque;
use std::ptr::{null, null_mut};

const KERNELS: usize = 0;
const UPLOADS: usize = 1;
const DOWNLOADS: usize = 2;

/// A transfer this large takes its own lane, to overlap with kernels. For a smaller one, the
/// wait between two queues would cost more than that gains.
const LARGE: usize = 2 << 20;

struct Lane {
    queue: Queue,
    issued: u64,
    /// The last event that is known not to have failed.
    checked: u64,
    needs_flush: bool,
    /// Each is complete once the commands up to its position are. They are in order.
    events: VecDeque<(u64, Event)>,
}

pub(super) struct Lanes {
    lanes: [Lane; LANES],
    /// The last command that runs as a kernel does, and the blocks that it writes.
    last_kernel: Token,
    last_outputs: SmallVec<[u64; 16]>,
    pub(super) recorder: Option<Recorder>,
}

impl Lanes {
    pub(super) fn new(queues: [Queue; LANES], profiling: bool) -> Self {
        let events = || VecDeque::with_capacity(MOST_AHEAD as usize + 64);
        Self {
            lanes: queues.map(|queue| Lane {
                queue,
                issued: 0,
                checked: 0,
                needs_flush: false,
                events: events(),
            }),
            last_kernel: Token::DONE,
            last_outputs: SmallVec::new(),
            recorder: profiling.then(Recorder::default),
        }
    }

    pub(super) fn kernel_queue(&self) -> &Queue {
        &self.lanes[KERNELS].queue
    }

    /// The lanes in which `token` is not known to be complete, with its position in each.
    pub(super) fn unfinished(
        &self,
        token: Token,
        completed: Token,
    ) -> impl Iterator<Item = (usize, u64)> + use<> {
        let issued = self.lanes.each_ref().map(|lane| lane.issued);
        let position = move |lane: usize| (lane, token.positions()[lane].min(issued[lane]));
        (0..LANES).map(position).filter(move |&(lane, position)| position > completed.positions()[lane])
    }

    /// The earliest event that covers this position, and the position that it stands for.
    pub(super) fn event(&mut self, lane: usize, position: u64) -> Status<(u64, &Event)> {
        let lane = &mut self.lanes[lane];
        let index = lane.events.partition_point(|(covered, _)| *covered < position);
        if index == lane.events.len() {
            let mut event = null_mut();
            call!(clEnqueueMarkerWithWaitList(lane.queue.raw(), 0, null(), &raw mut event))?;
            // SAFETY: the driver has just made it.
            lane.events.push_back((lane.issued, unsafe { Event::own(event) }));
            lane.needs_flush = true;
        }
        let (covered, event) = &lane.events[index];
        Ok((*covered, event))
    }

    /// A small transfer joins the kernels, unless it would wait there for one that it needn't.
    fn choose(&self, work: &Work<'_>, completed: Token) -> usize {
        let (side, is_large) = match work.operation {
            Operation::Write => (UPLOADS, work.bulk || work.bytes >= LARGE),
            Operation::Read => (DOWNLOADS, work.bulk || work.bytes >= LARGE),
            Operation::Unmap => (UPLOADS, false),
            Operation::Map => (DOWNLOADS, false),
            _ => return KERNELS,
        };
        if is_large || !completed.join(work.after).covers(self.last_kernel) { side } else { KERNELS }
    }

    /// Gives the command's lane and position.
    pub(super) fn enqueue(
        &mut self,
        work: &Work<'_>,
        completed: Token,
        command: &mut dyn FnMut(Enqueue<'_>) -> Status,
    ) -> Status<(usize, u64)> {
        for (lane, done) in self.lanes.iter_mut().zip(completed.positions()) {
            while lane.events.front().is_some_and(|(position, _)| *position <= done) {
                lane.events.pop_front();
            }
        }
        let index = self.choose(work, completed);
        let is_kernel = matches!(work.operation, Operation::Launch | Operation::Fill | Operation::Copy);
        let ends_run = is_kernel
            && !completed.covers(self.last_kernel)
            && self.last_outputs.iter().any(|block| !work.outputs.contains(block));
        if ends_run {
            self.event(KERNELS, self.last_kernel.positions()[KERNELS])?;
        }
        let mut waits: SmallVec<[_; LANES]> = SmallVec::new();
        for (other, position) in self.unfinished(work.after, completed).filter(|&(other, _)| other != index) {
            waits.push(self.event(other, position)?.1.raw());
            self.lanes[other].flush()?;
        }

        let lane = &mut self.lanes[index];
        let position = lane.issued + 1;
        let wants_event = !is_kernel
            || work.bulk
            || ends_run
            || self.recorder.is_some()
            || position.is_multiple_of(MOST_AHEAD / 4);
        let mut event = null_mut();
        command(Enqueue {
            queue: lane.queue.raw(),
            waits: &waits,
            event: if wants_event { &raw mut event } else { null_mut() },
        })?;
        (lane.issued, lane.needs_flush) = (position, true);
        if wants_event {
            // SAFETY: the driver has just made it.
            let event = unsafe { Event::own(event) };
            if let Some(recorder) = &mut self.recorder {
                recorder.record(work, index, &event);
            }
            lane.events.push_back((position, event));
        }
        if is_kernel {
            self.last_kernel = Token::new(KERNELS, position);
            self.last_outputs.clear();
            self.last_outputs.extend_from_slice(work.outputs);
        }
        Ok((index, position))
    }

    /// Finds a failure among the commands that ended before the events at `awaited` did. OpenCL
    /// does not promise that a failed command fails those behind it in its queue.
    pub(super) fn check_ended(&mut self, awaited: Token) -> Status {
        for (lane, awaited) in self.lanes.iter_mut().zip(awaited.positions()) {
            let first = lane.events.partition_point(|(position, _)| *position <= lane.checked);
            for (position, event) in lane.events.range(first..) {
                if *position != awaited && !event.has_succeeded()? {
                    break;
                }
                lane.checked = *position;
            }
        }
        Ok(())
    }

    pub(super) fn flush(&mut self) -> Status {
        self.lanes.iter_mut().try_for_each(Lane::flush)
    }

    /// After a failure: waits until nothing runs, whatever the driver says of it.
    pub(super) fn drain(&mut self) {
        for lane in &self.lanes {
            let _ = finish(lane.queue.raw());
        }
    }
}

impl Lane {
    fn flush(&mut self) -> Status {
        if self.needs_flush {
            flush(self.queue.raw())?;
            self.needs_flush = false;
        }
        Ok(())
    }
}
