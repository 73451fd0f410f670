//! Runs [`byname_fuzz::server_reply`] under libFuzzer.

#![no_main]

use byname_fuzz::server_reply::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.fill_corpus(), |input: &[u8]| { (TARGET.check)(input); });
