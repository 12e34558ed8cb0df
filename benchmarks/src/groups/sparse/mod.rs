mod inputs;
pub mod sweep;
