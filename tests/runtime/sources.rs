//! Source text, files, includes, macros and build errors.

use crate::messages::refused;
use bufschema::Result;
use bufschema::opencl::ProgramBuilder;
use bufschema::prelude::*;
use tempfile::TempDir;

const MAIN: &str = "kernel void k(global float *out) { *out = VALUE; }\n";

/// What the kernel `k` writes.
fn value(builder: ProgramBuilder) -> Result<f32> {
    let program = builder.build()?;
    let mut out = F32Array::create(program.accelerator(), 1)?;
    unsafe { program.kernel("k")?.launch(1, &mut out)? };
    Ok(out.read()?.array[0])
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, text)).unwrap();
    }
    folder
}

/// The value of `main.cl`, which has `top` ahead of its kernel.
fn with_files(top: &str, files: &[(&str, &str)]) -> Result<f32> {
    let folder = folder(&[files, &[("main.cl", &format!("{top}\n{MAIN}"))]].concat());
    value(OpenCl::new()?.program_file(folder.path().join("main.cl")))
}

#[test]
fn with_no_settings_the_source_is_built_as_given() {
    let source = "typedef int bf16;\nkernel void a(void) {}\nkernel void b(void) {}";
    let program = OpenCl::new().unwrap().program(source).build().unwrap();
    assert_eq!(program.source(), source);
    refused(program.kernel("c"), &["`c`", "a, b"]);
    refused(program.kernel("a\0"), &["no kernel"]);
    refused(program.accelerator().program("").build().unwrap().kernel("a"), &["none"]);
}

#[test]
fn a_build_error_has_the_users_own_line_numbers() {
    let cl = OpenCl::new().unwrap();
    let source = "kernel void k(global float *x) {\n\n    x[0] = missing;\n}";
    refused(cl.program(source).build(), &[":3:", "missing", cl.name()]);
    refused(cl.program(source).declare::<Array<bf16>>().define("A", 1).build(), &["source:3:", "missing"]);
    let files = [("good.h", "#define VALUE 1\n\n\n\n"), ("bad.h", "\nint f(void) { return missing; }")];
    refused(with_files("#include \"good.h\"\n#include \"bad.h\"", &files), &["bad.h:2:"]);
    refused(with_files("#include \"good.h\"\nconstant int x = missing;", &files), &["main.cl:2:"]);
    refused(
        with_files("#if 0\n#include \"good.h\"\n#endif\nconstant int x = missing;", &files),
        &["main.cl:4:"],
    );
    refused(with_files("\n#include \"absent.h\"", &[]), &["main.cl:2:", "absent.h"]);
}

#[test]
fn what_the_compiler_cannot_take_is_refused() {
    let cl = OpenCl::new().unwrap();
    refused(cl.program_file("no such file.cl").build(), &["no such file.cl"]);
    refused(cl.program_file(std::env::temp_dir()).build(), &["cannot read"]);
    refused(cl.program("kernel\0").build(), &["NUL"]);
    refused(cl.program(MAIN).option("-a\0").build(), &["NUL"]);
    refused(cl.program(MAIN).define("VALUE", 1).option("-cl-no-such-option").build(), &["no-such-option"]);
    refused(cl.program(MAIN).define("A B", 1).build(), &["\"A B\"", "identifier"]);
    for value in ["1\n#error", "1 /*", "1 \\"] {
        refused(cl.program(MAIN).define("VALUE", value).build(), &["one whole line"]);
    }
}

#[test]
fn a_macro_keeps_the_type_of_its_value() {
    let cl = OpenCl::new().unwrap();
    let of = |expression: &str| cl.program(MAIN).define("VALUE", "replaced").define("VALUE", expression);
    assert_eq!(value(of("1 / X").define("X", 2.0f32)).unwrap(), 0.5);
    assert_eq!(value(of("1 / X + sizeof(X)").define("X", 2.0f64)).unwrap(), 8.5);
    assert_eq!(value(of("1-X + Y").define("X", -2).define("Y", true)).unwrap(), 4.0);
    assert_eq!(value(of("X").define("X", 1e30f32)).unwrap(), 1e30);
    assert_eq!(value(of("X").define("X", f32::NEG_INFINITY)).unwrap(), f32::NEG_INFINITY);
    assert_eq!(value(of("sizeof(\"a \\\" b\") + X").option("-D X=1")).unwrap(), 7.0);
}

#[test]
fn an_include_is_found_beside_its_file_and_then_in_the_folders() {
    let files = folder(&[
        ("odd 'name' é/main.cl", &format!("#include \"sub/a.h\"\n  #  include <c.h> // why\n{MAIN}")),
        ("odd 'name' é/sub/a.h", "#include \"b.h\""),
        ("odd 'name' é/sub/b.h", "#define B 1"),
        ("other one/b.h", "#define B 2"),
        ("other one/c.h", "/*\n#include \"c.h\"\n*/\n#define VALUE (B + 10)"),
    ]);
    let builder = OpenCl::new().unwrap().program_file(files.path().join("odd 'name' é/main.cl"));
    assert_eq!(value(builder.include_dir(files.path().join("other one"))).unwrap(), 11.0);
}

#[test]
fn an_include_that_a_macro_names_is_found_too() {
    assert_eq!(
        with_files("#define NAME \"a.h\"\n#include NAME", &[("a.h", "#define VALUE 3")]).unwrap(),
        3.0
    );
}

#[test]
fn headers_that_include_each_other_take_effect_once() {
    for (open, close) in [
        ("#pragma once", ""),
        ("#ifndef GUARD\n#define GUARD", "#endif"),
        ("#if !defined(GUARD)\n#define GUARD 1", "#endif // GUARD"),
        ("#ifdef GUARD\n#else\n#define GUARD", "#endif"),
    ] {
        let header = |own: &str, other| {
            format!("{open}\n#include \"{other}.h\"\nconstant int {own} = 2;\n{close}")
                .replace("GUARD", &own.to_uppercase())
        };
        let top = "#if 0\n#include \"a.h\"\n#endif\n#include \"a.h\"\n#include \"b.h\"\n#define VALUE a + b";
        assert_eq!(with_files(top, &[("a.h", &header("a", "b")), ("b.h", &header("b", "a"))]).unwrap(), 4.0);
    }
    refused(
        with_files("#include \"a.h\"", &[("a.h", "#include \"a.h\"\n#include \"a.h\"")]),
        &["includes itself"],
    );
}

#[test]
fn a_header_is_used_again_once_its_guard_is_undefined() {
    let top = "#define N a\n#include \"t.h\"\n#undef T\n#undef N\n#define N b\n#include \"t.h\"\n#define VALUE a + b";
    assert_eq!(
        with_files(top, &[("t.h", "#ifndef T\n#define T\nconstant int N = 2;\n#endif")]).unwrap(),
        4.0
    );
}

#[test]
fn files_are_read_as_editors_save_them() {
    let cl = OpenCl::new().unwrap();
    let header = "// déjà vu\n#define VALUE \\\n    5\n";
    let main = format!("#include \"a.h\"\n{MAIN}");
    let run = |save: fn(&str) -> Vec<u8>| {
        let files = folder(&[]);
        std::fs::write(files.path().join("a.h"), save(header)).unwrap();
        std::fs::write(files.path().join("main.cl"), save(&main)).unwrap();
        value(cl.program_file(files.path().join("main.cl")))
    };
    assert_eq!(run(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into()).unwrap(), 5.0);
    assert_eq!(run(|text| text.trim_end().replace('\n', "\r").into()).unwrap(), 5.0);
    assert_eq!(run(|text| text.chars().map(|latin| latin as u8).collect()).unwrap(), 5.0);
    refused(run(|text| text.encode_utf16().flat_map(u16::to_le_bytes).collect()), &["main.cl", "UTF-8"]);
}

#[test]
fn a_kernel_and_a_parameter_may_have_the_names_of_built_in_functions() {
    let cl = OpenCl::new().unwrap();
    let source = "kernel void normalize(global float *out, float step, int min) { *out = step + min; }";
    let program = cl.program(source).build().unwrap();
    assert!(program.kernel_names().eq(["normalize"]));
    let (kernel, mut out) = (program.kernel("normalize").unwrap(), F32Array::create(&cl, 1).unwrap());
    refused(unsafe { kernel.launch(1, (&mut out, 0.5, 2)) }, &["`normalize`", "`float step`"]);
    unsafe { kernel.launch(1, (&mut out, 0.5f32, 2)) }.unwrap();
    assert_eq!(out.to_vec().unwrap(), [2.5]);
}

#[test]
fn a_schema_that_was_not_declared_gets_a_hint() {
    let built = OpenCl::new().unwrap().program("kernel void k(global World *world) {}").build();
    refused(built, &["'World'", "`declare`"]);
}

#[test]
fn a_file_that_the_source_only_tests_for_is_seen_once_it_is_there() {
    let (folder, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let cl = OpenCl::builder().cache(Some(cache.path().into())).build().unwrap();
    let source =
        "#if __has_include(\"extra.h\")\nkernel void extra(int x) {}\n#endif\nkernel void k(int x) {}";
    let kernels = || cl.program(source).include_dir(folder.path()).build().unwrap().kernel_names().count();
    assert_eq!(kernels(), 1);
    std::fs::write(folder.path().join("extra.h"), "").unwrap();
    assert_eq!(kernels(), 2);
}

#[test]
fn a_change_to_a_file_that_a_macro_names_is_seen() {
    let (cl, files) = (OpenCl::new().unwrap(), folder(&[]));
    let source = format!("#define NAME \"a.h\"\n#include NAME\n{MAIN}");
    for number in [1.0, 2.0] {
        std::fs::write(files.path().join("a.h"), format!("#define VALUE {number}")).unwrap();
        assert_eq!(value(cl.program(&source).include_dir(files.path())).unwrap(), number);
    }
}
