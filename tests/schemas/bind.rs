//! `bind` gives the exact layout or an error, whatever the dims.

use crate::{Csr, CsrDims, refusal};
use bufschema::Error;
use bufschema::prelude::*;

#[derive(Schema)]
#[schema(layout = "c")]
struct Band {
    a: i64,
    b: u64,
    c: i8,
    #[schema(len = (a - b) / c)]
    gaps: Vec<u16>,
    #[schema(shape = [b, c + 1], align = 64)]
    cells: Vec<Float3>,
    #[schema(pad = 3)]
    tail: Vec<u8>,
}

#[test]
fn each_bad_length_has_its_message() {
    let band = |a, b, c| refusal(Band::bind(BandDims { a, b, c, tail: 0 }));
    assert_eq!(
        band(0, 0, 128),
        "`Band.c` is 128, which does not fit its type i8: use a smaller dim or a wider type"
    );
    assert_eq!(band(1, 7, 2), "the length of `Band.gaps` comes to -3: it cannot be negative");
    assert_eq!(band(1, 0, 0), "the length of `Band.gaps` divides by zero: give the divisor another value");
    assert_eq!(
        refusal(F32Array::create(&Host::new(), usize::MAX)),
        "the size of `Array<f32>.array` overflows with {length = 18446744073709551615}: use smaller dims"
    );
    let negative = Band { a: -1, b: 0, c: 1, gaps: vec![], cells: vec![], tail: vec![] };
    assert!(refusal(Buffer::from_value(&Host::new(), &negative)).contains("`Band.a` comes to -1"));
}

#[test]
fn a_length_is_not_computed_in_the_type_of_its_field() {
    let rows = u32::MAX as usize;
    assert_eq!(Csr::bind(CsrDims { rows, nnz: 0 }).unwrap().fields()[2].count(), rows + 1);
}

#[test]
fn an_empty_array_cannot_hide_axes_that_overflow() {
    #[derive(Schema)]
    struct Cube {
        a: u64,
        b: u64,
        #[schema(shape = [a, b, b])]
        cells: Vec<u8>,
    }

    assert!(refusal(Cube::bind(CubeDims { a: 0, b: 1 << 40 })).contains("`Cube.cells` overflows"));
}

/// Small, or near a power of two, where arithmetic goes wrong.
fn dim(rng: &mut fastrand::Rng) -> usize {
    match rng.u8(..3) {
        0 => rng.usize(..5),
        1 => rng.usize(..) >> rng.u32(..64),
        _ => 1usize.unbounded_shl(rng.u32(..=64)).wrapping_add_signed(rng.isize(-2..3)),
    }
}

/// The offsets of the arrays and the size, in arithmetic that cannot overflow.
fn exact(BandDims { a, b, c, tail }: BandDims) -> Option<[u128; 4]> {
    let fits = a.max(b) <= i64::MAX as usize && c <= 127;
    let gaps = u128::try_from((a as i128 - b as i128).checked_div(c as i128)?).ok().filter(|_| fits)?;
    let cells = (18 + 2 * gaps).next_multiple_of(64);
    let tail_at = cells + 16 * b as u128 * (c as u128 + 1) + 8 + 3;
    Some([18, cells, tail_at, (tail_at + tail as u128).next_multiple_of(64)])
}

#[test]
fn random_dims_give_the_exact_layout_or_an_error() {
    let (mut rng, mut bound_count) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..50_000 {
        let c = if rng.bool() { rng.usize(..130) } else { dim(&mut rng) };
        let dims = BandDims { a: dim(&mut rng), b: dim(&mut rng), c, tail: dim(&mut rng) };
        match Band::bind(dims) {
            Ok(bound) => {
                let found = [
                    bound.offset(Band::GAPS),
                    bound.offset(Band::CELLS),
                    bound.offset(Band::TAIL),
                    bound.size(),
                ];
                assert_eq!((Some(found.map(|it| it as u128)), bound.dims()), (exact(dims), dims));
                assert!(isize::try_from(bound.size()).is_ok(), "{dims:?}");
                bound_count += 1;
            }
            Err(Error::Overflow { .. }) => {
                assert!(exact(dims).is_none_or(|[.., size]| size > (isize::MAX - 64) as u128), "{dims:?}");
            }
            Err(error) => assert_eq!(exact(dims), None, "{dims:?}: {error}"),
        }
    }
    assert!((5_000..45_000).contains(&bound_count), "{bound_count} were bound");
}
