//! Runs [`byname_fuzz::channel`] under libFuzzer.

#![no_main]

use byname_fuzz::channel::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.fill_corpus(), |input: &[u8]| { (TARGET.check)(input); });
