//! The shapes of tile, and the choice among them. It depends only on the device and the sizes, so
//! that a product always gives the same bits.

use super::Product;
use bufschema::opencl::Device;

/// One way to cut a product up. See `frame.cl`.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Tiling {
    on_tensor_cores: bool,
    /// The rows and columns of a work-group.
    tile: [usize; 2],
    /// The rows and columns of a warp on tensor cores, or else of an item.
    piece: [usize; 2],
    /// The steps of the sum in one slab.
    slab: usize,
    /// The slabs in local memory at once.
    stages: usize,
    /// The nanoseconds of a slab on Hopper: for a compute unit's first group, and for each further.
    cost: [usize; 2],
}

const fn tensor(tile: [usize; 2], piece: [usize; 2], slab: usize, stages: usize, cost: [usize; 2]) -> Tiling {
    Tiling { on_tensor_cores: true, tile, piece, slab, stages, cost }
}

const fn scalar(tile: [usize; 2], piece: [usize; 2], slab: usize, cost: [usize; 2]) -> Tiling {
    Tiling { on_tensor_cores: false, tile, piece, slab, stages: 2, cost }
}

static TILINGS: [Tiling; 8] = [
    tensor([128, 128], [64, 64], 32, 3, [350, 280]),
    tensor([64, 64], [32, 32], 64, 3, [230, 200]),
    tensor([16, 64], [16, 16], 64, 4, [130, 110]),
    tensor([64, 16], [16, 16], 64, 4, [130, 110]),
    scalar([64, 128], [8, 8], 16, [900, 740]),
    scalar([64, 64], [8, 4], 16, [700, 410]),
    scalar([16, 128], [4, 4], 32, [1100, 650]),
    scalar([128, 16], [4, 4], 32, [1000, 700]),
];

/// Those that a device can run. Two fit the least local memory that tuned kernels count on.
pub(super) fn for_device(device: &Device, on_tensor_cores: bool) -> Vec<&'static Tiling> {
    let suits =
        |it: &&Tiling| it.on_tensor_cores == on_tensor_cores && it.local_memory() <= device.local_memory;
    TILINGS.iter().filter(suits).collect()
}

impl Tiling {
    fn local_memory(&self) -> usize {
        let outer = self.tile[0] + self.tile[1];
        self.stages * self.slab * if self.on_tensor_cores { 2 * outer } else { 4 * (outer + 8) }
    }

    /// The elements that it loads at once.
    pub(super) fn run(&self) -> usize {
        if self.on_tensor_cores { 8 } else { 4 }
    }

    /// The items of a work-group.
    pub(super) fn items(&self) -> usize {
        let pieces = self.tile[0] / self.piece[0] * (self.tile[1] / self.piece[1]);
        if self.on_tensor_cores { 32 * pieces } else { pieces }
    }

    /// The tiles of one result.
    pub(super) fn tiles(&self, product: &Product) -> usize {
        (product.m as usize)
            .div_ceil(self.tile[0])
            .saturating_mul((product.n as usize).div_ceil(self.tile[1]))
    }

    pub(super) fn source(&self) -> &'static str {
        if self.on_tensor_cores { include_str!("tensor.cl") } else { include_str!("scalar.cl") }
    }

    pub(super) fn macros(&self) -> [(&'static str, usize); 6] {
        let Self { tile, piece, slab, stages, .. } = *self;
        [
            ("TILE_M", tile[0]),
            ("TILE_N", tile[1]),
            ("TILE_K", slab),
            ("PIECE_M", piece[0]),
            ("PIECE_N", piece[1]),
            ("STAGES", stages),
        ]
    }
}

/// A tiling, and how the sum is split so that few tiles still fill the device.
pub(super) struct Plan {
    pub(super) tiling: &'static Tiling,
    pub(super) splits: usize,
    pub(super) split_steps: usize,
}

/// The plan that should be quickest.
pub(super) fn plan(tilings: &[&'static Tiling], units: usize, product: &Product, batches: usize) -> Plan {
    let (k, outputs) = (product.k as usize, f64::from(product.m) * f64::from(product.n) * batches as f64);
    let mut best = (f64::INFINITY, Plan { tiling: tilings[0], splits: 1, split_steps: k });
    for &tiling in tilings {
        let (tiles, all_slabs) =
            (tiling.tiles(product).saturating_mul(batches), k.div_ceil(tiling.slab).max(1));
        let most = (4 * units / tiles).clamp(1, all_slabs);
        for slabs in (0..=most.ilog2()).map(|halvings| all_slabs.div_ceil(1 << halvings)) {
            let splits = all_slabs.div_ceil(slabs);
            let further = (tiles * splits).div_ceil(units) - 1;
            let multiplying = slabs as f64 * (tiling.cost[0] as f64 + further as f64 * tiling.cost[1] as f64);
            let joining = if splits == 1 { 0.0 } else { 6000.0 + splits as f64 * (20.0 + outputs / 500.0) };
            if multiplying + joining < best.0 {
                best = (multiplying + joining, Plan { tiling, splits, split_steps: slabs * tiling.slab });
            }
        }
    }
    best.1
}
