use super::inputs::{self, Pattern, Pattern::*};
use crate::harness::Table;
use crate::peers::cuda::{self, Memory};
use crate::peers::cusparse::{self, Cusparse, Sparse};
use anyhow::Result;
use bufschema::prelude::*;
use bufschema_routines::sparse::{self, *};
use std::time::Instant;

fn time(mut f: impl FnMut() -> Result<()>, sync: impl Fn() -> Result<()>) -> Result<f64> {
    f()?;
    sync()?;
    let mut best = f64::MAX;
    let n = if std::env::var("SMALL").is_ok() { 1 } else { 10 };
    for _ in 0..2 {
        let t = Instant::now();
        for _ in 0..n {
            f()?;
        }
        sync()?;
        best = best.min(t.elapsed().as_secs_f64() * 1e6 / n as f64);
    }
    Ok(best)
}
fn knobs(text: &str) {
    *sweep::KNOBS.lock().unwrap() = text
        .split_whitespace()
        .map(|it| {
            let (a, b) = it.split_once('=').unwrap();
            (&*String::leak(a.into()), b.parse().unwrap())
        })
        .collect();
}
fn peer(name: &str, call: Result<cusparse::Call>) {
    match call.and_then(|c| time(c, cuda::synchronize)) {
        Ok(t) => println!("  cusparse {name}: {t:.1}"),
        Err(e) => println!("  cusparse {name}: {e}"),
    }
}
fn show(v: &str, r: Result<(f64, bool)>) {
    match r {
        Ok((t, ok)) => println!("  {v}: {t:.1}{}", if ok { "" } else { " WRONG" }),
        Err(e) => println!("  {v}: {e}"),
    }
}
// Lines of the plan: `case KIND PATTERN ROWS WIDTH`, then one line of knobs for each variant.
pub fn run(_: &mut Table) -> Result<()> {
    let cl = OpenCl::new()?;
    println!("{}", cl.name());
    let cu = if cuda::runs_on(cl.device()) { Some(Cusparse::new()?) } else { None };
    let sync = || Ok(cl.finish()?);
    let plan = std::fs::read_to_string(std::env::var("PLAN")?)?;
    let begin = Instant::now();
    for case in plan.split("case ").skip(1) {
        let mut lines = case.lines();
        let head: Vec<_> = lines.next().unwrap().split_whitespace().collect();
        let (mut rows, w): (usize, usize) = (head[2].parse()?, head[3].parse()?);
        if std::env::var("SMALL").is_ok() {
            rows = 27000;
        }
        println!("{head:?} at {:.1?}", begin.elapsed());
        knobs("");
        if head[0] == "vec" {
            let index: Vec<u32> = (0..rows / w).map(|i| (i * w + inputs::random(i) % w) as u32).collect();
            let v = SparseVector::<bf16> {
                size: rows as u32,
                nnz: index.len() as u32,
                value: inputs::values(index.len(), 1),
                index,
            };
            let yh = inputs::values::<bf16>(rows, 2);
            let (mut y, mut y2) = (BF16Array::from_slice(&cl, &yh)?, BF16Array::create(&cl, rows)?);
            println!("  copy {:.1}", time(|| Ok(y2.copy_from(&y)?), sync)?);
            if let Some(cu) = cu {
                let (x, y) = (Sparse::vector(&v)?, Memory::from_slice(&yh)?);
                peer("axpby", cu.axpby(1.0, &x, 0.5, &y));
                peer("gather", cu.gather(&y, &x));
                peer("scatter", cu.scatter(&x, &y));
                peer("spvv", cu.spvv(&x, &y, &mut 0.0));
            }
            for k in lines {
                knobs(k);
                let mut x = Buffer::from_value(&cl, &v)?;
                println!(
                    "  {k}: axpby {:.1} gather {:.1} scatter {:.1} spvv {:.1}",
                    time(|| Ok(axpby(1.0, &x, 0.5, &mut y)?), sync)?,
                    time(|| Ok(gather(&y, &mut x)?), sync)?,
                    time(|| Ok(scatter(&x, &mut y)?), sync)?,
                    time(|| Ok(spvv(&x, &y).map(drop)?), sync)?
                );
            }
            continue;
        }
        let p: Pattern =
            [Stencil, Laplacian, Banded, LooseBand, PowerLaw, Short, OneLongRow][head[1].parse::<usize>()?];
        let m = p.matrix::<bf16>(rows);
        println!("  {} nnz {}", p.name(), m.nnz);
        let mut a = Buffer::from_value(&cl, &m)?;
        let xh = inputs::values::<bf16>(rows * w, 2);
        let x = Array2::from_slice(&cl, [rows, w], &xh)?;
        let theirs = match cu {
            Some(cu) => Some((cu, Sparse::matrix(&m)?, Memory::from_slice(&xh)?)),
            None => None,
        };
        let mut replan = {
            let mut last = 2048;
            move |a: &mut Buffer<Csr<bf16>>| {
                let t = sweep::get("TILE", 2048);
                if t != last {
                    last = t;
                    a.parts_mut().row_start.slice(..1).unwrap().fill(0).unwrap();
                }
            }
        };
        if head[0] == "spmv" {
            let want: Vec<f32> = inputs::product(&m, &xh, 1);
            if let Some((cu, a, x)) = &theirs {
                let y = Memory::<f32>::zeros(rows)?;
                for alg in cusparse::SPMV_ALGORITHMS {
                    peer(&alg.to_string(), cu.spmv(alg, a, x, &y));
                    assert!(y.to_vec()? == want);
                }
            }
            let mut y = F32Array::create(&cl, rows)?;
            for k in lines {
                knobs(k);
                replan(&mut a);
                y.fill(f32::NAN)?;
                show(
                    k,
                    (|| {
                        let t = if k.contains("form") {
                            let t = Instant::now();
                            let p = PreparedCsr::new(&a)?;
                            cl.finish()?;
                            print!("  [{:?} {:.1?}]", p.packing(), t.elapsed());
                            time(|| Ok(p.spmv(1.0, &x, 0.0, &mut y)?), sync)?
                        } else {
                            time(|| Ok(spmv(1.0, &a, &x, 0.0, &mut y)?), sync)?
                        };
                        Ok((t, y.read()?.array == want))
                    })(),
                );
            }
        } else if head[0] == "spmm" {
            let want: Vec<bf16> = inputs::product(&m, &xh, w);
            if let Some((cu, a, x)) = &theirs {
                let y = Memory::<bf16>::zeros(rows * w)?;
                for alg in cusparse::SPMM_ALGORITHMS {
                    peer(&alg.to_string(), cu.spmm(alg, a, x, &y));
                    println!("    exact {}", y.to_vec()? == want);
                }
            }
            let mut y = Array2::<bf16>::create(&cl, [rows, w])?;
            for k in lines {
                knobs(k);
                replan(&mut a);
                y.fill(bf16::NAN)?;
                show(
                    k,
                    (|| {
                        Ok((
                            time(|| Ok(sparse::spmm(1.0, &a, &x, 0.0, &mut y)?), sync)?,
                            y.read()?.array.as_slice() == want,
                        ))
                    })(),
                );
            }
        } else {
            let want = inputs::sampled(&m, &xh, &xh, w);
            if let Some((cu, a, x)) = &theirs {
                peer("", cu.sddmm(x, x, a));
                println!("    exact {}", a.value.to_vec()? == want);
            }
            for k in lines {
                knobs(k);
                replan(&mut a);
                a.parts_mut().value.fill(bf16::NAN)?;
                show(
                    k,
                    (|| {
                        Ok((
                            time(|| Ok(sddmm(1.0, &x, &x, 0.0, &mut a)?), sync)?,
                            a.read_field(Csr::VALUE)? == want,
                        ))
                    })(),
                );
            }
        }
    }
    println!("done at {:.1?}", begin.elapsed());
    Ok(())
}
