//! The main job, from a struct to a kernel's result.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each launch stands beside its kernel's source")]

#[path = "support/accelerators.rs"]
mod accelerators;

use accelerators::{each_accelerator, each_opencl};
use bufschema::prelude::*;

#[derive(Schema, Clone, Debug, PartialEq)]
struct Csr {
    rows: u32,
    nnz: u32,
    #[schema(len = rows + 1)]
    row_start: Vec<u32>,
    #[schema(len = nnz)]
    column: Vec<u32>,
    #[schema(len = nnz)]
    value: Vec<bf16>,
}

fn matrix() -> Csr {
    let value = [1.0, 2.0, 3.0, 4.0, 5.0].map(bf16::from_f32).into();
    Csr { rows: 3, nnz: 5, row_start: vec![0, 2, 2, 5], column: vec![0, 2, 0, 1, 2], value }
}

#[opencl::program(source = "
    kernel void spmv(global const Csr *m, global const bf16 *x, global float *y) {
        size_t row = get_global_id(0);
        float sum = 0;
        for (uint k = Csr_row_start(m)[row]; k < Csr_row_start(m)[row + 1]; k++)
            sum += bf16_to_float(Csr_value(m)[k]) * bf16_to_float(x[Csr_column(m)[k]]);
        y[row] = sum;
    }")]
trait Sparse {
    fn spmv(m: &Csr, x: &[bf16], y: &mut [f32]);
}

#[test]
fn a_sparse_matrix_multiplies_a_vector() {
    for cl in each_opencl() {
        let m = Buffer::from_value(&cl, &matrix()).unwrap();
        let x = BF16Array::from_slice(&cl, &[1.0, 10.0, 100.0].map(bf16::from_f32)).unwrap();
        let mut y = F32Array::create(&cl, 3).unwrap();
        unsafe { SparseProgram::bind(&cl).unwrap().spmv(3, &m, &x, &mut y) }.unwrap();
        assert_eq!(y.read().unwrap().array, [201.0, 0.0, 543.0]);
    }
}

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Body {
    position: Float3,
    mass: f32,
    fixed: bool,
}

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
enum Material {
    Plain,
    Metal { gloss: f32 },
    Glass(u8, f64),
}

#[derive(Schema, Clone, Debug, PartialEq)]
struct Scene<T> {
    #[schema(nested)]
    links: Csr,
    #[schema(soa)]
    bodies: Vec<Body>,
    materials: Vec<Material>,
    #[schema(nested)]
    image: Array2<T>,
    sun: Body,
}

fn scene() -> Scene<i16> {
    let body = |mass| Body { position: Float3::splat(mass), mass, fixed: false };
    Scene {
        links: matrix(),
        bodies: vec![body(1.0), body(2.0)],
        materials: vec![Material::Plain, Material::Glass(1, 1.5)],
        image: Array2 { height: 2, width: 3, array: vec![1, 2, 3, 4, 5, 6] },
        sun: body(9.0),
    }
}

#[test]
fn a_nested_schema_comes_back_as_it_went() {
    for accelerator in each_accelerator() {
        assert_eq!(Buffer::from_value(&accelerator, &scene()).unwrap().to_value().unwrap(), scene());
    }
}

#[test]
fn a_kernel_reaches_every_kind_of_field() {
    let source = "kernel void edit(global Scene_i16 *s, Body sun) {
        Csr_column_mut(Scene_i16_links_mut(s))[4] = 7;
        Scene_i16_bodies_fixed_mut(s)[1] = 2;
        Scene_i16_materials_mut(s)[0].tag = Material_Metal;
        Scene_i16_materials_mut(s)[0].Metal.gloss = Scene_i16_materials(s)[1].Glass._1;
        *Array2_i16_array_at_mut(Scene_i16_image_mut(s), 1, 0) = -4;
        s->sun = sun;
    }";
    let mut expected = scene();
    expected.links.column[4] = 7;
    expected.bodies[1].fixed = true;
    expected.materials[0] = Material::Metal { gloss: 1.5 };
    expected.image.array[3] = -4;
    expected.sun = expected.bodies[0];
    for cl in each_opencl() {
        let edit = cl.program(source).declare::<Scene<i16>>().build().unwrap().kernel("edit").unwrap();
        let mut buffer = Buffer::from_value(&cl, &scene()).unwrap();
        unsafe { edit.launch(1, (&mut buffer, expected.sun)) }.unwrap();
        assert_eq!(buffer.to_value().unwrap(), expected);
    }
}
