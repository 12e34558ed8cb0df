//! The work-items of a launch.

/// A size in 1 to 3 dimensions: a `usize`, or an array of up to three. The first varies fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    rank: usize,
    sizes: [usize; 3],
}

impl Extent {
    fn padded(self, filler: usize) -> [usize; 3] {
        std::array::from_fn(|axis| if axis < self.rank { self.sizes[axis] } else { filler })
    }
}

impl From<usize> for Extent {
    fn from(size: usize) -> Self {
        [size].into()
    }
}

macro_rules! from_arrays {
    ($($rank:literal)*) => {$(
        impl From<[usize; $rank]> for Extent {
            fn from(given: [usize; $rank]) -> Self {
                let mut sizes = [0; 3];
                sizes[..$rank].copy_from_slice(&given);
                Self { rank: $rank, sizes }
            }
        }
    )*};
}

from_arrays!(1 2 3);

/// The work-items of a launch. A `usize` or an array converts into one, so it is only needed to
/// choose a group size, an offset or rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    rank: usize,
    items: [usize; 3],
    group: Option<[usize; 3]>,
    offset: [usize; 3],
    round_up: bool,
}

impl Grid {
    /// Exactly these items, in groups that the backend chooses.
    pub fn new(items: impl Into<Extent>) -> Self {
        let items = items.into();
        Self { rank: items.rank, items: items.padded(1), group: None, offset: [0; 3], round_up: false }
    }

    /// Sets the size of a work-group. It must divide the items, unless they are rounded up.
    #[must_use]
    pub fn group(self, size: impl Into<Extent>) -> Self {
        let size = size.into();
        Self { rank: self.rank.max(size.rank), group: Some(size.padded(1)), ..self }
    }

    /// Sets the global id of the first item.
    #[must_use]
    pub fn offset(self, first: impl Into<Extent>) -> Self {
        let first = first.into();
        Self { rank: self.rank.max(first.rank), offset: first.padded(0), ..self }
    }

    /// Adds items to make whole groups. The kernel must guard its tail.
    #[must_use]
    pub fn round_up(self) -> Self {
        Self { round_up: true, ..self }
    }

    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The items along each axis, with 1 beyond the rank.
    pub fn items(&self) -> [usize; 3] {
        self.items
    }

    /// The group size, if one was set, with 1 beyond the rank.
    pub fn group_size(&self) -> Option<[usize; 3]> {
        self.group
    }

    /// The global id of the first item.
    pub fn first_item(&self) -> [usize; 3] {
        self.offset
    }

    /// Whether items may be added to make whole groups.
    pub fn rounds_up(&self) -> bool {
        self.round_up
    }
}

impl<T: Into<Extent>> From<T> for Grid {
    fn from(items: T) -> Self {
        Self::new(items)
    }
}
