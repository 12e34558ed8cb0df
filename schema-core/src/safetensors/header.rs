//! The header of a safetensors file. One that is read is checked against the file's real size.

use super::source::Source;
use crate::Result;
use crate::reflect::Scalar;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::collections::BTreeMap;

/// The format's own limit.
const LARGEST: u64 = 100_000_000;
pub(super) const METADATA: &str = "__metadata__";
const VERSION_KEY: &str = "bufschema.version";
const VERSION: &str = "1";
const LAYOUT_PREFIX: &str = "bufschema.layout.";

#[derive(Default)]
pub(super) struct Header {
    pub(super) tensors: BTreeMap<String, Entry>,
    /// Where the data starts in the file.
    pub(super) data: u64,
}

#[derive(Deserialize, Serialize)]
#[serde(expecting = "an object with `dtype`, `shape` and `data_offsets`")]
pub(super) struct Entry {
    pub(super) dtype: String,
    pub(super) shape: Vec<u64>,
    pub(super) data_offsets: [u64; 2],
    /// The layout of a record, from the metadata.
    #[serde(skip)]
    pub(super) layout: Option<String>,
}

/// The format's name for a scalar.
pub(super) fn dtype(scalar: Scalar) -> String {
    scalar.name().to_uppercase()
}

impl Entry {
    /// What it is made of, if there is a Rust type for that. A complex number is two `f32`.
    pub(super) fn scalar(&self) -> Option<Scalar> {
        let wanted = if self.is_complex() { "F32" } else { &self.dtype };
        Scalar::ALL.iter().copied().find(|scalar| scalar.name().eq_ignore_ascii_case(wanted))
    }

    /// Its axes, counted in [`scalar`](Self::scalar)s.
    pub(super) fn axes(&self) -> Vec<u64> {
        self.shape.iter().copied().chain(self.is_complex().then_some(2)).collect()
    }

    fn is_complex(&self) -> bool {
        self.dtype == "C64"
    }

    fn check(&self, start: u64, available: u64) -> Result<(), String> {
        let [from, to] = self.data_offsets;
        if from != start || to < from {
            return Err(format!(
                "is at bytes {from}..{to} of the data, but must start at {start}: the file is damaged"
            ));
        }
        if to > available {
            return Err(format!(
                "ends at byte {to} of the data, which has only {available}: the file is truncated"
            ));
        }
        let Some(scalar) = self.scalar() else { return Ok(()) };
        match self.axes().into_iter().try_fold(scalar.size() as u64, u64::checked_mul) {
            Some(size) if size == to - from => Ok(()),
            _ => {
                Err(format!("has {} bytes, which is not the size of {self}: the file is damaged", to - from))
            }
        }
    }
}

impl std::fmt::Display for Entry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.16} {:.200}", self.dtype, format!("{:?}", self.shape))
    }
}

impl Header {
    pub(super) fn read(source: &Source<'_>) -> Result<Self> {
        let text = Self::text(source)?;
        let not_json = |error| source.invalid(format!("its header is not valid: {error}"));
        let mut raw: BTreeMap<String, &RawValue> = serde_json::from_slice(&text).map_err(not_json)?;
        let metadata = raw.remove(METADATA).map_or(Ok(None), |raw| serde_json::from_str(raw.get()));
        let metadata: Option<BTreeMap<String, String>> = metadata.map_err(not_json)?;
        let mut metadata = metadata.unwrap_or_default();
        if let Some(version) = metadata.get(VERSION_KEY).filter(|&version| version != VERSION) {
            let reason = format!(
                "it has format version {version:.20}, and this bufschema reads {VERSION}: upgrade it"
            );
            return Err(source.invalid(reason));
        }
        let mut header = Self { data: 8 + text.len() as u64, ..Self::default() };
        for (name, raw) in raw {
            let entry = serde_json::from_str(raw.get())
                .map_err(|error| source.invalid_tensor(&name, format!("has an invalid entry: {error}")))?;
            let layout = metadata.remove(&format!("{LAYOUT_PREFIX}{name}"));
            header.tensors.insert(name, Entry { layout, ..entry });
        }
        header.check(source).map(|()| header)
    }

    fn text(source: &Source<'_>) -> Result<Vec<u8>> {
        let (mut first, len) = ([0; 8], source.len());
        if len < 8 {
            return Err(
                source.invalid(format!("it has only {len} bytes, which is too few for a safetensors file"))
            );
        }
        source.read(0, &mut first)?;
        let size = u64::from_le_bytes(first);
        if size > LARGEST.min(len - 8) {
            return Err(source.invalid(match &first {
                b"version " => "it is a Git LFS pointer: fetch the real file with `git lfs pull`".into(),
                [b'P', b'K', 3, 4, ..] => {
                    "it is a zip archive, as from PyTorch or NumPy: convert it to safetensors".into()
                }
                [b'{', b'\n' | b'\r' | b' ' | b'"', ..] if size > LARGEST => {
                    "it is JSON: for a model's index, give the files that it lists to `Tensors::open_all`"
                        .into()
                }
                _ => format!(
                    "its header claims {size} bytes, but the file has {len} and the limit is {LARGEST}: \
                     it is truncated, or not a safetensors file"
                ),
            }));
        }
        let mut text = vec![0; size as usize];
        source.read(8, &mut text).map(|()| text)
    }

    /// The tensors must cover the data exactly, so no byte is hidden or is loaded twice.
    fn check(&self, source: &Source<'_>) -> Result<()> {
        let mut tensors: Vec<_> = self.tensors.iter().collect();
        tensors.sort_by_key(|(_, entry)| entry.data_offsets);
        let (mut end, available) = (0, source.len() - self.data);
        for (name, entry) in tensors {
            entry.check(end, available).map_err(|reason| source.invalid_tensor(name, reason))?;
            end = entry.data_offsets[1];
        }
        match available - end {
            0 => Ok(()),
            extra => {
                Err(source
                    .invalid(format!("it has {extra} bytes after its last tensor: the file is damaged")))
            }
        }
    }

    /// All that comes before the data, padded so that the data starts on a multiple of 8.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let layouts = (self.tensors.iter())
            .filter_map(|(name, entry)| Some((format!("{LAYOUT_PREFIX}{name}"), entry.layout.as_deref()?)));
        let metadata: BTreeMap<_, _> = layouts.chain([(VERSION_KEY.into(), VERSION)]).collect();
        let mut json = serde_json::json!(self.tensors);
        json[METADATA] = serde_json::json!(metadata);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(8), b' ');
        [&(text.len() as u64).to_le_bytes(), &text[..]].concat()
    }
}
