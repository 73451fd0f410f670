//! Runs [`byname_fuzz::git_object`] under libFuzzer.

#![no_main]

use byname_fuzz::git_object::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.fill_corpus(), |input: &[u8]| { (TARGET.check)(input); });
