//! One step in time for bodies that all pull on each other.

use bufschema::prelude::*;

/// It is added to each squared distance, so that a near miss, or a body itself, pulls finitely.
pub const SOFTENING: f32 = 0.01;

#[derive(Schema, Clone, Copy)]
#[repr(C)]
pub struct Body {
    pub position: Float3,
    pub velocity: Float3,
    pub mass: f32,
}

#[device]
impl Body {
    fn pull_at(&self, point: Float3) -> Float3 {
        let offset = self.position - point;
        let squared = offset.dot(offset) + SOFTENING;
        offset * (self.mass / (squared * squared.sqrt()))
    }

    /// Where it is, and how fast, a short time later.
    pub fn after(&self, time: f32, all: &[Body]) -> Body {
        let mut acceleration = Float3::splat(0.0);
        for other in all {
            acceleration += other.pull_at(self.position);
        }
        let velocity = self.velocity + acceleration * time;
        Body { position: self.position + velocity * time, velocity, mass: self.mass }
    }
}

#[kernel(fast_math)]
pub fn nbody(item: Item, time: f32, bodies: &[Body], #[each] next: &mut Body) {
    *next = bodies[item.index()].after(time, bodies);
}

/// A turning cube of bodies, whose masses add up to about 1.
pub fn cloud(count: usize) -> Vec<Body> {
    let mut random = fastrand::Rng::with_seed(1);
    let body = |_| {
        let position = Float3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0));
        let velocity = position.cross(Float3::new(0.0, 0.0, 0.6));
        Body { position, velocity, mass: (0.5 + random.f32()) / count as f32 }
    };
    (0..count).map(body).collect()
}
