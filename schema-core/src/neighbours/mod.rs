//! Ties to other crates, each behind the feature of its name.

#[cfg(feature = "glam")]
mod glam;
#[cfg(feature = "mint")]
mod mint;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "num-complex")]
mod num_complex;
#[cfg(feature = "rayon")]
mod rayon;
#[cfg(any(feature = "glam", feature = "mint", feature = "num-complex"))]
mod record;
