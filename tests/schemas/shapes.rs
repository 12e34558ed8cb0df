//! Arrays with several axes, nested schemas, and records stored by field.

use crate::{Csr, CsrDims, assert_edits, csr, each_accelerator, each_opencl, kernel, offsets};
use bufschema::prelude::*;

#[derive(Schema, Clone, Debug, PartialEq)]
struct Volume {
    depth: u8,
    width: u16,
    #[schema(shape = [depth, 2, width + 1])]
    cells: Vec<i32>,
}

fn volume() -> Volume {
    Volume { depth: 2, width: 2, cells: (0..12).collect() }
}

#[test]
fn a_shaped_view_is_indexed_by_element_and_by_row() {
    let mut buffer = Buffer::from_value(&Host::new(), &volume()).unwrap();
    let mut cells = buffer.write().unwrap().cells;
    cells[[1, 0, 2]] = -8;
    *cells.get_mut([0, 1, 0]).unwrap() = -3;
    cells.row_mut(1)[0] = -6;
    cells.rows_mut().for_each(|row| row[5] = 0);

    let cells = buffer.read().unwrap().cells;
    assert_eq!((cells.shape(), cells.len(), cells[[1, 0, 1]]), ([2, 2, 3], 12, 7));
    assert_eq!(cells.rows().collect::<Vec<_>>(), [[0, 1, 2, -3, 4, 0], [-6, 7, -8, 9, 10, 0]]);
    assert_eq!(
        (cells.get([0, 0, 3]), cells.get([2, 0, 0]), cells.get([0, usize::MAX, 0])),
        (None, None, None)
    );
}

#[test]
#[should_panic = "the index 3 is outside axis 2, whose length is 3"]
fn an_index_does_not_run_into_the_next_row() {
    let _ = Buffer::from_value(&Host::new(), &volume()).unwrap().read().unwrap().cells[[0, 0, 3]];
}

#[test]
fn rows_of_no_width_are_still_rows() {
    let mut empty = Array2::<u8>::create(&Host::new(), [3, 0]).unwrap();
    assert_eq!(empty.write().unwrap().array.rows_mut().map(|row| row.len()).collect::<Vec<_>>(), [0; 3]);
    assert_eq!(empty.read().unwrap().array.rows().len(), 3);
}

#[test]
fn a_kernel_indexes_by_axis() {
    let mut after = volume();
    after.cells[8] = 4 * 12;
    let body = "*Volume_cells_at_mut(m, 1, 0, 2) = *Volume_cells_at(m, 0, 1, 1) * Volume_cells_count(m);";
    assert_edits("Volume", &volume(), body, &after);
}

#[test]
fn a_stock_matrix_goes_to_a_plain_pointer() {
    let source =
        "kernel void run(global int *a) { a[get_global_id(1) * 3 + get_global_id(0)] *= get_global_id(1); }";
    for cl in each_opencl() {
        let mut matrix = Array2::from_slice(&cl, [2, 3], &[1, 2, 3, 4, 5, 6]).unwrap();
        unsafe { kernel::<i32>(&cl, source).launch([3, 2], (&mut matrix,)) }.unwrap();
        assert_eq!(matrix.read().unwrap().array.rows().collect::<Vec<_>>(), [[0, 0, 0], [4, 5, 6]]);
    }
}

#[derive(Schema, Clone, Debug, PartialEq)]
struct Scene {
    #[schema(nested)]
    ground: Csr,
    time: f32,
    #[schema(nested)]
    sky: Csr,
}

fn scene() -> Scene {
    Scene {
        ground: csr(),
        time: 1.0,
        sky: Csr { rows: 0, nnz: 1, row_start: vec![0], column: vec![9], value: vec![bf16::ONE] },
    }
}

#[test]
fn nested_schemas_have_their_own_dims_and_views() {
    let dims = SceneDims { ground: CsrDims { rows: 3, nnz: 5 }, sky: CsrDims { rows: 0, nnz: 1 } };
    let expected = vec![512, 516, 1024, 1536, 2048, 0, 2560, 2564, 3072, 3584, 4096];
    assert_eq!(offsets::<Scene>(dims), (expected, 4100));
    for accelerator in each_accelerator() {
        let mut buffer = Buffer::from_value(&accelerator, &scene()).unwrap();
        assert_eq!(buffer.dims(), dims);
        buffer.write().unwrap().sky.column[0] += 1;
        assert_eq!(buffer.read_field(Scene::SKY).unwrap().column, [10]);
        assert_eq!(buffer.overwrite_field(Scene::GROUND).unwrap().column, [0; 5]);
        buffer.set(Scene::GROUND, csr()).unwrap();
        assert_eq!(buffer.parts().ground.column.to_vec().unwrap(), csr().column);
    }
}

#[test]
fn one_c_function_serves_both_nested_schemas() {
    let mut after = scene();
    after.sky.column[0] = 2 + 5;
    let body = "global const Csr *ground = Scene_ground(m);
        Csr_column_mut(Scene_sky_mut(m))[0] = Csr_column(ground)[4] + ground->nnz;";
    assert_edits("Scene", &scene(), body, &after);
}

#[derive(Schema, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Particle {
    alive: bool,
    position: Float3,
    id: [u8; 3],
}

#[derive(Schema, Clone, Debug, PartialEq)]
struct Cloud {
    #[schema(soa)]
    particles: Vec<Particle>,
}

fn cloud(len: usize) -> Cloud {
    let particle =
        |i: usize| Particle { alive: i % 3 == 1, position: Float3::splat(i as f32), id: [i as u8, 1, 2] };
    Cloud { particles: (0..len).map(particle).collect() }
}

#[test]
fn records_stored_by_field_come_back_as_records() {
    assert_eq!(offsets::<Cloud>(CloudDims { particles: 33 }), (vec![0, 512, 1024, 2048], 2160));
    for accelerator in each_accelerator() {
        for len in [0, 1, 513, 150_001] {
            let buffer = Buffer::from_value(&accelerator, &cloud(len)).unwrap();
            assert!(buffer.to_value().unwrap() == cloud(len), "{len} records");
        }
        let mut buffer = Buffer::from_value(&accelerator, &cloud(3)).unwrap();
        buffer.write().unwrap().particles.alive[2] = true;
        assert_eq!(buffer.read().unwrap().particles.alive, [false, true, true]);
    }
}

#[test]
fn a_column_goes_to_a_kernel_by_accessor_or_alone() {
    let mut after = cloud(3);
    after.particles[2].position.y = 1.0;
    assert_edits(
        "Cloud",
        &cloud(3),
        "Cloud_particles_position_mut(m)[2].y = Cloud_particles_alive(m)[1];",
        &after,
    );

    for cl in each_opencl() {
        let run = kernel::<bool>(
            &cl,
            "kernel void run(global float3 *p, global const uchar *alive) { p[2].y = alive[1]; }",
        );
        let mut buffer = Buffer::from_value(&cl, &cloud(3)).unwrap();
        let columns = buffer.parts_mut().particles;
        unsafe { run.launch(1, (columns.position, columns.alive.as_ref())) }.unwrap();
        assert_eq!(buffer.to_value().unwrap(), after);
    }
}
