//! Runs [`byname_fuzz::list`] under libFuzzer.

#![no_main]

use byname_fuzz::list::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.fill_corpus(), |input: &[u8]| { (TARGET.check)(input); });
