//! The host's C compiler.

use std::fs::File;
use std::process::Command;

/// Builds a C program with every warning an error, runs it on `input`, and gives its output.
pub fn run(source: &str, input: &[u8]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let [source_path, program, input_path] = ["main.c", "main", "input"].map(|name| folder.path().join(name));
    std::fs::write(&source_path, source).unwrap();
    std::fs::write(&input_path, input).unwrap();
    let mut gcc = Command::new("gcc");
    gcc.args(["-std=c11", "-pedantic", "-Wall", "-Wextra", "-Werror", "-o"]).args([&program, &source_path]);
    output(&mut gcc);
    output(Command::new(program).stdin(File::open(input_path).unwrap()))
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?} did not start: {error}"));
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
