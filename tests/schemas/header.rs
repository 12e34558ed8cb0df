//! One header serves OpenCL C and the host's C.

use crate::{Csr, csr, device, gcc};
use bufschema::opencl::Declarations;
use bufschema::prelude::*;

#[derive(Schema, Clone, Copy)]
#[repr(u8)]
#[allow(dead_code, reason = "only C reads it")]
enum Paint {
    Clear,
    Grey { level: f32 },
}

#[derive(Schema)]
struct Sheet {
    rows: u32,
    origin: Float3,
    depth: i64,
    #[schema(shape = [rows, 2])]
    cells: Vec<Paint>,
    notes: Vec<i8>,
}

fn sheet() -> Sheet {
    let cells = vec![Paint::Clear, Paint::Grey { level: 0.25 }];
    Sheet { rows: 1, origin: Float3::new(1.0, 2.0, 3.0), depth: -1 << 40, cells, notes: vec![-5] }
}

#[test]
fn the_declarations_are_as_recorded() {
    let text = Declarations::new().declare::<Sheet>().to_opencl_c();
    let (_prelude, own) = text.rsplit_once("#endif\n").unwrap();
    assert!(own == include_str!("sheet.cl"), "sheet.cl would now be:\n{own}");
}

#[test]
fn a_host_program_reads_the_bytes_of_a_buffer() {
    let header = Declarations::new().declare::<Sheet>().to_header();
    let other = Declarations::new().declare::<Csr>().to_header();
    let main = r#"
        int main(void) {
            Sheet *m = aligned_alloc(512, 4096);
            if (!fread(m, 1, 4096, stdin)) return 1;
            const Paint *cell = Sheet_cells_at(m, 0, 1);
            Sheet_notes_mut(m)[0] *= 2;
            printf("%g %lld %d %g %d", m->origin.s[2], (long long)m->depth, cell->tag == Paint_Grey, cell->Grey.level, Sheet_notes(m)[0]);
        }"#;
    // System headers come first, and the headers can be repeated and combined.
    let source = format!(
        "#define _DEFAULT_SOURCE\n#include <stdio.h>\n#include <stdlib.h>\n{header}{other}{header}{main}"
    );
    let bytes = Buffer::from_value(&Host::new(), &sheet()).unwrap().to_bytes().unwrap();
    assert_eq!(gcc::run(&source, &bytes), "3 -1099511627776 1 0.25 -10");
}

#[test]
fn a_kernel_can_include_the_header_in_place_of_declare() {
    let folder = tempfile::tempdir().unwrap();
    let header = Declarations::new().declare::<Csr>().declare::<Sheet>().to_header();
    std::fs::write(folder.path().join("schemas.h"), header).unwrap();
    let source = "#include \"schemas.h\"
        kernel void run(global Csr *m) { Csr_column_mut(m)[0] = bf16_to_float(Csr_value(m)[4]); }";
    let cl = device();
    let program = cl.program(source).include_dir(folder.path()).existing::<Csr>("Csr").option("-Werror");
    let mut m = Buffer::from_value(&cl, &csr()).unwrap();
    unsafe { program.build().unwrap().kernel("run").unwrap().launch(1, (&mut m,)) }.unwrap();
    assert_eq!(m.read().unwrap().column[0], 5);
}
