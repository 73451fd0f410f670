//! The `p256-cm4` crate's ECDSA, for `../ecdsa.c`. The inputs are fixed, with about half of their bits set.

const SECRET: [u32; 8] = [0x243f_6a88; 8];
const NONCE: [u32; 8] = [0x85a3_08d3; 8];
const HASH: [u8; 32] = [0x5c; 32];

#[repr(C)]
pub struct Ecdsa {
    x: [u32; 8],
    y: [u32; 8],
    r: [u32; 8],
    s: [u32; 8],
}

#[unsafe(no_mangle)]
extern "C" fn ecdsa_public_key(Ecdsa { x, y, .. }: &mut Ecdsa) -> i32 {
    (!p256_cm4::keygen(x, y, &SECRET)).into()
}

#[unsafe(no_mangle)]
extern "C" fn ecdsa_sign(Ecdsa { r, s, .. }: &mut Ecdsa) -> i32 {
    (!p256_cm4::sign(r, s, &HASH, &SECRET, &NONCE)).into()
}

#[unsafe(no_mangle)]
extern "C" fn ecdsa_verify(Ecdsa { x, y, r, s }: &Ecdsa) -> i32 {
    (!p256_cm4::verify(x, y, &HASH, r, s)).into()
}
