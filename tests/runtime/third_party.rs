//! An accelerator that is written from the public API alone.
//!
//! It runs a command only when someone waits for it, so a wait that the core leaves out shows.

use crate::accelerators::discrete;
use crate::kernels::{NONE, counting, moved};
use crate::messages::refused;
use bufschema::backend::*;
use bufschema::prelude::*;
use bufschema::reflect::Layout;
use bufschema::{Arg, Result};
use std::any::Any;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Box<dyn FnOnce()>>,
    ended: u64,
}

// The core keeps what the commands point to alive, on whichever thread they run.
unsafe impl Send for Queue {}

#[derive(Clone, Default)]
struct Lazy(Arc<(Mutex<Queue>, Counters)>);

impl Lazy {
    fn enqueue(&self, command: impl FnOnce() + 'static) -> Result<Token> {
        let mut queue = self.0.0.lock().unwrap();
        queue.waiting.push_back(Box::new(command));
        Ok(Token::new(0, queue.ended + queue.waiting.len() as u64))
    }

    /// Its one kernel.
    fn double(&self, mut x: PartMut<'_, u32>) -> Result<Completion> {
        let Argument::Memory { region, .. } = x.argument() else { unreachable!("a part is memory") };
        let bytes = region.bytes();
        let launch = |submission: &Submission<'_>| {
            let start = submission.memory(0).downcast_ref::<Bank>().unwrap().at(bytes.start);
            let values = std::ptr::slice_from_raw_parts_mut(start.cast::<u32>(), bytes.len() / 4);
            submission
                .queued(self.enqueue(move || unsafe { &mut *values }.iter_mut().for_each(|it| *it *= 2))?);
            Ok(())
        };
        Ok(Completion::new(self.handle(), unsafe { submit(self, &[region], launch) }?))
    }
}

unsafe impl Accelerator for Lazy {
    fn name(&self) -> &str {
        "Lazy"
    }

    fn largest_buffer(&self) -> usize {
        8 << 20
    }

    fn handle(&self) -> Arc<dyn Accelerator> {
        Arc::new(self.clone())
    }

    fn as_any(&self) -> &dyn Any {
        self
    }

    fn counters(&self) -> &Counters {
        &self.0.1
    }

    fn allocate(&self, layout: &Layout) -> Result<Memory> {
        Ok(Memory::Discrete(Box::new(Bank {
            bytes: AlignedBytes::new(layout.size())?,
            device: self.clone(),
        })))
    }

    fn wait(&self, token: Token) -> Result<()> {
        let mut queue = self.0.0.lock().unwrap();
        while queue.ended < token.positions()[0]
            && let Some(command) = queue.waiting.pop_front()
        {
            command();
            queue.ended += 1;
        }
        Ok(())
    }

    fn poll(&self, token: Token, _: Option<&Waker>) -> Poll<Result<()>> {
        Poll::Ready(self.wait(token))
    }

    fn flush(&self) -> Result<()> {
        Ok(())
    }

    fn finish(&self) -> Result<()> {
        self.wait(Token::new(0, u64::MAX))
    }
}

struct Bank {
    bytes: AlignedBytes,
    device: Lazy,
}

impl Bank {
    fn at(&self, offset: usize) -> *mut u8 {
        self.bytes.start().as_ptr().wrapping_add(offset)
    }
}

impl DeviceMemory for Bank {}

unsafe impl DiscreteMemory for Bank {
    fn allocate_host(&self, bytes: usize) -> Result<Box<dyn HostMemory>> {
        Ok(Box::new(AlignedBytes::new(bytes)?))
    }

    unsafe fn upload(&self, bytes: Range<usize>, from: *const u8, _: Command<'_>) -> Result<Token> {
        let to = self.at(bytes.start);
        self.device.enqueue(move || unsafe { to.copy_from(from, bytes.len()) })
    }

    unsafe fn scatter(&self, pieces: &[Range<usize>], host: *const u8, _: Command<'_>) -> Result<Token> {
        self.device.finish()?;
        pieces.iter().for_each(|it| unsafe { self.at(it.start).copy_from(host.add(it.start), it.len()) });
        Ok(Token::DONE)
    }

    unsafe fn download(&self, bytes: Range<usize>, to: *mut u8, _: Command<'_>) -> Result<Token> {
        let from = self.at(bytes.start);
        self.device.enqueue(move || unsafe { to.copy_from(from, bytes.len()) })
    }

    unsafe fn fill(&self, bytes: Range<usize>, pattern: &[u8], _: Command<'_>) -> Result<Token> {
        let (to, all) = (self.at(bytes.start), pattern.repeat(bytes.len() / pattern.len()));
        self.device.enqueue(move || unsafe { to.copy_from(all.as_ptr(), all.len()) })
    }

    unsafe fn copy(&self, from: &dyn Any, rows: Rows, _: Command<'_>) -> Result<Token> {
        let (from, to) = (from.downcast_ref::<Self>().unwrap().at(rows.from), self.at(rows.to));
        self.device.enqueue(move || {
            for row in 0..rows.count {
                unsafe { to.add(row * rows.to_pitch).copy_from(from.add(row * rows.from_pitch), rows.len) };
            }
        })
    }
}

#[test]
fn it_gets_coherence_by_range_from_the_core() {
    let lazy = Lazy::default();
    let mut x = U32Array::from_slice(&lazy, &[1, 2, 3, 4]).unwrap();
    assert_eq!(moved(&lazy, || lazy.double(x.part_mut().slice(..3).unwrap()).unwrap()), [(1, 12), NONE]);
    assert_eq!(moved(&lazy, || x.write_range(Array::ARRAY, 2..).unwrap().fill(50)), [NONE, (1, 4)]);
    lazy.begin().run(|| lazy.double(x.part_mut())).get(&x).end().unwrap();
    assert_eq!(x.copy_to(&lazy).unwrap().read().unwrap().array, [4, 8, 100, 100]);
}

#[test]
fn it_gets_staging_copies_and_checks_too() {
    let (lazy, values) = (Lazy::default(), counting(1_000_000));
    let mut x = U32Array::from_slice(&discrete(), &values).unwrap();
    refused(lazy.double(x.part_mut()), &["another accelerator", "Lazy"]);
    refused(U32Array::create(&lazy, 2 << 20), &["Lazy", "8388608"]);
    let mut own = x.copy_to(&lazy).unwrap();
    lazy.double(own.part_mut()).unwrap();
    x.copy_from(&own).unwrap();
    assert!(x.to_vec().unwrap().into_iter().eq(values.iter().map(|value| 2 * value)));
}
