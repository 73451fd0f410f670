//! Runs [`byname_fuzz::ceremony`] under libFuzzer.

#![no_main]

use byname_fuzz::ceremony::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.fill_corpus(), |input: &[u8]| { (TARGET.check)(input); });
