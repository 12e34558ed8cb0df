//! Explicit transfers, batches, and the three ways to wait.

use crate::accelerators::{discrete, each_accelerator, each_opencl};
use crate::kernels::{Basic, BasicProgram, NONE, basic, moved};
use crate::messages::refused;
use bufschema::prelude::*;
use std::pin::Pin;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::task::{Context, Wake};
use std::time::Duration;

/// Keeps the device busy for longer and longer, until `is_early` has acted before the kernel's end.
fn while_busy(
    cl: &OpenCl,
    kernels: &BasicProgram,
    mut is_early: impl FnMut(&dyn Fn(&mut U32Array) -> Completion) -> bool,
) {
    let early = (16..30).any(|power| is_early(&|x| unsafe { kernels.spin(1, x, 1 << power) }.unwrap()));
    assert!(early, "it always waited for the kernel on {cl:?}");
}

#[test]
fn put_and_get_move_now_what_would_move_later() {
    let cl = discrete();
    let (kernels, mut x) = (basic(&cl), U32Array::from_slice(&cl, &[1; 100]).unwrap());
    assert_eq!(moved(&cl, || x.put().unwrap()), [(1, 400), NONE]);
    assert_eq!(moved(&cl, || x.put().unwrap()), [NONE; 2]);
    assert_eq!(moved(&cl, || unsafe { kernels.add(100, &mut x, 1) }.unwrap()), [NONE; 2]);
    assert_eq!(moved(&cl, || x.part().slice(..10).unwrap().get().unwrap()), [NONE, (1, 40)]);
    assert_eq!(moved(&cl, || x.get().unwrap()), [NONE, (1, 360)]);
    assert_eq!(moved(&cl, || assert_eq!(x.read().unwrap().array, [2; 100])), [NONE; 2]);
}

#[test]
fn a_batch_chains_transfers_and_launches() {
    for cl in each_opencl() {
        let kernels = basic(&cl);
        let (x, mut y) = (U32Array::from_slice(&cl, &[1, 2]).unwrap(), U32Array::create(&cl, 2).unwrap());
        (cl.begin().put(&x))
            .run(|| unsafe { kernels.copy(2, &x, &mut y) })
            .run(|| unsafe { kernels.add(2, &mut y, 10) })
            .get(&y)
            .end()
            .unwrap();
        assert_eq!(moved(&cl, || assert_eq!(y.read().unwrap().array, [11, 12])), [NONE; 2]);
    }
}

#[test]
fn a_batch_stops_at_its_first_failure_and_reports_it() {
    let cl = discrete();
    let (kernels, mut x) = (basic(&cl), U32Array::create(&cl, 4).unwrap());
    let batch = (cl.begin().run(|| unsafe { kernels.add(4, &mut x, 1) }))
        .run(|| unsafe { kernels.add(Grid::new(4).group(3), &mut x, 10) })
        .run(|| unsafe { kernels.add(4, &mut x, 100) });
    refused(batch.end(), &["groups of 3"]);
    assert_eq!(x.read().unwrap().array, [1; 4]);
}

#[test]
fn a_launch_and_a_get_return_at_once_and_can_be_polled() {
    for cl in each_opencl() {
        let mut x = U32Array::from_slice(&cl, &[7]).unwrap();
        while_busy(&cl, &basic(&cl), |spin| {
            let (launch, get) = (spin(&mut x), x.get().unwrap());
            let was_running = !get.is_done().unwrap() && !launch.is_done().unwrap();
            while !get.is_done().unwrap() {
                std::thread::yield_now();
            }
            assert!(launch.is_done().unwrap());
            was_running
        });
        assert_eq!(x.read().unwrap().array, [7]);
    }
}

#[test]
fn a_launch_and_a_get_can_be_awaited() {
    for cl in each_opencl() {
        let (kernels, mut x) = (basic(&cl), U32Array::create(&cl, 1).unwrap());
        pollster::block_on(async {
            unsafe { kernels.spin(1, &mut x, 100_001) }?.await?;
            for _ in 0..50 {
                unsafe { kernels.add(1, &mut x, 1) }?;
                x.get()?.await?;
            }
            bufschema::Result::<()>::Ok(())
        })
        .unwrap();
        assert_eq!(moved(&cl, || assert_eq!(x.read().unwrap().array, [(1 << 31) + 50])), [NONE; 2]);
    }
}

#[test]
fn one_frame_is_read_while_the_next_runs() {
    for cl in each_opencl() {
        let kernels = basic(&cl);
        let [mut frame, mut next] = [(); 2].map(|()| U32Array::create(&cl, 1).unwrap());
        let mut count = 0;
        while_busy(&cl, &kernels, |spin| {
            count += 1;
            unsafe { kernels.add(1, &mut frame, 1) }.unwrap();
            let running = spin(&mut next);
            assert_eq!(frame.read().unwrap().array, [count]);
            !running.is_done().unwrap()
        });
    }
}

#[test]
fn a_kernel_sees_the_data_as_it_was_at_the_launch() {
    for cl in each_opencl() {
        let (kernels, mut busy) = (basic(&cl), U32Array::create(&cl, 1).unwrap());
        let [mut changed, mut dropped] = [(); 2].map(|()| U32Array::create(&cl, 1000).unwrap());
        let [mut x, y] = [(); 2].map(|()| U32Array::from_slice(&cl, &[1; 1000]).unwrap());
        unsafe { kernels.spin(1, &mut busy, 1 << 16).and(kernels.copy(1000, &x, &mut changed)) }.unwrap();
        x.write().unwrap().array.fill(2);
        unsafe { kernels.spin(1, &mut busy, 1 << 16).and(kernels.copy(1000, &y, &mut dropped)) }.unwrap();
        drop(y);
        U32Array::from_slice(&cl, &[3; 1000]).unwrap().put().unwrap();
        assert_eq!([changed.read().unwrap().array, dropped.read().unwrap().array], [[1; 1000]; 2]);
    }
}

#[test]
fn every_accelerator_takes_the_same_calls() {
    for accelerator in each_accelerator() {
        let x = U32Array::from_slice(&accelerator, &[1, 2]).unwrap();
        x.put().unwrap().wait().unwrap();
        pollster::block_on(x.get().unwrap()).unwrap();
        accelerator.begin().put(&x).get(&x).end().unwrap();
        assert_eq!(x.to_vec().unwrap(), [1, 2]);
        x.dispose().unwrap();
    }
}

/// Tells a channel of each wake, after it has dropped what it owns, as a cancelled task does.
struct Task(Mutex<Option<U32Array>>, Sender<()>);

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        drop(self.0.lock().unwrap().take());
        let _ = self.1.send(());
    }
}

fn is_pending(completion: &mut Completion, task: &Arc<Task>) -> bool {
    Pin::new(completion).poll(&mut Context::from_waker(&task.clone().into())).is_pending()
}

#[test]
fn a_waker_may_wait_for_the_device() {
    let cl = discrete();
    while_busy(&cl, &basic(&cl), |spin| {
        let [mut x, mut y] = [(); 2].map(|()| U32Array::create(&cl, 1).unwrap());
        let (mut first, _, (sender, woken)) = (spin(&mut x), spin(&mut y), channel());
        let is_early = is_pending(&mut first, &Arc::new(Task(Mutex::new(Some(y)), sender)));
        assert!(!is_early || woken.recv_timeout(Duration::from_secs(60)).is_ok(), "the waker is stuck");
        is_early
    });
}

#[test]
fn polling_again_keeps_no_more_wakers() {
    let cl = discrete();
    let mut x = U32Array::create(&cl, 1).unwrap();
    while_busy(&cl, &basic(&cl), |spin| {
        let (mut launch, (sender, woken)) = (spin(&mut x), channel());
        let task = Arc::new(Task(Mutex::default(), sender));
        let is_early = (0..1000).all(|_| is_pending(&mut launch, &task));
        drop(task);
        assert!(!is_early || (1..10).contains(&woken.iter().count()));
        is_early
    });
}
