//! Runs [`byname_fuzz::sealed`] under libFuzzer.

#![no_main]

use byname_fuzz::sealed::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.fill_corpus(), |input: &[u8]| { (TARGET.check)(input); });
