//! Runs [`byname_fuzz::signed_file`] under libFuzzer.

#![no_main]

use byname_fuzz::signed_file::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.fill_corpus(), |input: &[u8]| { (TARGET.check)(input); });
