//! Compiled programs on disk.
//!
//! A file is named after a hash of all that the program depends on, so it is never stale. It holds
//! a checksum, the signatures as fields that end in NUL, and the driver's binary. It appears by an
//! atomic rename. Anything that goes wrong here only means that the program is compiled again.

use super::binary::Source;
use super::signature::Signature;
use crate::Device;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};
use xxhash_rust::xxh3::{Xxh3, xxh3_128_with_seed};

/// Changes whenever the contents of a file do.
const FORMAT: &str = concat!(env!("CARGO_PKG_VERSION"), "/4");
const EXTENSION: &str = "bufschema";
const LARGEST_TOTAL: u64 = 256 << 20;
const MOST_FILES: usize = 1024;

pub(crate) struct Cache {
    folder: PathBuf,
}

pub(super) struct Entry {
    pub(super) signatures: Vec<Signature>,
    pub(super) binary: Vec<u8>,
}

/// The key is part of it, so that a file under another's name is refused.
fn checksum(key: u128, body: &[u8]) -> [u8; 16] {
    xxh3_128_with_seed(body, key as u64).to_le_bytes()
}

impl Cache {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub(super) fn key(device: &Device, source: &Source<'_>) -> u128 {
        let mut hash = Xxh3::new();
        let parts = [FORMAT, &device.platform, &device.driver, &device.name, source.options, source.text];
        for part in parts.iter().chain(source.known_types) {
            hash.update(&part.len().to_le_bytes());
            hash.update(part.as_bytes());
        }
        hash.digest128()
    }

    fn path(&self, key: u128) -> PathBuf {
        self.folder.join(format!("{key:032x}.{EXTENSION}"))
    }

    pub(super) fn load(&self, key: u128) -> Option<Entry> {
        let path = self.path(key);
        let metadata = path.metadata().ok().filter(|it| it.is_file() && it.len() <= LARGEST_TOTAL)?;
        let file = File::open(path).ok()?;
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        (&file).read_to_end(&mut bytes).ok()?;
        let (_, body) = bytes.split_first_chunk().filter(|(sum, body)| **sum == checksum(key, body))?;
        let mut rest = body;
        let mut take = || {
            let field = std::ffi::CStr::from_bytes_until_nul(rest).ok()?.to_str().ok()?;
            rest = &rest[field.len() + 1..];
            Some(field)
        };
        let mut signatures = Vec::new();
        for _ in 0..take()?.parse::<usize>().ok()? {
            signatures.push(Signature::load(&mut take)?);
        }
        // Eviction goes by this time. An hour's precision spares most loads the write.
        if metadata
            .modified()
            .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > Duration::from_secs(3600)))
        {
            let _ = file.set_modified(SystemTime::now());
        }
        Some(Entry { signatures, binary: rest.into() })
    }

    pub(super) fn store(&self, key: u128, entry: &Entry) {
        if let Err(error) = self.write(key, entry).and_then(|()| evict(&self.folder)) {
            tracing::debug!(%error, folder = %self.folder.display(), "a program was not cached");
        }
    }

    fn write(&self, key: u128, entry: &Entry) -> io::Result<()> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let mut body = format!("{}\0", entry.signatures.len()).into_bytes();
        for signature in &entry.signatures {
            signature.store(&mut |field| body.extend(format!("{field}\0").bytes()));
        }
        body.extend(&entry.binary);
        fs::create_dir_all(&self.folder)?;
        // It has our extension too, so that one left by a crash is evicted in time.
        let draft = self.folder.join(format!(
            "{key:032x}-{}-{}.{EXTENSION}",
            std::process::id(),
            NEXT.fetch_add(1, Relaxed)
        ));
        let outcome = fs::write(&draft, [&checksum(key, &body)[..], &body].concat())
            .and_then(|()| fs::rename(&draft, self.path(key)));
        outcome.inspect_err(|_| _ = fs::remove_file(&draft))
    }
}

/// Removes the files that were used longest ago, until the rest fit. Others' files are left alone.
fn evict(folder: &Path) -> io::Result<()> {
    let is_ours = |path: &Path| {
        let key = path.file_name().and_then(|name| name.as_encoded_bytes().get(..32));
        path.extension().is_some_and(|it| it == EXTENSION)
            && key.is_some_and(|key| key.iter().all(u8::is_ascii_hexdigit))
    };
    let describe = |path: PathBuf| path.metadata().and_then(|it| Ok((it.modified()?, it.len(), path))).ok();
    let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let mut files: Vec<_> = paths.filter(|path| is_ours(path)).filter_map(describe).collect();
    files.sort_unstable_by(|a, b| b.cmp(a));
    let mut total = 0;
    for (newer, (_, size, path)) in files.into_iter().enumerate() {
        total += size;
        if total > LARGEST_TOTAL || newer >= MOST_FILES {
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_with_a_right_checksum_and_any_contents_is_read_or_refused() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, mut random) = (Cache::new(folder.path().into()), fastrand::Rng::with_seed(1));
        let valid = "1,k,2,x,word,1,4,uint,y,int,0,,,binary".replace(',', "\0").into_bytes();
        let read = (0..3000).filter(|_| {
            let mut body = valid.clone();
            for _ in 0..random.usize(..4) {
                let (at, byte) = (random.usize(..body.len()), *random.choice(b"\0\x000-9e\n\xff").unwrap());
                body.splice(at..at + random.usize(..2), vec![byte; [0, 1, 300][random.usize(..3)]]);
            }
            fs::write(cache.path(1), [&checksum(1, &body)[..], &body].concat()).unwrap();
            cache.load(1).is_some()
        });
        assert!((700..2000).contains(&read.count()));
    }
}
