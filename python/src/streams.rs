//! Bytes and binary file objects, as the library's readers and writers.

use std::io::{self, Cursor, Read, Write};

use pyo3::{
    exceptions::PyOSError,
    prelude::*,
    types::{PyBool, PyBytes},
};

use crate::{
    arguments::{Bytes, Text},
    error::{Result, wrong_type},
};

/// A failure of a file object travels through the library inside an `io::Error`.
fn attached<T>(work: impl FnOnce(Python<'_>) -> PyResult<T>) -> io::Result<T> {
    Python::attach(|py| py.check_signals().and_then(|()| work(py))).map_err(io::Error::other)
}

/// Bytes, or a file to read. `HAS_ARMOR` also admits a `str`.
pub enum Source<const HAS_ARMOR: bool = false> {
    Memory(Cursor<Text>),
    File(Py<PyAny>),
}

impl<const HAS_ARMOR: bool> FromPyObject<'_, '_> for Source<HAS_ARMOR> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if !value.is_instance_of::<PyBytes>() && value.hasattr("read")? {
            return Ok(Self::File(value.to_owned().unbind()));
        }
        let whole = if HAS_ARMOR { value.extract() } else { value.extract().map(Text::Bytes) };
        let whole = whole.map_err(|_| wrong_type("bytes or a binary file object", &value))?;
        Ok(Self::Memory(Cursor::new(whole)))
    }
}

impl<const HAS_ARMOR: bool> Source<HAS_ARMOR> {
    /// The length, if that is known.
    fn len(&self) -> usize {
        if let Self::Memory(cursor) = self { cursor.get_ref().len() } else { 0 }
    }

    /// Whether setting up the library's workers would take longer than the cipher does.
    pub fn is_short(&self) -> bool {
        matches!(self, Self::Memory(_)) && self.len() <= 64 * 1024
    }

    /// What is left of bytes in memory.
    pub fn unread(&self) -> &[u8] {
        let Self::Memory(cursor) = self else { return &[] };
        &cursor.get_ref()[usize::try_from(cursor.position()).expect("it is in memory")..]
    }

    pub fn for_each_piece(mut self, mut take: impl FnMut(&[u8])) -> Result<()> {
        if let Self::Memory(cursor) = &self {
            take(cursor.get_ref());
            return Ok(());
        }
        let mut buffer = zeroize::Zeroizing::new(vec![0; 256 * 1024]);
        while let len @ 1.. = self.read(&mut buffer)? {
            take(&buffer[..len]);
        }
        Ok(())
    }
}

impl<const HAS_ARMOR: bool> Read for Source<HAS_ARMOR> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let file = match self {
            Self::Memory(cursor) => return cursor.read(buffer),
            Self::File(file) => file,
        };
        let piece: Bytes = attached(|py| {
            let piece = file.bind(py).call_method1("read", (buffer.len(),))?;
            piece
                .extract()
                .map_err(|_| wrong_type("bytes from a blocking file in binary mode", &piece))
        })?;
        let room = buffer.get_mut(..piece.len());
        room.ok_or_else(|| io::Error::other("read(n) gave more than n bytes"))?
            .copy_from_slice(&piece);
        Ok(piece.len())
    }
}

/// The caller's `output`, or else the bytes to return.
pub enum Sink {
    Memory(Vec<u8>),
    File(Py<PyAny>),
}

impl Sink {
    pub fn new<const HAS_ARMOR: bool>(
        output: Option<Bound<'_, PyAny>>,
        source: &Source<HAS_ARMOR>,
    ) -> PyResult<Self> {
        match output {
            None => Ok(Self::Memory(Vec::with_capacity(source.len() + source.len() / 1024 + 1024))),
            Some(file) if file.hasattr("write")? => Ok(Self::File(file.unbind())),
            Some(other) => Err(wrong_type("a binary file object as the output", &other)),
        }
    }

    pub fn into_bytes(self) -> Option<Vec<u8>> {
        if let Self::Memory(bytes) = self { Some(bytes) } else { None }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = match self {
            Self::Memory(written) => return written.write(bytes),
            Self::File(file) => file,
        };
        attached(|py| {
            let file = file.bind(py);
            let count = file.call_method1("write", (PyBytes::new(py, bytes),))?;
            let is_raw = || file.is_instance(&py.import("io")?.getattr("RawIOBase")?);
            // Only a raw file may take less, and its `None` means that it would block.
            match count.extract::<usize>().ok().filter(|_| !count.is_instance_of::<PyBool>()) {
                Some(count) if count >= bytes.len() => Ok(bytes.len()),
                count if is_raw()? => Ok(count.unwrap_or(0)),
                None => Ok(bytes.len()),
                Some(_) => {
                    Err(PyOSError::new_err("the output's write() took only part of the bytes"))
                }
            }
        })
    }

    /// The file is its owner's to flush and to close.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
