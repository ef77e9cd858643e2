//! Small files that a form sends whole.

use leptos::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, HtmlInputElement};

use crate::problem::Problem;

/// Empties the field, so that the same file can be chosen again once it is mended.
pub fn take_chosen(event: &leptos::ev::Event) -> Option<File> {
    let input = event_target::<HtmlInputElement>(event);
    let file = input.files()?.get(0)?;
    input.set_value("");
    Some(file)
}

/// `what` begins the sentence that refuses a larger one.
pub async fn read(file: File, what: &str, most_kib: f64) -> Result<Vec<u8>, Problem> {
    if file.size() > most_kib * 1024.0 {
        return Err(Problem::new(format!("{what} may have up to {most_kib} KiB.")));
    }
    let bytes =
        JsFuture::from(file.array_buffer()).await.map_err(|_| Problem::new("The file cannot be read.".to_owned()))?;
    Ok(js_sys::Uint8Array::new(&bytes).to_vec())
}

pub fn to_base64(bytes: &[u8]) -> String {
    window().btoa(&bytes.iter().copied().map(char::from).collect::<String>()).unwrap_or_default()
}

#[cfg(feature = "ssr")]
pub fn from_base64(text: &str) -> Result<Vec<u8>, Problem> {
    use base64::Engine;

    base64::prelude::BASE64_STANDARD
        .decode(text)
        .map_err(|fault| Problem::from_server_fn_error(ServerFnErrorErr::Args(fault.to_string())))
}
