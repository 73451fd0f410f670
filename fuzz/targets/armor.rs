//! Runs [`byname_fuzz::armor`] under libFuzzer.

#![no_main]

use byname_fuzz::armor::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.fill_corpus(), |input: &[u8]| { (TARGET.check)(input); });
