//! The example on small files, with products worked out by hand. `x` starts 1, 1.125, 1.25.

use super::*;

fn file(kind: &str, body: &str) -> String {
    format!("%%MatrixMarket matrix coordinate {kind}\n% a comment\n{body}")
}

/// The product, on which the host and the OpenCL device must agree.
fn product_of(matrix: &Matrix) -> Result<Vec<f32>, Box<dyn Error>> {
    let on = |accelerator: &dyn Accelerator| -> Result<_, Box<dyn Error>> {
        let (m, x) = (to_buffer(accelerator, matrix)?, vector(matrix.cols()));
        let y = multiply(accelerator, &m, &x)?.y;
        check(m.read()?, &x, &y)?;
        Ok(y)
    };
    let y = on(&Host::new())?;
    assert_eq!(on(&OpenCl::new()?)?, y);
    Ok(y)
}

fn product(text: &str) -> Result<Vec<f32>, Box<dyn Error>> {
    product_of(&matrix_market::parse(text)?)
}

#[test]
fn each_kind_of_file_gives_its_product() {
    let cases: [(_, _, &[f32]); 9] = [
        ("real general", "2 3 3\n2 3 4\n1 1 2e0\n1 2 -8\n", &[-7.0, 5.0]),
        ("integer general", "3 1 1\n3 1 -7\n", &[0.0, 0.0, -7.0]),
        ("real symmetric", "2 2 2\n1 1 1\n2 1 8\n", &[10.0, 8.0]),
        ("real skew-symmetric", "2 2 1\n2 1 8\n", &[-9.0, 8.0]),
        ("pattern symmetric", "3 3 2\n3 1\n2 2\n", &[1.25, 1.125, 1.0]),
        // Repeated entries add up, and values round to eight bits.
        ("real general", "1 1 2\n1 1 1\n1 1 2\n", &[3.0]),
        ("real general", "1 1 1\n1 1 257\n", &[256.0]),
        ("real general", "2 2 0\n", &[0.0, 0.0]),
        ("real general", "0 0 0\n", &[]),
    ];
    for (kind, body, expected) in cases {
        assert_eq!(product(&file(kind, body)).unwrap(), expected, "{kind}: {body}");
    }
}

#[test]
fn an_untidy_file_reads_as_a_clean_one() {
    let untidy = "\u{feff}\r\n%%matrixmarket  MATRIX Coordinate Real General \r\n\r\n 2\t3 2\r\n% why\r\n\r\n1 1 +2.\r 2 3 .4E1";
    assert_eq!(
        matrix_market::parse(untidy),
        matrix_market::parse(&file("real general", "2 3 2\n1 1 2\n2 3 4\n"))
    );
}

#[test]
fn a_malformed_file_gets_an_error_that_names_the_cause() {
    let real = |body| file("real general", body);
    let cases = [
        (String::new(), "the file is empty"),
        ("1 1 1\n1 1 1\n".into(), "line 1, \"1 1 1\": the file must start like"),
        ("%%MatrixMarket matrix array real general\n1 1\n1\n".into(), "`coordinate` format"),
        (file("complex general", "1 1 1\n1 1 1 0\n"), "`real`, `integer` or `pattern`"),
        (file("real hermitian", "1 1 0\n"), "the symmetry must be"),
        (file("real symmetric", "1 2 0\n"), "must be square"),
        (file("real skew-symmetric", "1 1 1\n1 1 1\n"), "diagonal"),
        (file("pattern general", "1 1 1\n1 1 5\n"), "line 4, \"1 1 5\": an entry must be `row column`"),
        (real(""), "ends before the line `rows columns entries`"),
        (real("2 2\n"), "line 3, \"2 2\": expected three whole numbers"),
        (real("2 -2 0\n"), "expected three whole numbers"),
        (real("99999999999 1 0\n"), "the limits are"),
        (real("2 2 2000000000\n1 1 1\n"), "announces 2000000000 entries, but 1 follow"),
        (real("2 2 1\n1 1 1\n2 2 1\n"), "announces 1 entries, but 2 follow"),
        (real("2 2 1\n0 1 1\n"), "indices start at 1"),
        (real("2 2 1\n1 3 1\n"), "line 4, \"1 3 1\": the entry is outside the 2 × 2 matrix"),
        (real("2 2 1\n1,1,1\n"), "two whole numbers"),
        (
            real("2 2 3\n1 1 1\n\n2 1 2,5\n2 2 1\n"),
            "line 6, \"2 1 2,5\": an entry must be `row column value`",
        ),
        (real("2 2 1\n2 1\n"), "line 4, \"2 1\": an entry must be"),
        (real("2 2 1\n2 1 1e300\n"), "row 2, column 1 is 1e300"),
        (real("2 2 1\n1 2 nan\n"), "row 1, column 2 is NaN"),
        (real("1 2 2\n1 1 3e38\n1 2 3e38\n"), "row 1 is inf in f32"),
    ];
    for (text, expected) in cases {
        let error = product(&text).unwrap_err().to_string();
        assert!(error.contains(expected), "{text:?} gave: {error}");
    }
    assert!(matrix_market::read("no/such.mtx".as_ref()).unwrap_err().starts_with("cannot read no/such.mtx"));
}

#[test]
fn the_generated_matrix_is_a_stencil() {
    assert_eq!(product_of(&laplacian(2)).unwrap(), [1.625, 2.125, 2.625, 3.125]);
}

#[test]
fn the_check_notices_a_wrong_row() {
    let m = to_buffer(&Host::new(), &laplacian(1)).unwrap();
    assert!(check(m.read().unwrap(), &vector(1), &[4.001]).unwrap_err().starts_with("row 1 is"));
}

#[test]
fn the_norm_has_eight_digits() {
    assert_eq!(scientific(norm(&[30.0, -40.0])), "5.0000000e+01");
    assert_eq!(scientific(norm(&[])), "0.0000000e+00");
    assert_eq!(scientific(1.25e-13), "1.2500000e-13");
}
