//! A matrix with scattered columns, repacked so that a product never reads `x` at random.
//! `blocks.cl` describes the layout.

use super::program::{self, groups};
use super::tiles::{Tiler, Tiles};
use super::{Csr, CsrDims};
use crate::scratch::Scratch;
use crate::tuned::{self, GROUP, Kernels};
use crate::{Float, Result};
use bufschema::opencl::{Kernel, OpenCl};
use bufschema::{Array, Buffer, Part, PartMut, U16Array, U32Array};
use std::marker::PhantomData;

/// The largest tile whose products and row ends fit local memory.
const TILE: usize = 20 * GROUP;

/// The entries that an item loads at once.
const CHUNK: usize = 4;

/// The most chunks that a group stages from one load of its block.
const JOB: u32 = 8192;

/// A cell with this many entries is so dense that the cache serves it well enough.
const DENSE_CELL: u32 = 256;

/// With fewer entries for each compute unit, a second pass costs more than it saves.
const FEWEST_ENTRIES: usize = 16 << 10;

/// The elements of `x` that fill local memory.
const fn block<T>() -> usize {
    tuned::LOCAL_MEMORY / size_of::<T>()
}

struct Tuned<T, O> {
    count_cells: Kernel,
    fill_cells: Kernel,
    stage: Kernel,
    multiply: Kernel,
    tiler: Tiler,
    types: PhantomData<(T, O)>,
}

impl<T: Float, O: Float> Kernels for Tuned<T, O> {
    fn build(cl: &OpenCl) -> bufschema::Result<Self> {
        let program =
            program::start::<T, O>(cl, concat!(include_str!("pieces.cl"), include_str!("blocks.cl")))
                .define("TILE", TILE);
        let program = program.define("CHUNK", CHUNK).define("BLOCK", block::<T>()).build()?;
        Ok(Self {
            count_cells: program.kernel("count_cells")?,
            fill_cells: program.kernel("fill_cells")?,
            stage: program.kernel("stage")?,
            multiply: program.kernel("multiply")?,
            tiler: Tiler::build::<O>(cl)?,
            types: PhantomData,
        })
    }
}

/// Where the cells go, counted in chunks.
struct Arrangement {
    /// The start of each tile, and the end of the last.
    first_chunk: Vec<u32>,
    /// A block and a range of chunks, for each group that stages.
    jobs: Vec<[u32; 3]>,
    chunks: usize,
}

impl Arrangement {
    /// Takes the entries in each cell, tile by tile, and sets each cell's two starts in `first`.
    fn new(counts: &[u32], blocks: usize, first: &mut [u32]) -> Self {
        let chunks_in = |count: &u32| count.div_ceil(CHUNK as u32);
        let mut by_block = vec![0; blocks];
        for tile in counts.chunks(blocks) {
            by_block.iter_mut().zip(tile).for_each(|(chunks, count)| *chunks += chunks_in(count));
        }
        let (mut jobs, mut end) = (Vec::new(), 0);
        for (block, next) in (0..).zip(&mut by_block) {
            (*next, end) = (end, end + *next);
            jobs.extend((*next..end).step_by(JOB as usize).map(|start| [block, start, end.min(start + JOB)]));
        }
        let (mut first_chunk, mut by_tile) = (vec![0], 0);
        for (tile, first) in counts.chunks(blocks).zip(first.chunks_mut(2 * blocks)) {
            for ((count, first), next) in tile.iter().zip(first.as_chunks_mut().0).zip(&mut by_block) {
                *first = [by_tile, *next];
                (by_tile, *next) = (by_tile + chunks_in(count), *next + chunks_in(count));
            }
            first_chunk.push(by_tile);
        }
        Self { first_chunk, jobs, chunks: end as usize }
    }
}

/// The packed matrix.
pub(super) struct Blocks<T: Float> {
    row_start: U32Array,
    tiles: Tiles,
    jobs: U32Array,
    offset: U16Array,
    first_chunk: U32Array,
    source: U32Array,
    place: U16Array,
    values: Buffer<Array<T>>,
    staged: Scratch<T>,
}

impl<T: Float> Blocks<T> {
    /// Packs a checked matrix, if its accelerator has tuned kernels and it would gain.
    pub(super) fn pack(matrix: &Buffer<Csr<T>>, longest: usize) -> Result<Option<Self>> {
        let (on, CsrDims { rows, columns, nnz }, parts) =
            (matrix.accelerator(), matrix.dims(), matrix.parts());
        let blocks = columns.div_ceil(block::<T>());
        let could_fill_chunks = ((rows + nnz) / TILE).saturating_mul(blocks) <= nnz / CHUNK;
        if blocks * (DENSE_CELL as usize) < TILE / 2 || !could_fill_chunks {
            return Ok(None);
        }
        let tuned = tuned::find::<Tuned<T, f32>>(on)?;
        let Some(tuned) = tuned.filter(|it| nnz >= FEWEST_ENTRIES * it.tiler.compute_units) else {
            return Ok(None);
        };
        let tiles = tuned.tiler.cut(matrix, longest, TILE)?;
        let (grid, bounds, cells) = (groups(tiles.count), &tiles.bounds, tiles.count * blocks);
        let mut count = U32Array::create(on, cells)?;
        // SAFETY: the columns were checked, so each entry has a cell.
        unsafe { tuned.count_cells.launch(grid, (parts.column, bounds, blocks as u32, &mut count))? };
        let counts = count.read()?.array;
        if counts.iter().filter(|&&count| count < DENSE_CELL).sum::<u32>() < nnz as u32 / 2 {
            return Ok(None);
        }

        let mut first = U32Array::create(on, 2 * cells)?;
        let Arrangement { first_chunk, jobs, chunks } =
            Arrangement::new(counts, blocks, first.write()?.array);
        let (mut offset, mut place) =
            (U16Array::create(on, chunks * CHUNK)?, U16Array::create(on, chunks * CHUNK)?);
        let (mut source, mut values) =
            (U32Array::create(on, chunks)?, Buffer::<Array<T>>::create(on, chunks * CHUNK)?);
        let (column, value, blocks) = (parts.column, parts.value, blocks as u32);
        let arguments = (
            column,
            value,
            bounds,
            blocks,
            &mut count,
            &first,
            &mut offset,
            &mut source,
            &mut place,
            &mut values,
        );
        // SAFETY: each cell has room for the entries that were counted, and each entry takes one slot.
        unsafe { tuned.fill_cells.launch(grid, arguments)? };
        let mut row_start = U32Array::create(on, rows + 1)?;
        row_start.part_mut().copy_from(parts.row_start)?;
        let (jobs, first_chunk) =
            (U32Array::from_slice(on, jobs.as_flattened())?, U32Array::from_slice(on, &first_chunk)?);
        let staged = Scratch::new();
        Ok(Some(Self { row_start, tiles, jobs, offset, first_chunk, source, place, values, staged }))
    }

    /// # Safety
    /// `x` and `y` have the lengths that suit the matrix that was packed.
    pub(super) unsafe fn multiply<O: Float>(
        &self,
        (alpha, beta): (f32, f32),
        x: Part<'_, T>,
        y: PartMut<'_, O>,
    ) -> Result<()> {
        let Self { row_start, tiles, jobs, offset, first_chunk, source, place, values, staged } = self;
        let tuned = tuned::find::<Tuned<T, O>>(row_start.accelerator())?.expect("the same kernels packed it");
        let product = |carry: PartMut<'_, f32>, y: PartMut<'_, O>| {
            staged.lend(row_start.accelerator(), values.len(), |mut staged| {
                // SAFETY: the offsets are those of checked columns, and each chunk is in one job.
                unsafe {
                    tuned
                        .stage
                        .launch(groups(jobs.len() / 3), (jobs, offset, x, x.len() as u32, &mut staged))?
                };
                let (bounds, cuts_rows) = (&tiles.bounds, u32::from(tiles.cuts_rows));
                let arguments = (
                    row_start,
                    bounds,
                    cuts_rows,
                    first_chunk,
                    source,
                    place,
                    values,
                    staged.as_ref(),
                    carry,
                    alpha,
                    beta,
                    y,
                );
                // SAFETY: each place is inside its tile and is used once, and each row ends in one tile.
                unsafe { tuned.multiply.launch(groups(tiles.count), arguments)? };
                Ok(())
            })
        };
        // SAFETY: they are the matrix's tiles, and `y` has an element for each row.
        unsafe { tuned.tiler.multiply((row_start.part(), tiles), (alpha, beta), (y, 1), product) }
    }
}
