//! The time to build a crate of 100 derived structs, once its dependencies are built.

use crate::harness::{Row, Table, race};
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

const STRUCTS: usize = 100;
const FIELDS: &str = "pub id: u32, pub mass: f32, pub charge: i32, pub position: [f32; 4], pub age: f32,";

/// A crate with one dependency, in a folder of `target/` that keeps the dependency built.
struct Crate(PathBuf);

impl Crate {
    fn new(name: &str, dependency: &str) -> Result<Self> {
        let folder = workspace()?.join("target/derive-time").join(name);
        std::fs::create_dir_all(&folder)?;
        let manifest = format!(
            "[package]\nname = \"{name}\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n\
             [dependencies]\n{dependency}\n[workspace]\n"
        );
        std::fs::write(folder.join("Cargo.toml"), manifest)?;
        std::fs::copy(workspace()?.join("Cargo.lock"), folder.join("Cargo.lock"))?;
        Ok(Self(folder))
    }

    /// Writes `item` once for each struct, with a new name for `NAME`, and builds that afresh.
    fn build(&self, item: &str, profile: &str) -> Result<()> {
        let source: String =
            (0..STRUCTS).map(|index| item.replace("NAME", &format!("S{index}")) + "\n").collect();
        std::fs::write(self.0.join("lib.rs"), source)?;
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(["build", "--profile", profile, "--target-dir", "../target"]);
        let output =
            cargo.current_dir(&self.0).env("CARGO_INCREMENTAL", "0").output().context("starting cargo")?;
        let log = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success() && log.contains("Compiling"), "nothing was built:\n{log}");
        Ok(())
    }
}

fn workspace() -> Result<&'static Path> {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("the benchmarks are in a workspace")
}

pub fn run(table: &mut Table) -> Result<()> {
    let ours = Crate::new("with-bufschema", "bufschema = { path = \"../../..\" }")?;
    let theirs = Crate::new("with-encase", "encase = \"0.13\"")?;
    let record =
        |derive| format!("#[derive({derive}, Clone, Copy)] #[repr(C)] pub struct NAME {{ {FIELDS} }}");
    let with_array = |derive, setting| {
        format!("#[derive({derive})] pub struct NAME {{ {FIELDS} {setting} pub values: Vec<f32> }}")
    };
    let cases = [
        ("records", record("bufschema::Schema"), record("encase::ShaderType")),
        (
            "structs with a runtime array",
            with_array("bufschema::Schema", ""),
            with_array("encase::ShaderType", "#[shader(size(runtime))]"),
        ),
    ];
    for (what, our_item, their_item) in cases {
        for profile in ["dev", "release"] {
            let [our_time, their_time] =
                race([&mut || ours.build(&our_item, profile), &mut || theirs.build(&their_item, profile)])?;
            let row = Row::new(format!("build {STRUCTS} {what}, `{profile}` profile"), our_time);
            table.add("the host", row.peer("encase", their_time, 1.0));
        }
    }
    Ok(())
}
