//! The wasm entry point that hydrates the pages.
#![cfg(target_arch = "wasm32")]

#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    kempelen_app::hydrate();
}
