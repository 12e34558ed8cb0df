//! Command queues, and the tokens that stand for their commands.
//!
//! There are three in-order queues, the lanes: one for kernels, and one for each direction of
//! transfer. A failed command may have broken the context, so after one every later command and
//! wait fails too.

pub(crate) mod exit;
mod lanes;
mod recorder;
mod wakers;

use crate::Device;
use crate::driver::{self, ContextHandle, Event, Queue, Status, during};
use bufschema_core::backend::{Command, LANES, Token};
use bufschema_core::{Error, Operation, Profile, Result};
use lanes::Lanes;
use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, create_command_queue};
use opencl3::event::wait_for_events;
use opencl3::types::{cl_command_queue, cl_event};
use smallvec::SmallVec;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::{Poll, Waker};

/// A caller that is this many commands ahead of a lane waits, so that memory stays bounded.
const MOST_AHEAD: u64 = 4096;

/// A command to queue.
pub(crate) struct Work<'a> {
    pub(crate) operation: Operation,
    pub(crate) label: &'a str,
    pub(crate) bytes: usize,
    pub(crate) after: Token,
    /// Whether it is one piece of a large transfer or launch, for which others wait apart.
    pub(crate) bulk: bool,
    /// The ids of the blocks that it writes, if it runs as a kernel does.
    pub(crate) outputs: &'a [u64],
}

impl<'a> Work<'a> {
    pub(crate) fn new(operation: Operation, bytes: usize, command: Command<'a>) -> Self {
        Self {
            operation,
            label: command.label,
            bytes,
            after: command.after,
            bulk: command.bulk,
            outputs: &[],
        }
    }
}

/// The arguments that every `clEnqueue...` call has.
pub(crate) struct Enqueue<'a> {
    pub(crate) queue: cl_command_queue,
    pub(crate) waits: &'a [cl_event],
    /// Null if no event is wanted.
    pub(crate) event: *mut cl_event,
}

impl Enqueue<'_> {
    pub(crate) fn wait_list(&self) -> *const cl_event {
        if self.waits.is_empty() { std::ptr::null() } else { self.waits.as_ptr() }
    }
}

/// Calls a `clEnqueue...` function, with the queue before these arguments and the events after.
macro_rules! enqueue {
    ($function:ident($at:expr $(, $argument:expr)* $(,)?)) => {
        $crate::driver::call!($function($at.queue, $($argument,)* $at.waits.len() as u32, $at.wait_list(), $at.event))
    };
}
pub(crate) use enqueue;

pub(crate) struct Queues {
    lanes: Mutex<Lanes>,
    /// The last command of each lane, and the last that is known to have succeeded.
    issued: [AtomicU64; LANES],
    completed: [AtomicU64; LANES],
    failure: OnceLock<Error>,
    device_name: String,
}

impl Queues {
    pub(crate) fn create(context: &ContextHandle, device: &Device, profiling: bool) -> Result<Queue> {
        let properties = if profiling { CL_QUEUE_PROFILING_ENABLE } else { 0 };
        // SAFETY: the context is of this device, and the driver hands over the new queue.
        unsafe { create_command_queue(context.raw(), device.raw(), properties).map(|raw| Queue::own(raw)) }
            .map_err(during("creating a queue"))
    }

    pub(crate) fn new(
        context: &ContextHandle,
        device: &Device,
        kernels: Queue,
        profiling: bool,
    ) -> Result<Self> {
        let queue = || Self::create(context, device, profiling);
        Ok(Self {
            lanes: Mutex::new(Lanes::new([kernels, queue()?, queue()?], profiling)),
            issued: Default::default(),
            completed: Default::default(),
            failure: OnceLock::new(),
            device_name: device.name.clone(),
        })
    }

    fn lock(&self) -> MutexGuard<'_, Lanes> {
        self.lanes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn kernel_queue(&self) -> cl_command_queue {
        self.lock().kernel_queue().raw()
    }

    fn read(positions: &[AtomicU64; LANES]) -> Token {
        let lanes = positions.iter().enumerate();
        lanes.fold(Token::DONE, |all, (lane, position)| {
            all.join(Token::new(lane, position.load(Ordering::Acquire)))
        })
    }

    /// The commands that are known to have succeeded.
    pub(crate) fn completed(&self) -> Token {
        Self::read(&self.completed)
    }

    /// Whether a command has failed, so that no more will run.
    pub(crate) fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    /// Comes before each command: refuses it after a failure, and holds back a runaway caller.
    #[inline]
    pub(crate) fn admit(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |error| Err(error.clone()))?;
        for lane in 0..LANES {
            let issued = self.issued[lane].load(Ordering::Relaxed);
            if issued > self.completed[lane].load(Ordering::Relaxed) + MOST_AHEAD {
                self.wait(Token::new(lane, issued - MOST_AHEAD / 2))?;
            }
        }
        Ok(())
    }

    pub(crate) fn enqueue(
        &self,
        work: &Work<'_>,
        command: &mut dyn FnMut(Enqueue<'_>) -> Status,
    ) -> Status<Token> {
        let mut lanes = self.lock();
        let (lane, position) = lanes.enqueue(work, self.completed(), command)?;
        self.issued[lane].store(position, Ordering::Release);
        Ok(Token::new(lane, position))
    }

    /// Flushes, and gives events that cover `token`, with the commands that they cover.
    fn events(&self, token: Token) -> Status<(SmallVec<[Event; LANES]>, Token)> {
        let mut lanes = self.lock();
        let (mut events, mut covered) = (SmallVec::new(), Token::DONE);
        for (lane, position) in lanes.unfinished(token, self.completed()) {
            let (position, event) = lanes.event(lane, position)?;
            events.push(event.retain()?);
            covered = covered.join(Token::new(lane, position));
        }
        lanes.flush().map(|()| (events, covered))
    }

    pub(crate) fn wait(&self, token: Token) -> Result<()> {
        if self.completed().covers(token) {
            return Ok(());
        }
        let outcome = match self.failure.get() {
            Some(error) => Err(error.clone()),
            None => self.try_wait(token).map_err(|code| {
                let action = format!("work on {} (which must be opened anew)", self.device_name);
                self.failure.get_or_init(|| driver::error(action, code)).clone()
            }),
        };
        // The caller may free memory after an error too, so nothing may still be running.
        outcome.inspect_err(|_| self.lock().drain())
    }

    fn try_wait(&self, token: Token) -> Status {
        let (events, covered) = self.events(token)?;
        let raw: SmallVec<[_; LANES]> = events.iter().map(Event::raw).collect();
        if !raw.is_empty() {
            wait_for_events(&raw)?;
            self.lock().check_ended(covered)?;
        }
        for (completed, position) in self.completed.iter().zip(covered.positions()) {
            completed.fetch_max(position, Ordering::Release);
        }
        Ok(())
    }

    pub(crate) fn poll(&self, token: Token, waker: Option<&Waker>) -> Poll<Result<()>> {
        let events = self.events(token).map(|(events, _)| events).unwrap_or_default();
        let Some(running) = events.iter().find(|event| !event.has_ended()) else {
            return Poll::Ready(self.wait(token));
        };
        if let Some(waker) = waker {
            wakers::wake_after(running, waker);
        }
        Poll::Pending
    }

    pub(crate) fn flush(&self) -> Result<()> {
        self.lock().flush().map_err(during("starting queued work"))
    }

    pub(crate) fn finish(&self) -> Result<()> {
        self.wait(Self::read(&self.issued))
    }

    pub(crate) fn take_profile(&self) -> Result<Profile> {
        if self.lock().recorder.is_some() {
            self.finish()?;
        }
        Ok(self.lock().recorder.as_mut().map(recorder::Recorder::take).unwrap_or_default())
    }
}
