//! Runs [`byname_fuzz::status`] under libFuzzer.

#![no_main]

use byname_fuzz::status::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.fill_corpus(), |input: &[u8]| { (TARGET.check)(input); });
