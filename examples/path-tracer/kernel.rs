//! Follows rays of light backwards from the camera, through a tree of boxes around spheres.

use bufschema::prelude::*;

const BOUNCES: u32 = 8;
/// A ray starts this far from a surface, so that it does not hit that again at once.
const NEAREST: f32 = 0.002;

#[derive(Schema, Clone, Copy)]
#[repr(u32)]
pub enum Material {
    Matte { colour: Float3 },
    Metal { colour: Float3, roughness: f32 },
    Glass { refraction: f32 },
    Lamp { light: Float3 },
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
pub struct Sphere {
    pub centre: Float3,
    pub radius: f32,
    pub material: Material,
}

#[derive(Schema, Clone, Copy)]
#[repr(u32)]
pub enum Contents {
    Spheres { start: u32, end: u32 },
    Nodes { left: u32, right: u32 },
}

/// A box of the bounding volume hierarchy.
#[derive(Schema, Clone, Copy)]
#[repr(C)]
pub struct Node {
    pub low: Float3,
    pub high: Float3,
    pub contents: Contents,
}

#[derive(Schema)]
pub struct Scene {
    /// The first is the root.
    pub nodes: Vec<Node>,
    pub spheres: Vec<Sphere>,
}

/// The ray of the pixel at `(x, y)` leaves `eye` along `corner + right * x + down * y`.
#[derive(Schema, Clone, Copy)]
#[repr(C)]
pub struct Camera {
    pub eye: Float3,
    pub corner: Float3,
    pub right: Float3,
    pub down: Float3,
    pub samples: u32,
}

#[device]
#[derive(Clone, Copy)]
struct Ray {
    origin: Float3,
    /// It has length 1.
    direction: Float3,
}

/// A permuted congruential generator.
#[device]
struct Random(u32);

#[device]
impl Random {
    /// From 0 up to 1.
    fn fraction(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let word = ((self.0 >> ((self.0 >> 28) + 4)) ^ self.0).wrapping_mul(277_803_737);
        (((word >> 22) ^ word) >> 8) as f32 / 16_777_216.0
    }

    fn direction(&mut self) -> Float3 {
        loop {
            let point = Float3::new(self.fraction(), self.fraction(), self.fraction()) - 0.5;
            if point.dot(point) < 0.25 {
                return point.normalize();
            }
        }
    }
}

#[device]
impl Sphere {
    /// How far the ray goes before it meets the surface.
    fn distance(&self, ray: Ray) -> Option<f32> {
        let offset = self.centre - ray.origin;
        let middle = offset.dot(ray.direction);
        let squared = middle * middle - offset.dot(offset) + self.radius * self.radius;
        if squared < 0.0 {
            return None;
        }
        let half = squared.sqrt();
        let distance = if middle - half > NEAREST { middle - half } else { middle + half };
        (distance > NEAREST).then_some(distance)
    }
}

#[device]
impl Node {
    /// Whether a ray meets the box before it has gone as far as `limit`.
    fn is_met(&self, origin: Float3, slowness: Float3, limit: f32) -> bool {
        let (a, b) = ((self.low - origin) * slowness, (self.high - origin) * slowness);
        let (enter, leave) = (a.min(b), a.max(b));
        enter.x.max(enter.y).max(enter.z).max(0.0) <= leave.x.min(leave.y).min(leave.z).min(limit)
    }
}

/// The first sphere on the ray's way, and how far that is.
#[device]
fn first_hit(scene: SceneRef<'_>, ray: Ray) -> Option<(&Sphere, f32)> {
    let slowness = Float3::splat(1.0) / ray.direction;
    let (mut nearest, mut limit) = (None, f32::INFINITY);
    let (mut stack, mut depth) = ([0; 24], 1);
    while depth > 0 {
        depth -= 1;
        let node = &scene.nodes[stack[depth] as usize];
        if !node.is_met(ray.origin, slowness, limit) {
            continue;
        }
        match node.contents {
            Contents::Nodes { left, right } => {
                (stack[depth], stack[depth + 1]) = (left, right);
                depth += 2;
            }
            Contents::Spheres { start, end } => {
                for sphere in &scene.spheres[start as usize..end as usize] {
                    if let Some(distance) = sphere.distance(ray)
                        && distance < limit
                    {
                        (nearest, limit) = (Some(sphere), distance);
                    }
                }
            }
        }
    }
    Some((nearest?, limit))
}

#[device]
fn reflect(direction: Float3, normal: Float3) -> Float3 {
    direction - normal * (2.0 * direction.dot(normal))
}

/// Glass bends a ray or mirrors it, with the chances of Schlick's approximation.
#[device]
fn refract(direction: Float3, outward: Float3, refraction: f32, chance: f32) -> Float3 {
    let is_entering = direction.dot(outward) < 0.0;
    let (normal, ratio) = if is_entering { (outward, 1.0 / refraction) } else { (-outward, refraction) };
    let cosine = -direction.dot(normal);
    let squared = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
    let (head_on, slant) = ((1.0 - ratio) / (1.0 + ratio), 1.0 - cosine);
    let mirrored = head_on * head_on + (1.0 - head_on * head_on) * (slant * slant * slant * slant * slant);
    if squared < 0.0 || chance < mirrored {
        return reflect(direction, normal);
    }
    direction * ratio + normal * (ratio * cosine - squared.sqrt())
}

/// The light that comes back along one random path.
#[device]
fn trace(scene: SceneRef, mut ray: Ray, random: &mut Random) -> Float3 {
    let mut filter = Float3::splat(1.0);
    for _ in 0..BOUNCES {
        let Some((sphere, distance)) = first_hit(scene, ray) else {
            let height = ray.direction.y.max(0.0);
            return filter
                * (Float3::new(1.0, 0.8, 0.65) * (1.0 - height) + Float3::new(0.1, 0.3, 0.9) * height);
        };
        let origin = ray.origin + ray.direction * distance;
        let normal = (origin - sphere.centre) / sphere.radius;
        let direction = match sphere.material {
            Material::Matte { colour } => {
                filter *= colour;
                normal + random.direction()
            }
            Material::Metal { colour, roughness } => {
                filter *= colour;
                reflect(ray.direction, normal) + random.direction() * roughness
            }
            Material::Glass { refraction } => refract(ray.direction, normal, refraction, random.fraction()),
            Material::Lamp { light } => return filter * light,
        };
        ray = Ray { origin, direction: direction.normalize() };
    }
    Float3::splat(0.0)
}

/// The colour of one pixel. Ordinary Rust can call it too.
#[device]
pub fn shade(scene: SceneRef, camera: Camera, x: usize, y: usize) -> Uchar4 {
    let mut random = Random((y as u32 * 65_536 + x as u32).wrapping_mul(2_654_435_761));
    let mut sum = Float3::splat(0.0);
    for _ in 0..camera.samples {
        let (x, y) = (x as f32 + random.fraction(), y as f32 + random.fraction());
        let direction = (camera.corner + camera.right * x + camera.down * y).normalize();
        sum += trace(scene, Ray { origin: camera.eye, direction }, &mut random);
    }
    let light = sum * (65_536.0 / camera.samples as f32);
    Uchar4::new(light.x.sqrt() as u8, light.y.sqrt() as u8, light.z.sqrt() as u8, 255)
}

#[kernel]
pub fn path_tracer(item: Item, scene: SceneRef, camera: Camera, #[each] pixel: &mut Uchar4) {
    *pixel = shade(scene, camera, item.x(), item.y());
}
