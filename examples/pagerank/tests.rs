//! The example against the textbook iteration in f64.

use super::*;
use bufschema::opencl::MemoryPath;

fn ranks(accelerator: &dyn Accelerator, graph: &Matrix) -> Result<Vec<f64>> {
    rank(&transitions(accelerator, graph)?, &ProgressBar::hidden())
}

fn parse(body: &str) -> Matrix {
    matrix_market::parse(&format!("%%MatrixMarket matrix coordinate real general\n{body}")).unwrap()
}

fn textbook(graph: &Matrix) -> Vec<f64> {
    let (nodes, damping) = (graph.rows() as f64, f64::from(DAMPING));
    (0..150).fold(vec![1.0 / nodes; graph.rows()], |ranks, _| {
        let mut next = vec![0.0; ranks.len()];
        for (links, rank) in graph.outer_iterator().zip(ranks) {
            links.indices().iter().for_each(|&to| next[to as usize] += damping * rank / links.nnz() as f64);
        }
        let jumps = (1.0 - next.iter().sum::<f64>()) / nodes;
        next.into_iter().map(|rank| rank + jumps).collect()
    })
}

#[test]
fn ranks_agree_and_come_down_once() {
    let (graph, cl) = (generate(2000), OpenCl::builder().memory_path(MemoryPath::Discrete).build().unwrap());
    let expected = textbook(&graph);
    for accelerator in [cl.handle(), Host::new().handle()] {
        let found = ranks(&accelerator, &graph).unwrap();
        let error: f64 = found.iter().zip(&expected).map(|(a, b)| (a - b).abs()).sum();
        assert!(error < 2e-6, "{error} on {accelerator:?}");
    }
    assert!(cl.transfers().downloads < 10, "{:?}", cl.transfers());
}

#[test]
fn a_stored_zero_is_no_link() {
    let found = ranks(&Host::new(), &parse("2 2 2\n1 2 -3\n2 1 0\n")).unwrap();
    assert!((found[0] - 1.0 / 2.85).abs() < 1e-6 && (found[1] - 1.85 / 2.85).abs() < 1e-6, "{found:?}");
}

#[test]
fn a_matrix_must_be_square() {
    let error = ranks(&Host::new(), &parse("2 3 1\n1 3 1\n")).unwrap_err();
    assert_eq!(error.to_string(), "the matrix is 2 × 3, but a graph needs a square one");
}
