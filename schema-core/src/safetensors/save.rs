//! Writes a buffer as safetensors, a piece at a time.

use super::encoding::{self, Encoding};
use super::header::{Entry, Header, METADATA, dtype};
use super::source::io_error;
use crate::accelerator::aligned::vec_for;
use crate::backend::{AlignedBytes, HostMemory};
use crate::reflect::{Leaf, Scalar};
use crate::storage::Storage;
use crate::types::bytes::export;
use crate::{Error, Result};
use std::cmp::Reverse;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// About this many bytes are on the host at a time.
const PIECE: usize = 16 << 20;

struct Plan {
    header: Vec<u8>,
    tensors: Vec<(Leaf, Encoding)>,
    data_size: u64,
}

impl Plan {
    /// `file` names the destination in errors.
    fn new(storage: &Storage, file: &str) -> Result<Self> {
        let leaves = storage.owner.layout.leaves();
        let shown = (0..leaves.len()).filter(|&index| !is_hidden_length(&leaves[index..]));
        let mut tensors: Vec<_> =
            shown.map(|index| (leaves[index].clone(), Encoding::of(leaves[index].ty))).collect();
        // The widest scalars go first, so that every tensor is aligned for readers that map the file.
        tensors.sort_by_key(|(_, encoding)| Reverse(encoding.scalar.size()));
        let (mut header, mut end) = (Header::default(), 0);
        for (leaf, encoding) in &tensors {
            let start = end;
            end += (leaf.count() * encoding.scalars() * encoding.scalar.size()) as u64;
            let entry = Entry {
                dtype: dtype(encoding.scalar),
                shape: encoding.shape(&leaf.shape),
                data_offsets: [start, end],
                layout: encoding::layout(leaf.ty).map(|layout| layout.to_string()),
            };
            if leaf.path == METADATA || header.tensors.insert(leaf.path.clone(), entry).is_some() {
                let reason = "has a name that is taken: `rename` its field".into();
                return Err(Error::Tensor { file: file.into(), name: leaf.path.clone(), reason });
            }
        }
        Ok(Self { header: header.to_bytes(), tensors, data_size: end })
    }

    fn write(&self, storage: &Storage, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        write(&self.header)?;
        let mut exported = Vec::new();
        for (leaf, encoding) in &self.tensors {
            if let Some(dim) = leaf.dim {
                write(&dim.to_le_bytes().into_iter().chain([0; 8]).take(leaf.ty.size).collect::<Vec<_>>())?;
                continue;
            }
            let (bytes, piece) = (leaf.bytes(), PIECE.next_multiple_of(leaf.ty.size));
            let scratch = AlignedBytes::new(piece.min(bytes.len()))?;
            for start in bytes.clone().step_by(piece) {
                let (len, at) = (piece.min(bytes.end - start), scratch.start().as_ptr());
                // SAFETY: the buffer is borrowed, and `load` leaves valid values in the scratch
                // memory, whose size is a multiple of theirs. Padding is never read.
                let ready = unsafe {
                    storage.load(start..start + len, at, leaf.ty.constrained)?;
                    if leaf.ty.padded {
                        exported.clear();
                        exported.resize(len, 0);
                        export(leaf.ty, at, &mut exported);
                        encoding.pack(&mut exported)
                    } else {
                        std::slice::from_raw_parts(at, len)
                    }
                };
                write(ready)?;
            }
        }
        Ok(())
    }
}

/// Whether the first leaf is the length that a `Vec` gets when it has no `len`.
fn is_hidden_length(leaves: &[Leaf]) -> bool {
    let [length, array, ..] = leaves else { return false };
    let stem = length.path.trim_end_matches('_').strip_suffix("_len");
    let rest = stem.and_then(|stem| array.path.strip_prefix(stem));
    length.ty == Scalar::U64.ty()
        && length.dim.is_some_and(|dim| array.shape == [dim])
        && rest.is_some_and(|column| column.is_empty() || column.starts_with('.'))
}

pub(super) fn to_vec(storage: &Storage) -> Result<Vec<u8>> {
    let plan = Plan::new(storage, "safetensors in memory")?;
    let mut out = vec_for(plan.header.len() + plan.data_size as usize)?;
    plan.write(storage, |bytes| {
        out.extend_from_slice(bytes);
        Ok(())
    })?;
    Ok(out)
}

pub(super) fn to_file(storage: &Storage, path: &Path) -> Result<()> {
    let (plan, failed) = (Plan::new(storage, &path.display().to_string())?, io_error("write", path));
    let target = behind_links(path).map_err(&failed)?;
    let folder = target.parent().unwrap_or(&target);
    let mut draft = draft_for(&target, folder).map_err(&failed)?;
    plan.write(storage, |bytes| draft.as_file_mut().write_all(bytes).map_err(&failed))?;
    draft.as_file().sync_all().map_err(&failed)?;
    draft.persist(&target).map_err(|error| failed(error.error))?;
    // Makes the new name durable, where a folder can be opened and synced at all.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// The file to replace, so that a link stays a link. It need not exist yet.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// An empty file in `folder`, with the permissions that `target` has or would get.
fn draft_for(target: &Path, folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    let builder = tempfile::Builder::new();
    match target.metadata() {
        Ok(old) if !old.is_file() => Err(io::Error::other("it is not a regular file")),
        Ok(old) => {
            let draft = builder.tempfile_in(folder)?;
            draft.as_file().set_permissions(old.permissions()).map(|()| draft)
        }
        Err(_) => builder.make_in(folder, |path| File::create_new(path)),
    }
}
