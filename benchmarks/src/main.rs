//! Times bufschema beside its peers, and prints one Markdown table for each group.
//!
//! Arguments name the groups to run. With none, it runs those that suit any machine.
//! `BUFSCHEMA_DEVICE` chooses the device.

#![allow(clippy::undocumented_unsafe_blocks, reason = "launches, and calls to peers, beside their kernels")]

mod groups;
mod harness;
mod peers;

use anyhow::{Context, Result, ensure};
use groups::{GROUPS, Group};
use harness::Table;

fn find(name: &str) -> Result<&'static Group> {
    GROUPS.iter().find(|group| group.name == name).with_context(|| {
        let list: String = GROUPS.iter().map(|it| format!("\n  {:<14}{}", it.name, it.about)).collect();
        format!("there is no group `{name}`. The groups are:{list}")
    })
}

fn main() -> Result<()> {
    let mut groups = std::env::args().skip(1).map(|name| find(&name)).collect::<Result<Vec<_>>>()?;
    if groups.is_empty() {
        groups.extend(GROUPS.iter().filter(|group| group.is_default));
    }
    let mut failed = Vec::new();
    for group in groups {
        if let Err(error) = (group.run)(&mut Table::new(group.name)) {
            eprintln!("`{}` failed: {error:#}", group.name);
            failed.push(group.name);
        }
    }
    ensure!(failed.is_empty(), "these groups failed: {}", failed.join(", "));
    Ok(())
}
