//! Ranks the nodes of a graph by PageRank. Between the first step and the last, nothing moves.
//!
//! `cargo run --release --example pagerank -- [FILE.mtx]`

#[path = "../spmv/matrix_market.rs"]
mod matrix_market;
#[cfg(test)]
mod tests;

use bufschema::prelude::*;
use bufschema_routines::sparse::{Csr, CsrDims, CsrMut, PreparedCsr};
use indicatif::ProgressBar;
use matrix_market::Matrix;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The chance that a walker follows a link, and does not jump to any node.
const DAMPING: f32 = 0.85;

/// Each step shrinks the error by `DAMPING`, so these leave less than a millionth.
const STEPS: u64 = 90;

const USAGE: &str = "usage: pagerank [FILE.mtx]

Prints the ten nodes of highest PageRank. Each entry of the square Matrix Market matrix that is not
zero is a link from its row to its column. Without a file it generates a graph.
BUFSCHEMA_DEVICE chooses the device.";

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    if arguments.iter().any(|it| it == "-h" || it == "--help") {
        println!("{USAGE}");
        return ExitCode::SUCCESS;
    }
    let outcome = if arguments.len() > 1 { Err(USAGE.into()) } else { run(arguments.first().map(Path::new)) };
    match outcome.inspect_err(|error| eprintln!("error: {error}")) {
        Ok(()) => ExitCode::SUCCESS,
        Err(_) => ExitCode::FAILURE,
    }
}

fn run(path: Option<&Path>) -> Result<()> {
    let accelerator = bufschema::default_accelerator()?;
    println!("device: {}", accelerator.name());
    let graph = path.map_or_else(|| Ok(generate(1_000_000)), matrix_market::read)?;
    let walk = transitions(&accelerator, &graph)?;
    println!("graph:  {} nodes, {} links", walk.dims().rows, walk.dims().nnz);

    let start = Instant::now();
    let ranks = rank(&walk, &ProgressBar::new(STEPS))?;
    println!("time:   {:.2?} for {STEPS} steps, with the build and the transfers", start.elapsed());

    let mut nodes: Vec<_> = ranks.into_iter().zip(1..).collect();
    nodes.sort_by(|a, b| b.0.total_cmp(&a.0));
    println!("\n{:>10}  rank", "node");
    nodes.iter().take(10).for_each(|(rank, node)| println!("{node:>10}  {rank:.4e}"));
    Ok(())
}

/// Each node links to up to 15 others, and favours those with low numbers.
fn generate(nodes: usize) -> Matrix {
    let (mut rng, mut links) = (fastrand::Rng::with_seed(1), sprs::TriMatI::new((nodes, nodes)));
    for from in 0..nodes {
        for _ in 0..rng.usize(..16) {
            links.add_triplet(from, (rng.f64().powi(3) * nodes as f64) as usize, 1.0);
        }
    }
    links.to_csr()
}

/// Row `to` holds the chance of a step from each node to node `to`.
fn transitions(accelerator: &dyn Accelerator, graph: &Matrix) -> Result<Buffer<Csr<f32>>> {
    let (rows, columns) = graph.shape();
    if rows != columns {
        return Err(format!("the matrix is {rows} × {columns}, but a graph needs a square one").into());
    }
    let (mut out_links, mut incoming) = (vec![0_u32; rows], sprs::TriMatI::new((rows, rows)));
    for (_, (from, to)) in graph.iter().filter(|(value, _)| **value != 0.0) {
        out_links[from as usize] += 1;
        incoming.add_triplet(to as usize, from as usize, 1.0);
    }
    let incoming: Matrix = incoming.to_csr();
    let mut walk = Csr::bind(CsrDims { rows, columns, nnz: incoming.nnz() })?.allocate(accelerator)?;
    let CsrMut { row_start, column, value, .. } = walk.write()?;
    row_start.copy_from_slice(&incoming.proper_indptr());
    column.copy_from_slice(incoming.indices());
    for (chance, &from) in value.iter_mut().zip(incoming.indices()) {
        *chance = 1.0 / out_links[from as usize] as f32;
    }
    Ok(walk)
}

/// Solves `x = 1 + DAMPING * walk * x`. Scaled to a sum of 1, that is the PageRank in which a node
/// without links leads everywhere.
fn rank(walk: &Buffer<Csr<f32>>, progress: &ProgressBar) -> Result<Vec<f64>> {
    let (accelerator, nodes, walk) = (walk.accelerator(), walk.dims().rows, PreparedCsr::new(walk)?);
    let (mut x, mut next) = (F32Array::create(accelerator, nodes)?, F32Array::create(accelerator, nodes)?);
    for _ in 0..STEPS {
        next.fill(1.0)?;
        walk.spmv(DAMPING, &x, 1.0, &mut next)?;
        std::mem::swap(&mut x, &mut next);
        // Otherwise the bar would count the steps that are queued.
        accelerator.finish()?;
        progress.inc(1);
    }
    progress.finish_and_clear();
    let scores = x.read()?.array;
    let total: f64 = scores.iter().map(|&score| f64::from(score)).sum();
    Ok(scores.iter().map(|&score| f64::from(score) / total).collect())
}
