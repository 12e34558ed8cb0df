//! The Black-Scholes prices of European options.

use bufschema::prelude::*;
use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

#[derive(Schema, Clone, Copy)]
#[repr(C)]
pub struct Contract {
    pub spot: f32,
    pub strike: f32,
    pub years: f32,
    pub volatility: f32,
}

#[derive(Schema, Clone, Copy)]
#[repr(C)]
pub struct Prices {
    pub call: f32,
    pub put: f32,
}

const PEAK_DENSITY: f32 = FRAC_1_SQRT_2 * FRAC_2_SQRT_PI / 2.0;

/// The chance that a standard normal value is below `x`: Abramowitz and Stegun's formula 26.2.17.
#[device]
fn normal_below(x: f32) -> f32 {
    let t = 1.0 / (1.0 + 0.2316419 * x.abs());
    let series = t * (0.31938154 + t * (-0.35656378 + t * (1.7814779 + t * (-1.8212559 + t * 1.3302745))));
    let tail = PEAK_DENSITY * (-0.5 * x * x).exp() * series;
    if x > 0.0 { 1.0 - tail } else { tail }
}

#[kernel]
pub fn black_scholes(rate: f32, #[each] contract: &Contract, #[each] prices: &mut Prices) {
    let Contract { spot, strike, years, volatility } = *contract;
    let spread = volatility * years.sqrt();
    let d = ((spot / strike).ln() + rate * years) / spread + 0.5 * spread;
    let discounted = strike * (-rate * years).exp();
    let call = spot * normal_below(d) - discounted * normal_below(d - spread);
    *prices = Prices { call, put: call - spot + discounted };
}

/// Contracts on random terms.
pub fn book(count: usize) -> Vec<Contract> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut between = |low: f32, high: f32| low + (high - low) * random.f32();
    let contract = |_| Contract {
        spot: between(50.0, 150.0),
        strike: between(50.0, 150.0),
        years: between(0.1, 5.0),
        volatility: between(0.1, 0.6),
    };
    (0..count).map(contract).collect()
}
