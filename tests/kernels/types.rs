//! Records, enums, plain types, references and constants.

use bufschema::prelude::*;

#[derive(Schema, Clone, Copy, Debug)]
#[repr(C)]
struct Body {
    id: u8,
    position: Float3,
    history: [[i16; 2]; 3],
    kind: Kind,
    local: bool,
}

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(i8)]
enum Kind {
    Debris = -3,
    Planet = 0,
    Star,
}

#[derive(Schema, Clone, Copy, Debug)]
#[repr(u8)]
enum Material {
    Black,
    Matte(Float3),
    Metal { tint: u8, fuzz: f64 },
}

#[test]
fn records_are_read_built_and_copied() {
    const SUN: Body = Body {
        id: 200,
        position: Float3::splat(1.0),
        history: [[1, 2], [3, 4], [5, 6]],
        kind: Kind::Star,
        local: true,
    };
    #[device]
    fn f(body: Body) -> [Body; 2] {
        let Body { position, kind, .. } = body;
        let mut moved = Body { position: position + SUN.position, id: kind as u8, ..body };
        moved.history[body.id as usize] = SUN.history[2 - body.id as usize];
        moved.local ^= kind == Kind::Debris;
        [moved, if body.local { SUN } else { body }]
    }
    let body = |id, kind, local| Body {
        id,
        position: Float3::new(1.0, 2.0, 3.0),
        history: [[-1; 2]; 3],
        kind,
        local,
    };
    agree!(f: Body => [Body; 2], [body(0, Kind::Debris, true), body(1, Kind::Planet, false), body(2, Kind::Debris, false)]);
}

#[test]
fn enums_with_data_are_matched_and_built() {
    const MIRROR: Material = Material::Metal { tint: 9, fuzz: 0.25 };
    #[device]
    fn f(mut material: Material) -> [Material; 2] {
        if let Material::Metal { fuzz, .. } = &mut material {
            *fuzz *= 2.0;
        }
        let next = match material {
            Material::Black => Material::Matte(Float3::splat(0.5)),
            Material::Matte(Float3 { x, .. }) if x > 1.0 => MIRROR,
            Material::Matte(ref color) => Material::Metal { tint: color.y as u8, fuzz: 1.0 },
            Material::Metal { tint: 0, .. } => Material::Black,
            other @ Material::Metal { .. } => other,
        };
        [material, next]
    }
    let matte = |x| Material::Matte(Float3::new(x, 7.0, 0.0));
    agree!(f: Material => [Material; 2], [Material::Black, matte(0.0), matte(2.0), MIRROR, Material::Metal { tint: 0, fuzz: 3.0 }]);
}

#[test]
fn unions_reinterpret_their_bytes() {
    #[derive(Schema, Clone, Copy)]
    #[repr(C)]
    union Word {
        bits: u32,
        value: f32,
    }
    #[device]
    fn f(value: f32) -> u32 {
        // SAFETY: every bit pattern is a `u32`.
        unsafe { Word { value }.bits }
    }
    agree!(f: f32 => u32, [1.0, -2.5]);
}

#[test]
fn plain_types_need_no_layout() {
    #[device]
    #[derive(Clone, Copy, PartialEq)]
    enum Step {
        Stay,
        Move { by: usize, twice: bool },
    }
    #[device]
    struct Cursor<'a, T> {
        values: &'a [T],
        at: usize,
    }
    #[device]
    struct Meters(f32);

    #[device]
    fn advance<'a>(cursor: &mut Cursor<'a, f32>, step: Step) -> Option<&'a f32> {
        let Step::Move { by, twice } = step else { return None };
        cursor.at += if twice { 2 * by } else { by };
        cursor.values.get(cursor.at)
    }
    #[device]
    fn walk(values: &[f32], by: usize) -> Option<Meters> {
        let (mut cursor, step) =
            (Cursor { values, at: 0 }, if by == 0 { Step::Stay } else { Step::Move { by, twice: by == 1 } });
        let bonus = f32::from(step == Step::Move { by: 2, twice: false });
        Some(Meters(advance(&mut cursor, step)? + advance(&mut cursor, step)? + bonus))
    }
    #[device]
    fn f(by: u32) -> f32 {
        match walk(&[1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0], by as usize) {
            Some(Meters(length)) => length,
            None => -1.0,
        }
    }
    agree!(f: u32 => f32, 0..5);
}

#[test]
fn references_are_chosen_at_run_time() {
    #[device]
    fn f([a, b]: [i32; 2]) -> [i32; 4] {
        let (mut low, mut high, values) = (a, b, [a, b, 5, a - b]);
        *(if a < b { &mut low } else { &mut high }) += 100;
        std::mem::swap(&mut low, &mut high);
        let mut best = None;
        for value in &values {
            if let Some(other) = best
                && other >= value
            {
                continue;
            }
            best = Some(value);
        }
        [low, high, *best.unwrap(), i32::from(best == Some(&values[2]))]
    }
    agree!(f: [i32; 2] => [i32; 4], [[1, 2], [9, -4], [0, 7]]);
}

#[test]
fn constant_tables_are_indexed() {
    const NEIGHBOURS: [(isize, Option<f32>); 3] = [(-1, None), (0, Some(f32::INFINITY)), (1, Some(-0.0))];
    const PRIMES: &[u16] = &[2, 3, 5, 7];
    static COLORS: [Float2; 2] = [Float2::new(0.5, 1.0), Float2::splat(2.0)];
    #[device]
    fn f(i: u32) -> [f32; 4] {
        let (i, mut copy, mut sum) = (i as usize, NEIGHBOURS, 0);
        copy[i].0 = 10;
        for (offset, _) in copy {
            sum += offset;
        }
        [
            NEIGHBOURS[i].1.unwrap_or(1e-7),
            PRIMES[i + 1].into(),
            COLORS[i % 2].x,
            (sum + size_of::<Body>() as isize) as f32,
        ]
    }
    agree!(f: u32 => [f32; 4], 0..3);
}

#[test]
fn a_marked_schema_type_has_equality() {
    #[device]
    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[repr(u8)]
    enum Side {
        Left,
        Right,
    }
    #[device]
    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[repr(u8)]
    enum Turn {
        None,
        By(Side, f32),
    }
    #[device]
    #[derive(Schema, Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Step {
        turn: Turn,
        len: u32,
    }
    #[device]
    fn is_usual(step: Step) -> bool {
        step == Step { turn: Turn::By(Side::Left, 0.0), len: 1 }
    }
    let turns =
        [Turn::None, Turn::By(Side::Left, -0.0), Turn::By(Side::Left, 1.0), Turn::By(Side::Right, 0.0)];
    agree!(is_usual: Step => bool, turns.into_iter().flat_map(|turn| [1, 2].map(|len| Step { turn, len })));
}

#[test]
fn names_that_opencl_c_has_are_free() {
    #[device]
    fn dot(global: f32, half: f32) -> f32 {
        let (min, float4, r#const, größe, fault) = (global.min(half), 1.0, 2.0, 3.0, [4.0][0]);
        min.min(float4) + r#const * größe + fault
    }
    #[device]
    fn normalize(kernel: f32) -> f32 {
        #[allow(non_snake_case)]
        struct Launch {
            _Bool: f32,
            NULL: f32,
        }
        let launch = Launch { _Bool: kernel, NULL: 0.5 };
        dot(launch._Bool, launch.NULL)
    }
    agree!(normalize: f32 => f32, [0.25, 2.0]);
}

#[test]
fn constants_keep_the_padding_of_their_vectors() {
    const PALETTE: [(Float3, Uchar3, i16); 2] =
        [(Float3::splat(1.0), Uchar3::new(2, 3, 4), 5), (Float3::splat(6.0), Uchar3::new(7, 8, 9), 10)];
    #[device]
    fn f(index: u32) -> [f32; 4] {
        let axes = [Float3::new(1.0, 0.0, 0.0), Float3::new(2.0, 3.0, 4.0)];
        let (colour, bytes, last) = PALETTE[index as usize];
        [colour.x, bytes.z.into(), last.into(), axes[index as usize].y]
    }
    agree!(f: u32 => [f32; 4], [0, 1]);
}
