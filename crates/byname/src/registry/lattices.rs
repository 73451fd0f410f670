//! The lattice schemes' entries, which keep their type here because the FPGA core needs it.

use byname_schemes::lattice::{self, Dlp};

use super::{EncryptionEntry, Entry};

#[cfg(feature = "lattice-2048")]
pub(super) const LATTICE_2048: Entry<Dlp> = Entry {
    name: "lattice-2048",
    code: 8,
    security_bits: 267,
    post_quantum: true,
    weak: false,
    scheme: &lattice::LATTICE_2048,
};

#[cfg(feature = "lattice-1024")]
pub(super) const LATTICE_1024: Entry<Dlp> = Entry {
    name: "lattice-1024",
    code: 9,
    security_bits: 120,
    post_quantum: true,
    weak: false,
    scheme: &lattice::LATTICE_1024,
};

#[cfg(feature = "lattice-legacy-512")]
pub(super) const LEGACY_512: Entry<Dlp> = Entry {
    name: "lattice-legacy-512",
    code: 10,
    security_bits: 38,
    post_quantum: false,
    weak: true,
    scheme: &lattice::LEGACY_512,
};

#[cfg(feature = "lattice-legacy-1024")]
pub(super) const LEGACY_1024: Entry<Dlp> = Entry {
    name: "lattice-legacy-1024",
    code: 11,
    security_bits: 91,
    post_quantum: false,
    weak: true,
    scheme: &lattice::LEGACY_1024,
};

#[cfg(feature = "fpga")]
pub(crate) const LATTICES: [Entry<Dlp>; 4] = [LATTICE_2048, LATTICE_1024, LEGACY_512, LEGACY_1024];

pub(super) const fn erased(entry: &Entry<Dlp>) -> EncryptionEntry {
    let Entry { name, code, security_bits, post_quantum, weak, scheme } = *entry;
    Entry { name, code, security_bits, post_quantum, weak, scheme }
}
