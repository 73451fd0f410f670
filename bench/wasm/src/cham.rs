//! CHAM-64/128 one block at a time, with and without the paper's tables of rotations. Those are indexed
//! by secrets, so Byname has no use for them.

use alloc::vec::Vec;

use byname_wasm::Global;

static TABLES: Global<Vec<[u16; 2]>> = Global::new(Vec::new());

pub fn counter_mode(with_tables: bool, key: &[u8], nonce: &[u8], data: &mut [u8]) {
    if !with_tables {
        return run(|x| x.rotate_left(1), |x| x.rotate_left(8), key, nonce, data);
    }
    let mut tables = TABLES.get();
    if tables.is_empty() {
        tables.extend((0..=u16::MAX).map(|x| [x.rotate_left(1), x.rotate_left(8)]));
    }
    let tables: &[_; 1 << 16] = tables[..].try_into().expect("it has a row for each word");
    run(|x| tables[usize::from(x)][0], |x| tables[usize::from(x)][1], key, nonce, data);
}

fn run(
    by_1: impl Fn(u16) -> u16,
    by_8: impl Fn(u16) -> u16,
    key: &[u8],
    nonce: &[u8],
    data: &mut [u8],
) {
    let word =
        |bytes: &[u8], place: usize| u16::from_le_bytes([bytes[2 * place], bytes[2 * place + 1]]);
    let mut keys = [0; 16];
    for (i, k) in (0..8).map(|i| (i, word(key, i))) {
        keys[i] = k ^ by_1(k) ^ by_8(k);
        keys[(i + 8) ^ 1] = k ^ by_1(k) ^ k.rotate_left(11);
    }
    for (counter, block) in (0u32..).zip(data.chunks_exact_mut(8)) {
        let counter = counter.to_be_bytes();
        let mut x = [word(nonce, 0), word(nonce, 1), word(&counter, 0), word(&counter, 1)];
        for i in (0..88u16).step_by(4) {
            let k = &keys[usize::from(i & 0b1100)..];
            x[0] = by_8((x[0] ^ i).wrapping_add(by_1(x[1]) ^ k[0]));
            x[1] = by_1((x[1] ^ (i + 1)).wrapping_add(by_8(x[2]) ^ k[1]));
            x[2] = by_8((x[2] ^ (i + 2)).wrapping_add(by_1(x[3]) ^ k[2]));
            x[3] = by_1((x[3] ^ (i + 3)).wrapping_add(by_8(x[0]) ^ k[3]));
        }
        block.iter_mut().zip(x.map(u16::to_le_bytes).as_flattened()).for_each(|(a, b)| *a ^= b);
    }
}
