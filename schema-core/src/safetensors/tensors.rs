//! Open files, and the choice of tensors in them.

use super::dims::Dims;
use super::header::{Entry, Header};
use super::source::Source;
use super::{load, precision};
use crate::{Accelerator, BoundSchema, Buffer, Error, Result, Schema};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// The tensors of one or several safetensors files. Opening reads and checks only the headers.
///
/// A field is loaded from the tensor of its name, or of its `#[schema(rename = "...")]`. Other
/// tensors are left alone. Clones share the open files.
#[derive(Clone)]
pub struct Tensors<'a> {
    files: Arc<[(Source<'a>, Header)]>,
    prefix: String,
    /// Whether `prefix` is the whole name of the only tensor to load.
    is_single: bool,
    pub(super) converts: bool,
}

impl Tensors<'static> {
    /// Opens one file.
    ///
    /// # Errors
    /// It cannot be read, is truncated or damaged, or is of a later format version.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_all([path])
    }

    /// Opens several files as one, such as the shards of a model.
    ///
    /// # Errors
    /// As for [`open`](Self::open), or two of them have a tensor of one name.
    pub fn open_all(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Self> {
        Self::new(paths.into_iter().map(|path| Source::open(path.as_ref())))
    }
}

impl<'a> Tensors<'a> {
    /// Opens a file that is in memory.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        Self::new([Ok(Source::Memory(bytes))].into_iter())
    }

    fn new(sources: impl Iterator<Item = Result<Source<'a>>>) -> Result<Self> {
        let read = |source| Header::read(&source).map(|header| (source, header));
        let files: Arc<[_]> = sources.map(|source| read(source?)).collect::<Result<_>>()?;
        let mut homes = std::collections::HashMap::new();
        for (source, header) in &*files {
            for name in header.tensors.keys() {
                if let Some(other) = homes.insert(name, source) {
                    let reason = format!("is in {} too: leave one of the files out", other.name());
                    return Err(source.invalid_tensor(name, reason));
                }
            }
        }
        Ok(Self { files, prefix: String::new(), is_single: false, converts: false })
    }

    /// The tensors whose names start with `prefix`, such as `"model.layers.3."`, named without it.
    #[must_use]
    pub fn prefix(&self, prefix: impl AsRef<str>) -> Self {
        Self { prefix: format!("{}{}", self.prefix, prefix.as_ref()), ..self.clone() }
    }

    /// The same tensors, which a field of another precision may load. Floats round to the nearest,
    /// with ties to even, and may overflow to infinity. An integer that does not fit is an error.
    #[must_use]
    pub fn converting(&self) -> Self {
        Self { converts: true, ..self.clone() }
    }

    /// The name of each tensor.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all().filter_map(|tensor| tensor.name.strip_prefix(&self.prefix))
    }

    /// A new buffer, with its dims from the shapes of the tensors. A large one goes to a discrete
    /// device in pieces, and takes up no memory on the host.
    ///
    /// # Errors
    /// A tensor is missing, is of another type, has a shape that contradicts another's, or holds
    /// an invalid enum. All of these are found before the buffer is allocated.
    pub fn load<S: Schema>(&self, accelerator: &dyn Accelerator) -> Result<Buffer<S>> {
        let mut dims = Dims::default();
        dims.find(self, S::DESCRIPTION, "")?;
        let origins = dims.origins.join(", ");
        let bound = BoundSchema::from_list(dims.values.into_iter()).map_err(|error| Error::InvalidFile {
            file: self.place(),
            reason: format!("with {origins}, {error}"),
        })?;
        self.load_bound(accelerator, &bound, &origins)
    }

    /// [`load`](Self::load), for dims that must be these, or that the shapes do not fix.
    ///
    /// # Errors
    /// As for `load`.
    pub fn load_with_dims<S: Schema>(
        &self,
        accelerator: &dyn Accelerator,
        dims: S::Dims,
    ) -> Result<Buffer<S>> {
        self.load_bound(accelerator, &S::bind(dims)?, &format!("{dims:?}"))
    }

    /// [`load`](Self::load) of one tensor, into a schema with one array, such as
    /// [`Array2`](crate::Array2).
    ///
    /// # Errors
    /// As for `load`, or the schema holds more than one array and its lengths.
    pub fn load_tensor<S: Schema>(&self, accelerator: &dyn Accelerator, name: &str) -> Result<Buffer<S>> {
        if S::DESCRIPTION.sole_array().is_none() {
            let reason = format!("cannot fill `{}`, which is not one array: use `load`", S::DESCRIPTION);
            return Err(self.error(name, reason));
        }
        Self { is_single: true, ..self.prefix(name) }.load(accelerator)
    }

    fn load_bound<S: Schema>(
        &self,
        accelerator: &dyn Accelerator,
        bound: &BoundSchema<S>,
        dims: &str,
    ) -> Result<Buffer<S>> {
        let leaves = bound.fields();
        let plan = load::plan(self, &leaves, dims)?;
        let mut buffer = bound.allocate(accelerator)?;
        // SAFETY: the buffer is ours alone, and the leaves are those of its layout.
        unsafe { load::run(&plan, buffer.storage_mut())? };
        Ok(buffer)
    }

    fn all(&self) -> impl Iterator<Item = Tensor<'_>> {
        (self.files.iter()).flat_map(|file| file.1.tensors.iter().map(|named| Tensor::new(file, named)))
    }

    fn full_name(&self, path: &str) -> String {
        format!("{}{}", self.prefix, if self.is_single { "" } else { path })
    }

    fn find(&self, path: &str) -> Option<Tensor<'_>> {
        let name = self.full_name(path);
        self.files.iter().find_map(|file| Some(Tensor::new(file, file.1.tensors.get_key_value(&name)?)))
    }

    /// The tensor of a length field, which a file need not have.
    pub(super) fn find_length(&self, path: &str) -> Option<Tensor<'_>> {
        self.find(path).filter(|_| !self.is_single)
    }

    pub(super) fn get(&self, path: &str) -> Result<Tensor<'_>> {
        const SHOWN: usize = 8;
        self.find(path).ok_or_else(|| {
            let mut others: Vec<_> = self.all().map(|tensor| tensor.name).collect();
            others.sort_by_key(|name| (!name.starts_with(&self.prefix), !name.contains(path)));
            let mut list: Vec<_> = others.iter().take(SHOWN).map(|name| format!("`{name:.200}`")).collect();
            list.extend((others.len() > SHOWN).then(|| format!("and {} more", others.len() - SHOWN)));
            let list = if list.is_empty() { "none".into() } else { list.join(", ") };
            self.error(
                path,
                format!("is missing: check the prefix, or `rename` the field. There are: {list}"),
            )
        })
    }

    fn place(&self) -> String {
        match &*self.files {
            [] => "an empty list of files".into(),
            [(only, _)] => only.name(),
            [(first, _), rest @ ..] => format!("{} and {} more", first.name(), rest.len()),
        }
    }

    pub(super) fn error(&self, path: &str, reason: String) -> Error {
        Error::Tensor { file: self.place(), name: self.full_name(path), reason }
    }
}

impl fmt::Debug for Tensors<'_> {
    /// Each tensor's name, type and shape.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries =
            self.all().filter_map(|it| Some((it.name.strip_prefix(&self.prefix)?, it.entry.to_string())));
        f.debug_map().entries(entries).finish()
    }
}

/// One tensor of an open file.
#[derive(Clone, Copy)]
pub(super) struct Tensor<'a> {
    pub(super) name: &'a str,
    pub(super) entry: &'a Entry,
    pub(super) source: &'a Source<'a>,
    /// Where its bytes are in the file.
    pub(super) start: u64,
}

impl<'a> Tensor<'a> {
    fn new((source, header): &'a (Source<'a>, Header), (name, entry): (&'a String, &'a Entry)) -> Self {
        Self { name, entry, source, start: header.data + entry.data_offsets[0] }
    }

    pub(super) fn error(&self, reason: String) -> Error {
        self.source.invalid_tensor(self.name, reason)
    }

    /// Its value as a dim. Any type of integer will do.
    pub(super) fn length(&self) -> Result<usize> {
        let is_one = matches!(self.entry.shape[..], [] | [1]);
        let scalar = (self.entry.scalar().filter(|&scalar| is_one && precision::is_integer(scalar)))
            .ok_or_else(|| self.error(format!("is {}, but a length is one integer", self.entry)))?;
        let bytes = &mut [0; 8][..scalar.size()];
        self.source.read(self.start, bytes)?;
        let value = scalar.decode(bytes);
        usize::try_from(value).map_err(|_| self.error(format!("is {value}, which is not a possible length")))
    }
}
