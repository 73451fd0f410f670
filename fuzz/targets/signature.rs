//! Runs [`byname_fuzz::signature`] under libFuzzer.

#![no_main]

use byname_fuzz::signature::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.fill_corpus(), |input: &[u8]| { (TARGET.check)(input); });
