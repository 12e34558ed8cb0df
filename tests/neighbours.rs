//! The types and views of other crates.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each launch stands beside its kernel's source")]

#[path = "support/accelerators.rs"]
mod accelerators;

use accelerators::{each_accelerator, each_opencl};
use bufschema::glam::{self, Mat2, Mat3, Mat4, Quat, Vec2, Vec3, Vec3A, Vec4};
use bufschema::mint;
use bufschema::ndarray::{ArrayView3, Axis, array};
use bufschema::num_complex::Complex;
use bufschema::prelude::*;
use bufschema::rayon::prelude::*;

#[derive(Schema, Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
struct Pose {
    flag: u8,
    uv: Vec2,
    packed: Vec3,
    padded: Vec3A,
    colour: Vec4,
    cell: glam::IVec3,
    turn: Quat,
    skew: Mat2,
    frame: Mat3,
    model: Mat4,
    place: glam::Affine3A,
    phase: Complex<f32>,
}

#[test]
fn a_kernel_sees_the_fields_of_glam_and_num_complex_where_rust_does() {
    let source = "kernel void edit(global Pose *p) {
        p->uv.y = 1; p->packed.z = 2; p->padded = (float3)(3, 4, 5); p->colour.w = 6; p->cell.y = 7;
        p->turn.z = 8; p->skew.y_axis.x = 9; p->frame.z_axis.y = 10; p->model.w_axis.x = 11;
        p->place.translation.z = 12; p->phase.im = 13;
    }";
    let mut expected = Pose { padded: Vec3A::new(3.0, 4.0, 5.0), ..Pose::default() };
    (expected.uv.y, expected.packed.z, expected.colour.w, expected.cell.y) = (1.0, 2.0, 6.0, 7);
    (expected.turn.z, expected.skew.y_axis.x, expected.frame.z_axis.y) = (8.0, 9.0, 10.0);
    (expected.model.w_axis.x, expected.place.translation.z, expected.phase.im) = (11.0, 12.0, 13.0);
    for cl in each_opencl() {
        let mut pose = Buffer::from_value(&cl, &Pose::default()).unwrap();
        let program = cl.program(source).declare::<Pose>().build().unwrap();
        unsafe { program.kernel("edit").unwrap().launch(1, &mut pose) }.unwrap();
        assert_eq!(pose.to_value().unwrap(), expected);
    }
}

#[test]
fn a_packed_vector_is_not_taken_for_a_float3() {
    let cl = OpenCl::new().unwrap();
    let kernel =
        cl.program("kernel void one(global float3 *v) { v[1] = 1; }").build().unwrap().kernel("one").unwrap();
    let mut packed = Buffer::<Array<Vec3>>::create(&cl, 2).unwrap();
    assert!(unsafe { kernel.launch(1, &mut packed) }.unwrap_err().to_string().contains("Vec3"));
    let mut padded = Buffer::<Array<Vec3A>>::create(&cl, 2).unwrap();
    unsafe { kernel.launch(1, &mut padded) }.unwrap();
    assert_eq!(padded.to_vec().unwrap(), [Vec3A::ZERO, Vec3A::ONE]);
}

#[test]
fn mint_types_are_records_of_their_scalar() {
    #[derive(Schema, Debug, PartialEq)]
    struct Mesh {
        transform: mint::ColumnMatrix3x4<f32>,
        points: Vec<mint::Point3<i16>>,
    }
    let source = "kernel void edit(global Mesh *m) { Mesh_points_mut(m)[1].z = m->transform.w.y; }";
    let transform = [[0.0; 3], [0.0; 3], [0.0; 3], [0.0, 7.0, 0.0]].into();
    for cl in each_opencl() {
        let mut mesh =
            Buffer::from_value(&cl, &Mesh { transform, points: vec![[1, 2, 3].into(); 2] }).unwrap();
        let program = cl.program(source).declare::<Mesh>().build().unwrap();
        unsafe { program.kernel("edit").unwrap().launch(1, &mut mesh) }.unwrap();
        assert_eq!(mesh.read().unwrap().points, [[1, 2, 3].into(), [1, 2, 7].into()]);
    }
}

#[test]
fn vectors_convert_both_ways() {
    let ours = Float3::new(1.0, 2.0, 3.0);
    assert_eq!(Vec3::from(ours), Vec3::new(1.0, 2.0, 3.0));
    assert_eq!(Float3::from(Vec3A::from(ours)), ours);
    assert_eq!(Float3::from(mint::Vector3::from(ours)), ours);
    assert_eq!(Uint2::from(glam::UVec2::new(4, 5)), Uint2::new(4, 5));
}

#[derive(Schema, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
struct Volume {
    depth: u32,
    width: u32,
    #[schema(shape = [depth, 2, width])]
    cells: Vec<i32>,
}

#[test]
fn ndarray_views_are_the_buffers_own_memory() {
    for accelerator in each_accelerator() {
        let mut volume =
            Volume::bind(VolumeDims { depth: 3, width: 4 }).unwrap().allocate(&accelerator).unwrap();
        volume.write().unwrap().cells.as_ndarray_mut().index_axis_mut(Axis(2), 1).fill(5);
        let cells = volume.read().unwrap().cells;
        let view = ArrayView3::from(cells);
        assert_eq!((view.dim(), view.as_ptr(), view.sum()), ((3, 2, 4), cells.as_slice().as_ptr(), 30));
        assert_eq!((cells[[2, 1, 1]], cells.as_ndarray()[[2, 1, 2]]), (5, 0));
    }
}

#[test]
fn a_matrix_of_any_strides_is_copied_in_row_major_order() {
    let (host, matrix) = (Host::new(), array![[1, 2, 3], [4, 5, 6]]);
    assert_eq!(Array2::from_ndarray(&host, &matrix).unwrap().to_vec().unwrap(), [1, 2, 3, 4, 5, 6]);
    let transposed = Array2::from_ndarray(&host, matrix.t()).unwrap();
    assert_eq!(transposed.read().unwrap().array.as_ndarray(), matrix.t());
}

#[test]
fn an_empty_shape_that_ndarray_would_refuse_cannot_be_bound() {
    assert!(Array2::<u8>::create(&Host::new(), [0, usize::MAX]).is_err());
}

#[test]
fn rayon_visits_each_row_and_element_once() {
    for shape @ [height, width] in [[100, 7], [3, 0], [0, 3]] {
        let mut buffer = Array2::<u32>::create(&Host::new(), shape).unwrap();
        let mut array = buffer.write().unwrap().array;
        assert_eq!(array.par_rows_mut().enumerate().map(|(y, row)| row.fill(y as u32)).count(), height);
        array.par_iter_mut().for_each(|value| *value += 1);
        let sums: Vec<u32> = array.par_rows().map(|row| row.iter().sum()).collect();
        assert_eq!(sums, (1..=height).map(|y| (y * width) as u32).collect::<Vec<_>>());
        assert_eq!(array.par_iter().sum::<u32>(), sums.iter().sum::<u32>());
    }
}

#[test]
fn owned_forms_go_through_serde_and_are_checked_on_the_way_in() {
    let vectors = Array { length: 1, array: vec![Float3::new(1.0, 2.0, 3.0)] };
    assert_eq!(serde_json::to_string(&vectors).unwrap(), r#"{"length":1,"array":[[1.0,2.0,3.0]]}"#);
    let halves = Array2 { height: 1, width: 1, array: vec![Bfloat2::splat(bf16::PI)] };
    assert_eq!(
        serde_json::from_str::<Array2<Bfloat2>>(&serde_json::to_string(&halves).unwrap()).unwrap(),
        halves
    );
    let short: Volume = serde_json::from_str(r#"{"depth":1,"width":2,"cells":[1,2,3]}"#).unwrap();
    assert!(
        Buffer::from_value(&Host::new(), &short).unwrap_err().to_string().contains("`Volume.cells` has 3")
    );
}

#[kernel]
fn rotate(#[each] pose: &mut Pose) {
    let Complex { re, im } = pose.phase;
    pose.phase = Complex { re: -im, im: re };
    pose.packed.z = pose.uv.y + pose.frame.z_axis.z;
    pose.colour = pose.model.w_axis;
    pose.uv.x = pose.colour.w + pose.turn.w + pose.skew.y_axis.y + pose.padded.z;
}

#[test]
fn a_rust_kernel_uses_their_fields() {
    let start = Pose { phase: Complex::new(1.0, 2.0), uv: Vec2::Y, padded: Vec3A::Z, ..Pose::default() };
    let mut expected = start;
    rotate(&mut expected);
    assert_eq!((expected.uv.x, expected.packed.z), (4.0, 2.0));
    for accelerator in each_accelerator() {
        let mut poses = Buffer::<Array<Pose>>::from_slice(&accelerator, &[start]).unwrap();
        rotate::launch(&accelerator, 1, &mut poses).unwrap();
        assert_eq!(poses.to_vec().unwrap(), [expected]);
    }
}
