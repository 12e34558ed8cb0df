//! The command line of an example that takes at most one file.

use bufschema::Accelerator;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Runs `example` on the default accelerator. It gets a file only if the first line of `usage` has one.
pub fn main(usage: &str, example: impl FnOnce(&dyn Accelerator, Option<&Path>) -> Result<()>) -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let takes_file = usage.lines().next().is_some_and(|line| line.contains('['));
    let usage = format!("usage: {usage}\nBUFSCHEMA_DEVICE chooses the device.");
    let run = || {
        if arguments.iter().any(|it| it == "-h" || it == "--help") {
            println!("{usage}");
            return Ok(());
        }
        if arguments.len() > usize::from(takes_file) {
            return Err(format!("too many arguments\n\n{usage}").into());
        }
        let accelerator = bufschema::default_accelerator()?;
        println!("device: {}", accelerator.name());
        example(&accelerator, arguments.first().map(Path::new))
    };
    match run().inspect_err(|error| eprintln!("error: {error}")) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}
