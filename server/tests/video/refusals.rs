use kempelen_game::bridge::{STILL_PATH, WHIP_PATH};
use kempelen_testing::on_both_databases;
use kempelen_webrtc::{Codec, Flow, Offer};
use tempfile::TempDir;
use tokio::net::UdpSocket;

use crate::rig::{SDP, Site, WHEP, kempelen};

on_both_databases!(async fn
    bad_requests_are_refused_by_cause,
    places_are_limited_and_come_free_when_a_viewer_hangs_up_or_vanishes,
    no_packet_goes_to_an_address_that_an_offer_names,
    an_active_offer_is_answered_passive_and_a_viewer_gets_no_lasting_password,
);

async fn bad_requests_are_refused_by_cause() {
    let site = Site::start("").await;
    let [watching, publishing] = [Flow::Receive, Flow::Send].map(|flow| Offer::new(flow, Codec::H264).unwrap().text);
    let (token, jpeg) = (("authorization", site.bearer.as_str()), ("content-type", "image/jpeg"));
    let media = &watching[watching.find("m=video").unwrap()..];
    for (path, headers, body, status, words) in [
        (WHIP_PATH, &[SDP][..], publishing.clone(), 401, "token"),
        (WHIP_PATH, &[SDP, ("authorization", "Bearer guess")], publishing.clone(), 401, "token"),
        (WHIP_PATH, &[SDP, token], watching.clone(), 400, "wrong way"),
        (STILL_PATH, &[jpeg], "picture".into(), 401, "token"),
        (STILL_PATH, &[jpeg, token], "<script>".into(), 400, "not a JPEG"),
        (WHEP, &[("content-type", "text/plain")], watching.clone(), 415, "application/sdp"),
        (WHEP, &[SDP], "x".repeat(33 * 1024), 413, "32 KiB"),
        (WHEP, &[SDP], String::new(), 400, "The offer is refused"),
        (WHEP, &[SDP], "hello".into(), 400, "not SDP"),
        (WHEP, &[SDP], publishing.clone(), 400, "wrong way"),
        (WHEP, &[SDP], watching.replace("H264", "AV1"), 400, "H.264"),
        (WHIP_PATH, &[SDP, token], publishing.replace("H264", "VP8"), 400, "H.264"),
        (WHEP, &[SDP], watching.clone() + media, 400, "one video track"),
        (WHEP, &[SDP], watching.replace("t=0 0\r\n", "t=0 0\r\na=ice-lite\r\n"), 400, "ICE-lite"),
        (WHEP, &[SDP], watching.replace("a=fingerprint", "a=thumbprint"), 400, "fingerprint"),
        (WHEP, &[SDP], watching.clone(), 403, "no camera"),
        ("/video/2/whep", &[SDP], watching.clone(), 404, "no such board"),
    ] {
        let response = site.ask("POST", path, headers, body.as_bytes()).await;
        assert!(response.status() == status && response.body().contains(words), "{words}: {response:?}");
    }
}

async fn places_are_limited_and_come_free_when_a_viewer_hangs_up_or_vanishes() {
    for (flags, status) in [("--video-viewers 1", 503), ("--video-viewers-per-address 1", 429)] {
        let site = Site::start(flags).await;
        let (_publisher, offer) = (site.publish().await, Offer::new(Flow::Receive, Codec::H264).unwrap().text);
        let admitted = site.admit(&offer).await;
        assert_eq!(site.ask("POST", WHEP, &[SDP], offer.as_bytes()).await.status(), status);
        let location = admitted.headers()["location"].to_str().unwrap();
        for status in [200, 404] {
            assert_eq!(site.ask("DELETE", location, &[], b"").await.status(), status);
        }
        // This viewer connects, and is never heard from again.
        let _vanished = site.watch().await;
        if status == 503 {
            site.admit(&offer).await;
        }
    }
}

async fn no_packet_goes_to_an_address_that_an_offer_names() {
    let site = Site::start("--video-ice-server stun:127.0.0.1:3478").await;
    let (mut publisher, bystander) = (site.publish().await, UdpSocket::bind("127.0.0.1:0").await.unwrap());
    let (offer, port) = (Offer::new(Flow::Receive, Codec::H264).unwrap(), bystander.local_addr().unwrap().port());
    let aimed = offer.text.replace("m=video 9", &format!("m=video {port}")).replace("IP4 0.0.0.0", "IP4 127.0.0.1")
        + &format!("a=candidate:1 1 udp 2130706431 127.0.0.1 {port} typ host\r\n");
    let (_unconnected, answer) = (site.admit(&aimed).await, site.admit(&aimed).await);
    assert!(answer.body().contains("a=ice-lite"));
    assert_eq!(answer.headers()["link"], r#"<stun:127.0.0.1:3478>; rel="ice-server""#);

    let mut viewer = offer.connect(answer.body()).await.unwrap();
    assert!(viewer.establish().await);
    publisher.send(true, 1);
    crate::rig::next_packet(&mut viewer).await;
    // A full agent checks five times a second.
    let heard = tokio::time::timeout(std::time::Duration::from_secs(1), bystander.readable()).await;
    assert!(heard.is_err());
}

async fn an_active_offer_is_answered_passive_and_a_viewer_gets_no_lasting_password() {
    let site = Site::start("--video-ice-server turn:ann:lasting@127.0.0.1,turn:shared@127.0.0.1").await;
    let (_publisher, offer) = (site.publish().await, Offer::new(Flow::Receive, Codec::H264).unwrap());
    let answer = site.admit(&offer.text.replace("a=setup:actpass", "a=setup:active")).await;
    let links = format!("{:?}", answer.headers().get_all("link").iter().collect::<Vec<_>>());
    assert!(links.contains("credential") && !links.contains("lasting") && !links.contains("shared"), "{links}");
    assert!(answer.body().contains("a=setup:passive"));
    assert!(offer.connect(answer.body()).await.unwrap().establish().await);
}

#[tokio::test]
async fn a_taken_udp_port_stops_the_server_only_if_it_was_chosen() {
    let taken = loop {
        let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
        if std::net::TcpListener::bind(socket.local_addr().unwrap()).is_ok() {
            break socket;
        }
    };
    let address = taken.local_addr().unwrap();
    Site::start(&format!("--listen {address}")).await.publish().await;

    let (words, data) = (format!("serve --listen 127.0.0.1:0 --video-listen {address}"), TempDir::new().unwrap());
    let complaint = String::from_utf8(kempelen(&words, &data).output().await.unwrap().stderr).unwrap();
    assert!(complaint.contains(&format!("cannot use UDP at {address}")), "{complaint}");
}
