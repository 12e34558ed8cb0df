//! Timing, and the table of results.

mod table;
mod timing;

pub use table::{Amount, Row, Table, size};
pub use timing::{median, race};
