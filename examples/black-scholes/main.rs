//! Prices a million options: every argument is `#[each]`, so the kernel has no index at all.
//!
//! `cargo run --release --example black-scholes`

#[cfg(test)]
#[path = "../../tests/support/accelerators.rs"]
mod accelerators;
#[path = "../support/command.rs"]
mod command;
mod kernel;

use bufschema::prelude::*;
use command::Result;
use kernel::{Contract, Prices, black_scholes, book};

const RATE: f32 = 0.04;

fn main() -> std::process::ExitCode {
    command::main("black-scholes\n\nPrices a million options, and prints the first few.", |accelerator, _| {
        let contracts = book(1_000_000);
        let prices = price(accelerator, RATE, &contracts)?;
        println!("\n    spot  strike   years    vol.    call     put");
        for (it, Prices { call, put }) in contracts.iter().zip(&prices).take(5) {
            let cells = [it.spot, it.strike, it.years, it.volatility, *call, *put];
            println!("{}", cells.map(|cell| format!("{cell:8.2}")).concat());
        }
        check(contracts.iter().zip(&prices).step_by(1000))?;
        println!("\none in 1000 was checked against its expected payoff");
        Ok(())
    })
}

fn price(accelerator: &dyn Accelerator, rate: f32, contracts: &[Contract]) -> Result<Vec<Prices>> {
    let contracts = Buffer::from_slice(accelerator, contracts)?;
    let mut prices = Buffer::create(accelerator, contracts.len())?;
    black_scholes::launch(accelerator, contracts.len(), (rate, &contracts, &mut prices))?;
    Ok(prices.to_vec()?)
}

/// The discounted payoffs of the call and the put, summed over the normal distribution in `f64`.
fn expected_payoffs(it: &Contract) -> Double2 {
    const STEP: f64 = 0.002;
    let [spot, strike, years, volatility, rate] =
        [it.spot, it.strike, it.years, it.volatility, RATE].map(f64::from);
    let (spread, mut sums) = (volatility * years.sqrt(), Double2::splat(0.0));
    for z in (-5000..5000).map(|index| f64::from(index) * STEP) {
        let gain = spot * (spread * (z - spread / 2.0)).exp() - strike * (-rate * years).exp();
        sums += Double2::new(gain.max(0.0), (-gain).max(0.0)) * (-z * z / 2.0).exp();
    }
    sums * (STEP / std::f64::consts::TAU.sqrt())
}

fn check<'a>(priced: impl Iterator<Item = (&'a Contract, &'a Prices)>) -> Result<()> {
    for (contract, prices) in priced {
        let (found, expected) =
            (Double2::new(prices.call.into(), prices.put.into()), expected_payoffs(contract));
        if !(..2e-4).contains(&found.distance(expected)) {
            return Err(format!("got the prices {found:?}, not {expected:?}").into());
        }
    }
    Ok(())
}

#[test]
fn prices_are_expected_payoffs() {
    let contracts = book(67);
    for accelerator in accelerators::each_accelerator() {
        check(contracts.iter().zip(&price(&accelerator, RATE, &contracts).unwrap())).unwrap();
    }
}
