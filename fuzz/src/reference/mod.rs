//! The formats, written a second time: readers that take anything they can make sense of, and writers
//! of the one right form. They also mend the checksums and MACs that would stop a fuzzer.

pub mod age;
pub mod text;
pub mod wire;
