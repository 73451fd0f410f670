//! What the benchmarks share.

mod report;
mod script;
mod timing;

use std::hint::black_box;

pub use report::{Target, judge, show, show_each};
pub use script::Script;
pub use timing::{Contender, in_turns, mean_of, side_by_side};

/// One bare pairing, from the same build of blst that Byname uses.
#[expect(clippy::missing_panics_doc, reason = "the seed is long enough")]
pub fn blst_pairing() -> impl FnMut() -> blst::blst_fp12 {
    let key = blst::min_sig::SecretKey::key_gen(&[1; 32], &[]).unwrap();
    let (p, q) = (key.sign(b"point", b"tag", &[]).into(), key.sk_to_pk().into());
    move || blst::blst_fp12::miller_loop(black_box(&q), &p).final_exp()
}
