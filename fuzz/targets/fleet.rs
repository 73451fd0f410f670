//! Runs [`byname_fuzz::fleet`] under libFuzzer.

#![no_main]

use byname_fuzz::fleet::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.fill_corpus(), |input: &[u8]| { (TARGET.check)(input); });
