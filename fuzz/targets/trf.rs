#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    kempelen_fuzz::trf(bytes);
});
