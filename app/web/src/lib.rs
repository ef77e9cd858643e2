//! The wasm entry point that hydrates the pages.
