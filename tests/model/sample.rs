//! The schema under test. Its owned form is the model.

use bufschema::prelude::*;
use fastrand::Rng;
use std::ops::Range;

#[derive(Schema, Clone, Debug, PartialEq)]
pub struct Sample {
    pub count: u32,
    pub step: u32,
    #[schema(len = count)]
    pub words: Vec<u32>,
    /// Reading these needs a check, and twelve bytes are no pattern that a device can repeat.
    pub flags: Vec<bool>,
    pub triples: Vec<[u32; 3]>,
    pub spare: Vec<u32>,
}

impl Sample {
    pub fn zeros(dims: SampleDims) -> Self {
        let mut sample =
            Self { count: 0, step: 0, words: vec![], flags: vec![], triples: vec![], spare: vec![] };
        sample.resize(dims);
        sample
    }

    pub fn resize(&mut self, dims: SampleDims) {
        self.count = dims.count as u32;
        self.words.resize(dims.count, 0);
        self.flags.resize(dims.flags, false);
        self.triples.resize(dims.triples, [0; 3]);
        self.spare.resize(dims.spare, 0);
    }

    /// Like `assert_eq!`, without printing millions of values.
    #[track_caller]
    pub fn expect(&self, found: &SampleRef<'_>) {
        assert_eq!((found.count, *found.step), (self.count, self.step));
        same(found.words, &self.words);
        same(found.flags, &self.flags);
        same(found.triples, &self.triples);
        same(found.spare, &self.spare);
    }
}

#[track_caller]
pub fn same<T: PartialEq + std::fmt::Debug>(found: &[T], expected: &[T]) {
    if found != expected {
        assert_eq!(found.len(), expected.len());
        let index = found.iter().zip(expected).position(|(a, b)| a != b).unwrap();
        panic!("element {index} of {} is {:?}, not {:?}", found.len(), found[index], expected[index]);
    }
}

pub fn dims(rng: &mut Rng, largest: usize) -> SampleDims {
    let mut len = |most: usize| if rng.u8(..10) == 0 { 0 } else { rng.usize(..=most) };
    SampleDims { count: len(largest), flags: len(300), triples: len(300), spare: len(largest) }
}

/// Everything, a few elements, a range where a sub-buffer can start, or any range.
pub fn range(rng: &mut Rng, len: usize) -> Range<usize> {
    let start = rng.usize(..=len);
    match rng.u8(..4) {
        0 => 0..len,
        1 => start..len.min(start + rng.usize(..20)),
        2 => start / 128 * 128..rng.usize(start..=len),
        _ => start..rng.usize(start..=len),
    }
}

/// Two ranges of one length, in arrays of these lengths.
pub fn ranges(rng: &mut Rng, first: usize, second: usize) -> (Range<usize>, Range<usize>) {
    let (a, b) = (range(rng, first), range(rng, second));
    let len = a.len().min(b.len());
    (a.start..a.start + len, b.start..b.start + len)
}

/// Values with a short odd period, which are quick to make and show any shift.
pub fn words(rng: &mut Rng, len: usize) -> Vec<u32> {
    let mut words = (0..61).map(|_| rng.u32(..)).collect::<Vec<_>>().repeat(len / 61 + 1);
    words.truncate(len);
    words
}
