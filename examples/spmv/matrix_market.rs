//! Reads a Matrix Market file with `sprs`.
//!
//! `sprs` trusts the sizes and indices of a file, and its errors name no line. So they are checked
//! here, and it gets the file without comments and blank lines.

use sprs::io::{IoError, read_matrix_market_from_bufread};
use sprs::num_kinds::Pattern;
use sprs::{CsMatI, TriMatI};
use std::path::Path;

/// A matrix in CSR form: sorted rows, symmetry expanded, and repeated entries summed.
pub type Matrix = CsMatI<f64, u32>;

/// The most rows or columns.
const MAX_SIDE: usize = 1 << 28;
/// The most entries in a file. Twice as many, for a symmetric one, still fit a `u32`.
const MAX_ENTRIES: usize = (u32::MAX / 2) as usize;

/// Reads a real, integer or pattern matrix in coordinate form. An error names the file and the line.
pub fn read(path: &Path) -> Result<Matrix, String> {
    let bytes = std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    parse(&String::from_utf8_lossy(&bytes)).map_err(|reason| format!("{}: {reason}", path.display()))
}

/// A line that is not blank, with its number.
#[derive(Clone, Copy)]
struct Line<'a>(usize, &'a str);

impl Line<'_> {
    fn error(self, reason: &str) -> String {
        let start: String = self.1.chars().take(60).collect();
        format!("line {}, {start:?}: {reason}", self.0)
    }

    fn numbers(self) -> impl Iterator<Item = Option<usize>> {
        self.1.split_whitespace().map(|word| word.parse().ok())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Values {
    Real,
    Pattern,
}

/// [`read`], from the text of a file.
pub fn parse(text: &str) -> Result<Matrix, String> {
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r')).zip(1..);
    let mut lines = lines.map(|(line, number)| Line(number, line.trim())).filter(|line| !line.1.is_empty());
    let (values, symmetry) = banner(lines.next().ok_or("the file is empty")?)?;
    let mut lines = lines.filter(|line| !line.1.starts_with('%'));
    let size_line = lines.next().ok_or("the file ends before the line `rows columns entries`")?;
    let [rows, columns, entries] = sizes(size_line, symmetry != "general")?;

    let field = if values == Values::Real { "real" } else { "pattern" };
    let mut clean = format!("%%MatrixMarket matrix coordinate {field} {symmetry}\n{}\n", size_line.1);
    let found = lines.clone().count();
    if found != entries {
        return Err(size_line.error(&format!("this announces {entries} entries, but {found} follow")));
    }
    for line in lines.clone() {
        check_indices(line, [rows, columns], symmetry == "skew-symmetric")?;
        clean.extend([line.1, "\n"]);
    }

    let mut rest = clean.as_bytes();
    let triplets: Result<TriMatI<f64, u32>, IoError> = match values {
        Values::Real => read_matrix_market_from_bufread(&mut rest),
        Values::Pattern => read_matrix_market_from_bufread(&mut rest).map(ones),
    };
    triplets.map(|triplets| triplets.to_csr()).map_err(|error| {
        let unread = rest.iter().filter(|&&byte| byte == b'\n').count();
        let form =
            if values == Values::Real { "`row column value`, as in `3 1 -2.5e3`" } else { "`row column`" };
        let line = lines.nth(entries.saturating_sub(unread + 1));
        line.map_or_else(|| error.to_string(), |line| line.error(&format!("an entry must be {form}")))
    })
}

fn ones(pattern: TriMatI<Pattern, u32>) -> TriMatI<f64, u32> {
    let (rows, columns) = (pattern.row_inds().to_vec(), pattern.col_inds().to_vec());
    TriMatI::from_triplets(pattern.shape(), rows, columns, vec![1.0; pattern.nnz()])
}

/// The kind of values, and the symmetry.
fn banner(line: Line<'_>) -> Result<(Values, String), String> {
    let lower = line.1.to_lowercase();
    let ["%%matrixmarket", "matrix", format, field, symmetry] =
        lower.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return Err(line.error("the file must start like `%%MatrixMarket matrix coordinate real general`"));
    };
    if format != "coordinate" {
        return Err(line.error("only sparse files, in the `coordinate` format, can be read"));
    }
    let values = match field {
        "real" | "integer" => Values::Real,
        "pattern" => Values::Pattern,
        _ => return Err(line.error("the values must be `real`, `integer` or `pattern`")),
    };
    match (symmetry, values) {
        ("general" | "symmetric", _) | ("skew-symmetric", Values::Real) => Ok((values, symmetry.into())),
        _ => Err(line.error("the symmetry must be `general`, `symmetric` or, with values, `skew-symmetric`")),
    }
}

fn sizes(line: Line<'_>, is_square: bool) -> Result<[usize; 3], String> {
    let [Some(rows), Some(columns), Some(entries)] = line.numbers().collect::<Vec<_>>()[..] else {
        return Err(line.error("expected three whole numbers: `rows columns entries`"));
    };
    if rows.max(columns) > MAX_SIDE || entries > MAX_ENTRIES {
        return Err(
            line.error(&format!("the limits are {MAX_SIDE} rows or columns, and {MAX_ENTRIES} entries"))
        );
    }
    if is_square && rows != columns {
        return Err(line.error("a symmetric matrix must be square"));
    }
    Ok([rows, columns, entries])
}

fn check_indices(line: Line<'_>, [rows, columns]: [usize; 2], is_skew: bool) -> Result<(), String> {
    let mut numbers = line.numbers();
    let (Some(Some(row)), Some(Some(column))) = (numbers.next(), numbers.next()) else {
        return Err(
            line.error("an entry must start with two whole numbers, `row column`, with a space between")
        );
    };
    if !((1..=rows).contains(&row) && (1..=columns).contains(&column)) {
        return Err(
            line.error(&format!("the entry is outside the {rows} × {columns} matrix; indices start at 1"))
        );
    }
    if is_skew && row == column {
        return Err(line.error("a skew-symmetric matrix has no entries on its diagonal"));
    }
    Ok(())
}
