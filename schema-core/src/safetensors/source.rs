//! Where a file's bytes come from.
//!
//! A file is read, not mapped: another program could truncate a mapped file under us.

use crate::{Error, Result};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) enum Source<'a> {
    File { file: File, path: PathBuf, len: u64 },
    Memory(&'a [u8]),
}

pub(super) fn io_error(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Io { action, path: path.into(), cause: Arc::new(cause) }
}

impl Source<'_> {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let open = || {
            // Opening a pipe could block for ever.
            if !path.metadata()?.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            let file = File::open(path)?;
            Ok(Self::File { len: file.metadata()?.len(), file, path: path.into() })
        };
        open().map_err(io_error("read", path))
    }

    pub(super) fn len(&self) -> u64 {
        match self {
            Self::File { len, .. } => *len,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    /// Its name in errors.
    pub(super) fn name(&self) -> String {
        match self {
            Self::File { path, .. } => path.display().to_string(),
            Self::Memory(_) => "safetensors in memory".into(),
        }
    }

    pub(super) fn invalid(&self, reason: String) -> Error {
        Error::InvalidFile { file: self.name(), reason }
    }

    pub(super) fn invalid_tensor(&self, name: &str, reason: String) -> Error {
        Error::Tensor { file: self.name(), name: name.into(), reason }
    }

    pub(super) fn read(&self, offset: u64, to: &mut [u8]) -> Result<()> {
        // SAFETY: it is a slice.
        unsafe { self.read_raw(offset, to.as_mut_ptr(), to.len()) }
    }

    /// Reads bytes that are inside [`len`](Self::len). Threads can do so at once.
    ///
    /// # Safety
    /// `to` is valid for writes of `len` bytes, which may be uninitialised.
    pub(super) unsafe fn read_raw(&self, offset: u64, to: *mut u8, len: usize) -> Result<()> {
        let (file, path) = match self {
            Self::File { file, path, .. } => (file, path),
            Self::Memory(bytes) => {
                // SAFETY: the caller's promise.
                unsafe { to.copy_from_nonoverlapping(bytes[offset as usize..][..len].as_ptr(), len) };
                return Ok(());
            }
        };
        let mut done = 0;
        while done < len {
            // SAFETY: the caller's promise.
            match unsafe { read_at(file, offset + done as u64, to.add(done), len - done) } {
                Ok(0) => return Err(self.invalid("it was truncated while it was being read".into())),
                Ok(count) => done += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(io_error("read", path)(error)),
            }
        }
        Ok(())
    }
}

/// The standard library only reads into initialised memory, which would cost another pass.
///
/// # Safety
/// As for [`Source::read_raw`].
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
unsafe fn read_at(file: &File, offset: u64, to: *mut u8, len: usize) -> io::Result<usize> {
    use std::os::fd::AsRawFd;
    // SAFETY: the caller's promise.
    let count = unsafe { libc::pread(file.as_raw_fd(), to.cast(), len, offset as libc::off_t) };
    usize::try_from(count).map_err(|_| io::Error::last_os_error())
}

/// # Safety
/// As for [`Source::read_raw`].
#[cfg(not(all(target_os = "linux", target_pointer_width = "64")))]
unsafe fn read_at(file: &File, offset: u64, to: *mut u8, len: usize) -> io::Result<usize> {
    let len = len.min(1 << 20);
    // SAFETY: the caller's promise, and the bytes are initialised first.
    let to = unsafe {
        to.write_bytes(0, len);
        std::slice::from_raw_parts_mut(to, len)
    };
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, to, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, to, offset);
}
