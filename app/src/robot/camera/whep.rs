//! One WebRTC connection to the site's relay, set up by WHEP.

use js_sys::{Array, Map, Reflect};
use kempelen_game::BoardId;
use leptos::prelude::{WindowListenerHandle, window, window_event_listener_untyped};
use serde_json::{Value, json};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{
    Headers, MediaStream, RequestInit, Response, RtcPeerConnection, RtcPeerConnectionState, RtcRtpTransceiverDirection,
    RtcRtpTransceiverInit, RtcSdpType, RtcSessionDescriptionInit,
};

use super::controls::{disregard, property};

pub enum Failure {
    /// The browser has no WebRTC, or neither H.264 nor VP8.
    Unsupported,
    Full,
    /// The site is out of reach, or has no picture just now.
    Unanswered,
}

/// Whatever the browser itself refuses, it would refuse again.
impl From<JsValue> for Failure {
    fn from(_: JsValue) -> Failure {
        Failure::Unsupported
    }
}

/// Hangs up when dropped.
pub struct Connection {
    peer: RtcPeerConnection,
    /// Its address at the relay, and the listener that hangs up when the page is closed.
    place: Option<(String, WindowListenerHandle)>,
}

impl Connection {
    /// The relay answers checks from wherever they come, so the offer need not wait for any candidate.
    pub async fn open(board: BoardId) -> Result<(Connection, MediaStream), Failure> {
        let mut connection = Connection { peer: RtcPeerConnection::new()?, place: None };
        let (peer, one_way) = (&connection.peer, RtcRtpTransceiverInit::new());
        one_way.set_direction(RtcRtpTransceiverDirection::Recvonly);
        let track = peer.add_transceiver_with_str_and_init("video", &one_way).receiver().track();
        let offer = peer.create_offer().await?;

        let response = post(&format!("/video/{board}/whep"), &property(&offer, "sdp")).await?;
        connection.place = response
            .headers()
            .get("location")?
            .map(|location| (location.clone(), window_event_listener_untyped("pagehide", move |_| hang_up(&location))));
        let text = response.text()?.await.map_err(|_| Failure::Unanswered)?;
        if let Some(links) = response.headers().get("link")? {
            let configuration = js_sys::JSON::parse(&json!({ "iceServers": ice_servers(&links) }).to_string())?;
            // Most viewers need no such server, so one that the browser rejects is no reason to give up.
            peer.set_configuration_with_configuration(configuration.unchecked_ref()).ok();
        }
        peer.set_local_description(offer.unchecked_ref()).await?;
        let answer = RtcSessionDescriptionInit::new(RtcSdpType::Answer);
        answer.set_sdp(&text.as_string().unwrap_or_default());
        peer.set_remote_description(&answer).await?;
        Ok((connection, MediaStream::new_with_tracks(&Array::of1(&track))?))
    }

    pub fn is_connected(&self) -> bool {
        self.peer.connection_state() == RtcPeerConnectionState::Connected
    }

    /// The video element's own count would stand still while it is hidden.
    pub async fn frames_decoded(&self) -> u64 {
        let mut frames = 0;
        if let Ok(report) = self.peer.get_stats().await {
            let mut count =
                |entry: JsValue, _| frames += property(&entry, "framesDecoded").as_f64().unwrap_or(0.0) as u64;
            report.unchecked_into::<Map>().for_each(&mut count);
        }
        frames
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Some((location, listener)) = self.place.take() {
            listener.remove();
            hang_up(&location);
        }
        self.peer.close();
    }
}

/// Frees the place at once. Neither a closed tab nor a connection that never came about says goodbye by itself.
fn hang_up(location: &str) {
    let request = RequestInit::new();
    request.set_method("DELETE");
    Reflect::set(&request, &"keepalive".into(), &true.into()).ok();
    disregard(Ok(window().fetch_with_str_and_init(location, &request)));
}

async fn post(path: &str, offer: &JsValue) -> Result<Response, Failure> {
    let (request, headers) = (RequestInit::new(), Headers::new()?);
    headers.set("content-type", "application/sdp")?;
    request.set_method("POST");
    request.set_headers(&headers);
    request.set_body(offer);
    let sent = window().fetch_with_str_and_init(path, &request).await;
    let response: Response = sent.map_err(|_| Failure::Unanswered)?.unchecked_into();
    match response.status() {
        201 => Ok(response),
        400 => Err(Failure::Unsupported),
        429 | 503 => Err(Failure::Full),
        _ => Err(Failure::Unanswered),
    }
}

/// Reads the site's own `Link` headers, whose values hold no comma or semicolon.
fn ice_servers(links: &str) -> Vec<Value> {
    let server = |link: &str| {
        let (url, rest) = link.trim().strip_prefix('<')?.split_once('>')?;
        let parameter =
            |name| rest.split("; ").find_map(|pair| pair.strip_prefix(name)?.strip_prefix("=\"")?.strip_suffix('"'));
        let [username, credential] = ["username", "credential"].map(|name| parameter(name).unwrap_or_default());
        (parameter("rel")? == "ice-server")
            .then(|| json!({ "urls": url, "username": username, "credential": credential }))
    };
    links.split(',').filter_map(server).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ice_servers_are_read_from_links() {
        let links =
            r#"</a.css>; rel="preload", <turn:t:1?transport=tcp>; rel="ice-server"; username="u"; credential="c=""#;
        assert_eq!(
            ice_servers(links),
            [json!({"urls": "turn:t:1?transport=tcp", "username": "u", "credential": "c="})]
        );
    }
}
