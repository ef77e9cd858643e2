//! A crowd of WHEP viewers for the video benchmark: `kempelen-audience URL COUNT`. They
//! decrypt but do not decode.
//!
//! For each line on standard input it prints a JSON list of the bytes of video that each viewer has had
//! since the last line. It ends with its input.

use std::{
    error::Error,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use kempelen_webrtc::{Codec, Event, Flow, Offer};
use tokio::io::{AsyncBufReadExt, BufReader, stdin};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, url, count] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a URL and a count".into());
    };
    let mut viewers = Vec::new();
    for _ in 0..count.parse()? {
        let (offer, url) = (Offer::new(Flow::Receive, Codec::H264)?, url.clone());
        let (text, agent) = (offer.text.clone(), ureq::Agent::config_builder().proxy(None).build().new_agent());
        let post = move || agent.post(url).content_type("application/sdp").send(text)?.body_mut().read_to_string();
        let mut connection = offer.connect(&tokio::task::spawn_blocking(post).await??).await?;
        let bytes = Arc::new(AtomicUsize::new(0));
        viewers.push(bytes.clone());
        tokio::spawn(async move {
            while let Some(event) = connection.next().await {
                if let Event::Video(packet) = event {
                    bytes.fetch_add(packet.payload.len(), Relaxed);
                }
            }
        });
    }
    let mut lines = BufReader::new(stdin()).lines();
    while lines.next_line().await?.is_some() {
        let bytes: Vec<usize> = viewers.iter().map(|bytes| bytes.swap(0, Relaxed)).collect();
        println!("{bytes:?}");
    }
    Ok(())
}
