//! Runs [`byname_fuzz::server_request`] under libFuzzer.

#![no_main]

use byname_fuzz::server_request::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.fill_corpus(), |input: &[u8]| { (TARGET.check)(input); });
