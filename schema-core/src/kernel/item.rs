//! A work-item's place in a launch.

use super::ir::Query;
use bufschema_derive::device;

/// A work-item's place in a launch. A kernel gets it by having a parameter of this type.
///
/// `x` varies fastest, so a grid of `[width, height]` covers an image in row-major order. In a
/// kernel with no `group`, each item is a group of its own.
#[derive(Clone, Copy, Debug)]
pub struct Item(pub(super) [usize; FIELDS.len()]);

macro_rules! queries {
    ($($(#[$doc:meta])* $name:ident $query:ident,)*) => {
        pub(super) const FIELDS: [&str; 18] = [$(stringify!($name)),*];

        impl Item {$(
            $(#[$doc])*
            #[inline(always)]
            pub fn $name(self) -> usize {
                self.0[Query::$query as usize]
            }
        )*}

        #[device(built_in)]
        impl Item {$(
            #[intrinsic(Query(Query::$query))]
            pub fn $name(self) -> usize {
                self.$name()
            }
        )*}
    };
}

queries! {
    /// Its number in the launch, in row-major order. It is the index of its `#[each]` elements.
    index Index,
    /// Its place along the first axis.
    x X,
    /// Its place along the second axis.
    y Y,
    /// Its place along the third axis.
    z Z,
    /// Its number in its group, in row-major order.
    local_index LocalIndex,
    /// Its place in its group, along the first axis.
    local_x LocalX,
    /// Its place in its group, along the second axis.
    local_y LocalY,
    /// Its place in its group, along the third axis.
    local_z LocalZ,
    /// The number of items in the launch.
    count Count,
    /// The number of items along the first axis.
    width Width,
    /// The number of items along the second axis.
    height Height,
    /// The number of items along the third axis.
    depth Depth,
    /// The number of its group, in row-major order.
    group_index GroupIndex,
    /// Its group's place along the first axis.
    group_x GroupX,
    /// Its group's place along the second axis.
    group_y GroupY,
    /// Its group's place along the third axis.
    group_z GroupZ,
    /// The number of items in a group.
    group_size GroupSize,
    /// The number of groups in the launch.
    group_count GroupCount,
}

impl Item {
    /// The item at `local` in the group at `group`.
    #[inline(always)]
    pub(super) fn new(
        items: [usize; 3],
        groups: [usize; 3],
        size: [usize; 3],
        group: [usize; 3],
        local: [usize; 3],
    ) -> Self {
        let number = |[x, y, z]: [usize; 3], [width, height, _]: [usize; 3]| (z * height + y) * width + x;
        let volume = |[width, height, depth]: [usize; 3]| width * height * depth;
        let (x, y, z) =
            (group[0] * size[0] + local[0], group[1] * size[1] + local[1], group[2] * size[2] + local[2]);
        #[rustfmt::skip]
        let fields = [
            number([x, y, z], items), x, y, z,
            number(local, size), local[0], local[1], local[2],
            volume(items), items[0], items[1], items[2],
            number(group, groups), group[0], group[1], group[2],
            volume(size), volume(groups),
        ];
        Self(fields)
    }

    /// Waits until every item of the group is here, and makes their writes visible to it.
    ///
    /// It belongs in the body of a kernel that has a `group`, where all of a group's items reach it.
    pub fn barrier(self) {}
}
