//! Runs [`byname_fuzz::age_header`] under libFuzzer.

#![no_main]

use byname_fuzz::age_header::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.fill_corpus(), |input: &[u8]| { (TARGET.check)(input); });
