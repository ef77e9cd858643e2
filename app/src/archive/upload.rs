//! Sending files to be imported. It goes on while other pages of the site are shown.

use kempelen_archive::view::ImportJob;
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use wasm_bindgen::JsValue;
use wasm_bindgen::closure::Closure;
use web_sys::{FormData, ProgressEvent, XmlHttpRequest};

use crate::problem::Problem;

#[derive(Clone, Default)]
pub enum Upload {
    #[default]
    Idle,
    Sending {
        request: SendWrapper<XmlHttpRequest>,
        percent: u8,
    },
    Accepted(ImportJob),
    Failed(Problem),
}

thread_local! {
    /// The server never sets it, so its pages share nothing.
    static UPLOAD: ArcRwSignal<Upload> = ArcRwSignal::default();
}

impl Upload {
    /// The tab's one upload.
    pub fn signal() -> ArcRwSignal<Upload> {
        UPLOAD.with(Clone::clone)
    }

    pub fn percent(&self) -> Option<u8> {
        if let Upload::Sending { percent, .. } = self { Some(*percent) } else { None }
    }

    pub fn stop() {
        if let Upload::Sending { request, .. } = Upload::signal().get_untracked() {
            request.abort().ok();
        }
    }

    /// Unlike `fetch`, this kind of request tells how much it has sent.
    pub fn send(url: &str, files: &FormData) -> Result<(), JsValue> {
        let request = XmlHttpRequest::new()?;
        request.open("POST", url)?;
        if let Some(id) = crate::client::viewer_id() {
            request.set_request_header(crate::VIEWER_HEADER, &id)?;
        }
        let on_progress = Closure::<dyn Fn(ProgressEvent)>::new(|event: ProgressEvent| {
            if let Upload::Sending { percent, .. } = &mut *Upload::signal().write() {
                *percent = (100.0 * event.loaded() / event.total()) as u8;
            }
        });
        request.upload()?.set_onprogress(Some(&on_progress.into_js_value().into()));
        let sent = request.clone();
        let on_end = Closure::once_into_js(move || {
            let reply = sent.response_text().ok().flatten().unwrap_or_default();
            let broken = || Problem::new("The upload did not finish, so nothing was imported.".to_owned());
            let failed = |_| Upload::Failed(serde_json::from_str(&reply).unwrap_or_else(|_| broken()));
            Upload::signal().set(serde_json::from_str(&reply).map_or_else(failed, Upload::Accepted));
        });
        request.set_onloadend(Some(&on_end.into()));
        request.send_with_opt_form_data(Some(files))?;
        Upload::signal().set(Upload::Sending { request: SendWrapper::new(request), percent: 0 });
        Ok(())
    }
}
