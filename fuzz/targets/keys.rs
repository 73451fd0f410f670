//! Runs [`byname_fuzz::keys`] under libFuzzer.

#![no_main]

use byname_fuzz::keys::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.fill_corpus(), |input: &[u8]| { (TARGET.check)(input); });
