//! Builds the scene and its tree, on the host.

use super::kernel::{Camera, Contents, Material, Node, Scene, Sphere};
use bufschema::prelude::*;

/// Three large marbles among some hundred small ones, on a sphere that is the ground.
pub fn marbles() -> Vec<Sphere> {
    let (mut random, grey) = (fastrand::Rng::with_seed(3), Float3::splat(0.45));
    let glass = Material::Glass { refraction: 1.5 };
    let ground = Sphere {
        centre: Float3::new(0.0, -200.0, 0.0),
        radius: 200.0,
        material: Material::Matte { colour: grey },
    };
    let on_ground = |x, z, radius, material| {
        let up = (Float3::new(x, 0.0, z) - ground.centre).normalize();
        Sphere { centre: ground.centre + up * (ground.radius + radius), radius, material }
    };
    let mut spheres = vec![
        ground,
        on_ground(-2.3, -0.6, 1.0, Material::Matte { colour: Float3::new(0.7, 0.12, 0.08) }),
        on_ground(0.0, 0.4, 1.0, glass),
        on_ground(2.3, -0.6, 1.0, Material::Metal { colour: Float3::new(0.9, 0.75, 0.45), roughness: 0.02 }),
    ];
    for _ in 0..500 {
        let colour = Float3::from([(); 3].map(|()| 0.1 + 0.85 * random.f32().powi(2)));
        let material = match random.u8(..10) {
            0 => glass,
            1 => Material::Lamp { light: colour * 2.0 + 0.5 },
            2..=4 => Material::Metal { colour: colour * 0.5 + 0.5, roughness: 0.3 * random.f32() },
            _ => Material::Matte { colour },
        };
        let small = on_ground(24.0 * random.f32() - 12.0, 22.0 * random.f32() - 16.0, 0.2, material);
        if spheres[1..].iter().all(|it| it.centre.distance(small.centre) > it.radius + small.radius) {
            spheres.push(small);
        }
    }
    spheres
}

impl Scene {
    /// Halves the spheres along their longest side until a box has no more than `per_box`.
    pub fn new(spheres: Vec<Sphere>, per_box: usize) -> Self {
        let mut scene = Self { nodes: Vec::new(), spheres };
        scene.enclose(0, scene.spheres.len(), per_box);
        scene
    }

    fn enclose(&mut self, start: usize, end: usize, per_box: usize) -> u32 {
        let (index, spheres) = (self.nodes.len(), &mut self.spheres[start..end]);
        let low = spheres.iter().fold(Float3::splat(f32::MAX), |low, it| low.min(it.centre - it.radius));
        let high = spheres.iter().fold(Float3::splat(f32::MIN), |high, it| high.max(it.centre + it.radius));
        self.nodes.push(Node {
            low,
            high,
            contents: Contents::Spheres { start: start as u32, end: end as u32 },
        });
        if spheres.len() > per_box {
            let spread = |axis: usize| {
                let places = spheres.iter().map(|it| it.centre.to_array()[axis]);
                places.clone().fold(f32::MIN, f32::max) - places.fold(f32::MAX, f32::min)
            };
            let axis = (0..3).max_by(|a, b| spread(*a).total_cmp(&spread(*b))).unwrap_or(0);
            spheres.sort_by(|a, b| a.centre.to_array()[axis].total_cmp(&b.centre.to_array()[axis]));
            let middle = start.midpoint(end);
            let (left, right) = (self.enclose(start, middle, per_box), self.enclose(middle, end, per_box));
            self.nodes[index].contents = Contents::Nodes { left, right };
        }
        index as u32
    }
}

impl Camera {
    /// It looks at the large marbles from a little above.
    pub fn new([width, height]: [usize; 2], samples: u32) -> Self {
        let (eye, pixel_size) = (Float3::new(0.8, 2.4, 9.5), 0.5 / height as f32);
        let ahead = (Float3::new(0.0, 0.7, 0.0) - eye).normalize();
        let right = ahead.cross(Float3::new(0.0, 1.0, 0.0)).normalize() * pixel_size;
        let down = ahead.cross(right);
        Self {
            eye,
            corner: ahead - (right * width as f32 + down * height as f32) / 2.0,
            right,
            down,
            samples,
        }
    }
}
