//! Moves bodies under their gravity: records, vectors, `#[device]` methods and fast math.
//!
//! `cargo run --release --example nbody`

#[cfg(test)]
#[path = "../../tests/support/accelerators.rs"]
mod accelerators;
#[path = "../support/command.rs"]
mod command;
mod kernel;

use bufschema::prelude::*;
use command::Result;
use kernel::{Body, SOFTENING, cloud, nbody};

const TIME_STEP: f32 = 0.005;

fn main() -> std::process::ExitCode {
    command::main(
        "nbody\n\nLets a cloud of bodies fall together, and prints its energy.",
        |accelerator, _| {
            let mut bodies = cloud(2048);
            println!(
                "the first step's pulls are within {:.1e} of those in f64",
                check(accelerator, &bodies)?
            );
            println!("\n step  kinetic  potential    total");
            for step in (100..=500).step_by(100) {
                bodies = simulate(accelerator, &bodies, 100)?;
                let (kinetic, potential) = energy(&bodies);
                println!("{step:5} {kinetic:8.4} {potential:10.4} {:8.4}", kinetic + potential);
            }
            Ok(())
        },
    )
}

fn simulate(accelerator: &dyn Accelerator, start: &[Body], steps: usize) -> Result<Vec<Body>> {
    let mut bodies = Buffer::from_slice(accelerator, start)?;
    let mut next = bodies.bound().allocate(accelerator)?;
    for _ in 0..steps {
        nbody::launch(accelerator, start.len(), (TIME_STEP, &bodies, &mut next))?;
        std::mem::swap(&mut bodies, &mut next);
    }
    Ok(bodies.to_vec()?)
}

fn precise(vector: Float3) -> Double3 {
    vector.to_array().map(f64::from).into()
}

/// The way from one body to another, and its softened length.
fn between(from: &Body, to: &Body) -> (Double3, f64) {
    let offset = precise(to.position) - precise(from.position);
    (offset, (offset.dot(offset) + f64::from(SOFTENING)).sqrt())
}

/// How far the accelerations of one step are from Newton's law in `f64`.
fn check(accelerator: &dyn Accelerator, bodies: &[Body]) -> Result<f64> {
    let mut worst = 0.0_f64;
    for (body, moved) in bodies.iter().zip(simulate(accelerator, bodies, 1)?) {
        let mut error = precise(moved.velocity - body.velocity) / f64::from(TIME_STEP);
        for other in bodies {
            let (offset, distance) = between(body, other);
            error -= offset * (f64::from(other.mass) / distance.powi(3));
        }
        if !(..1e-4).contains(&error.length()) {
            return Err(format!("an acceleration is off by {:e}", error.length()).into());
        }
        worst = worst.max(error.length());
    }
    Ok(worst)
}

/// Kinetic and potential. Their sum should stay as it is.
fn energy(bodies: &[Body]) -> (f64, f64) {
    let (mut kinetic, mut potential) = (0.0, 0.0);
    for (index, body) in bodies.iter().enumerate() {
        kinetic += f64::from(body.mass * body.velocity.dot(body.velocity)) / 2.0;
        potential -= bodies[..index]
            .iter()
            .map(|it| f64::from(body.mass * it.mass) / between(body, it).1)
            .sum::<f64>();
    }
    (kinetic, potential)
}

#[test]
fn pulls_follow_newton_and_energy_is_kept() {
    let bodies = cloud(101);
    let before = energy(&bodies);
    for accelerator in accelerators::each_accelerator() {
        check(&accelerator, &bodies).unwrap();
        let after = energy(&simulate(&accelerator, &bodies, 60).unwrap());
        let (kinetic, potential) = (after.0 - before.0, after.1 - before.1);
        assert!(kinetic > 0.005 && (kinetic + potential).abs() < 0.001, "{before:?} became {after:?}");
    }
}
