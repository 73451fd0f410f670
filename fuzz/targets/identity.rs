//! Runs [`byname_fuzz::identity`] under libFuzzer.

#![no_main]

use byname_fuzz::identity::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.fill_corpus(), |input: &[u8]| { (TARGET.check)(input); });
