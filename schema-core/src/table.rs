//! Text tables.

use std::fmt;

/// Writes each row on a new line. The first `text` columns align left, and the others right.
pub(crate) fn write<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    rows: &[[String; N]],
    text: usize,
) -> fmt::Result {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    for row in rows {
        writeln!(f)?;
        for (column, (cell, width)) in row.iter().zip(widths).enumerate() {
            if column < text {
                write!(f, "  {cell:<width$}")?;
            } else {
                write!(f, "  {cell:>width$}")?;
            }
        }
    }
    Ok(())
}
