use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use kempelen_bridge::Table;
use kempelen_game::bridge::{BridgeMessage, CameraState, Demand, PATH, PROTOCOL_VERSION, STILL_PATH, ServerMessage};
use kempelen_testing::{Database, on_both_databases};
use kempelen_webrtc::{Codec, Connection, Event, Flow, Offer, Packet};
use tokio::net::UdpSocket;
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;

use crate::rig::{PATIENCE, Publisher, Site, next_packet};

on_both_databases!(async fn
    a_late_viewer_begins_at_the_last_key_frame_and_outlasts_the_publisher,
    video_passes_lossy_routers_at_the_public_addresses_and_nothing_is_missed,
    a_bridge_is_asked_for_pictures_only_while_somebody_wants_them,
    only_an_admin_switches_the_camera_and_it_stays_off,
);

/// Sends key frames until one reaches the viewer, and returns that.
async fn tune_in(publisher: &mut Publisher, viewer: &mut Connection, mark: u8) -> Packet {
    let sending = async {
        loop {
            publisher.send(true, mark);
            sleep(Duration::from_millis(100)).await;
        }
    };
    tokio::select! {
        packet = until_mark(viewer, mark) => packet,
        never = sending => never,
    }
}

async fn until_mark(viewer: &mut Connection, mark: u8) -> Packet {
    loop {
        let packet = next_packet(viewer).await;
        if packet.payload[1] == mark {
            return packet;
        }
    }
}

#[tokio::test]
#[ignore = "needs KEMPELEN_TEST_POSTGRES"]
async fn the_publisher_and_a_viewer_may_each_ask_a_server_that_does_not_run_the_board() {
    let database = Database::create();
    let flags = format!("--database-url {}", database.url);
    let first = Site::start(&flags).await;
    let (second, third) = (first.beside(&flags).await, first.beside(&flags).await);
    let mut publisher = second.publish().await;
    tune_in(&mut publisher, &mut third.watch().await, 1).await;

    let offer = Offer::new(Flow::Receive, Codec::H264).unwrap();
    let location = third.admit(&offer.text).await.headers()["location"].to_str().unwrap().to_owned();
    assert_eq!(second.ask("DELETE", &location, &[], b"").await.status(), 200);
}

async fn a_late_viewer_begins_at_the_last_key_frame_and_outlasts_the_publisher() {
    let site = Site::start("").await;
    let mut first = site.publish().await;
    let mut early = site.watch().await;
    tune_in(&mut first, &mut early, 1).await;
    for mark in 2..=6 {
        first.send(mark == 4, mark);
    }
    until_mark(&mut early, 6).await;

    // From here on the early viewer reads nothing, and that must not matter.
    let mut late = site.watch().await;
    let replay = [next_packet(&mut late).await, next_packet(&mut late).await, next_packet(&mut late).await];
    assert_eq!(replay.each_ref().map(|packet| packet.payload.to_vec()), [[0x67, 4], [0x41, 5], [0x41, 6]]);
    assert!(replay[2].header.timestamp - replay[0].header.timestamp < 900, "80 ms are replayed in under 10");

    late.ask_for_key_frame();
    let asked = async {
        while !matches!(first.events.try_recv(), Ok(Event::KeyFrameWanted)) {
            first.send(false, 7);
            until_mark(&mut late, 7).await;
        }
    };
    timeout(PATIENCE, asked).await.unwrap();
    first.send(false, 8);
    let last = until_mark(&mut late, 8).await;

    let mut second = site.publish().await;
    let next = tune_in(&mut second, &mut late, 9).await;
    assert_eq!(next.header.sequence_number, last.header.sequence_number + 1);
    timeout(PATIENCE, async { while first.events.recv().await.is_some() {} }).await.unwrap();
}

/// A router that forwards one client to the server, and loses every fourth new video packet in either direction.
async fn forward(outside: UdpSocket, server: SocketAddr, video_packets: Arc<AtomicUsize>) {
    let (mut buffer, mut client, mut newest) = ([0; 2048], server, [0, 0]);
    loop {
        let (length, from) = outside.recv_from(&mut buffer).await.unwrap();
        if from != server {
            client = from;
        }
        let number = [buffer[2], buffer[3]];
        let is_new_video = buffer[0] >> 6 == 2 && buffer[1] & 0x7f >= 96 && number > newest;
        if is_new_video {
            newest = number;
        }
        if !is_new_video || video_packets.fetch_add(1, Relaxed) % 4 != 3 {
            outside.send_to(&buffer[..length], if from == server { client } else { server }).await.unwrap();
        }
    }
}

async fn video_passes_lossy_routers_at_the_public_addresses_and_nothing_is_missed() {
    let routers = [UdpSocket::bind("127.0.0.1:0").await.unwrap(), UdpSocket::bind("127.0.0.1:0").await.unwrap()];
    let [one, two] = routers.each_ref().map(|router| router.local_addr().unwrap());
    let site = Site::start(&format!("--video-listen 127.0.0.1:0 --video-public-address {one},{two}")).await;
    let (counts, routers) =
        ([(); 2].map(|()| Arc::new(AtomicUsize::new(0))), routers.map(Some).map(std::cell::Cell::new));
    let through = |index: usize, public: SocketAddr| {
        let (router, count) = (&routers[index], &counts[index]);
        move |answer: String| {
            let first = answer.lines().find(|line| line.starts_with("a=candidate")).unwrap();
            let server = format!("127.0.0.1:{}", first.split(' ').nth(5).unwrap()).parse().unwrap();
            tokio::spawn(forward(router.take().unwrap(), server, count.clone()));
            let wanted = format!(" 127.0.0.1 {} typ host", public.port());
            assert!(answer.contains(&wanted), "{answer}");
            answer
                .split_inclusive('\n')
                .filter(|line| !line.starts_with("a=candidate") || line.contains(&wanted))
                .collect()
        }
    };
    let mut publisher = site.publish_by(through(0, one)).await;
    let mut viewer = site.watch_by(through(1, two)).await;
    tune_in(&mut publisher, &mut viewer, 0).await;

    // A loss shows only when a later packet comes, so some more follow those that are looked for.
    (1..=50).for_each(|mark| publisher.send(false, mark));
    let mut missing: BTreeSet<u8> = (1..=40).collect();
    while !missing.is_empty() {
        missing.remove(&next_packet(&mut viewer).await.payload[1]);
    }
    assert!(counts.iter().all(|count| count.load(Relaxed) >= 20), "each router lost some");
}

async fn a_bridge_is_asked_for_pictures_only_while_somebody_wants_them() {
    let site = Site::start("").await;
    follow_the_demand(&site, &site).await;
}

#[tokio::test]
#[ignore = "needs KEMPELEN_TEST_POSTGRES"]
async fn the_bridge_its_actor_and_the_viewers_may_be_on_three_servers() {
    let database = Database::create();
    let flags = format!("--database-url {}", database.url);
    let first = Site::start(&flags).await;
    follow_the_demand(&first.beside(&flags).await, &first.beside(&flags).await).await;
}

async fn follow_the_demand(site: &Site, viewers: &Site) {
    let mut request = format!("ws://{}{PATH}", site.address).into_client_request().unwrap();
    request.headers_mut().insert("authorization", site.bearer.parse().unwrap());
    let (mut bridge, _) = tokio_tungstenite::connect_async(request).await.unwrap();
    for message in [
        BridgeMessage::Hello {
            version: PROTOCOL_VERSION,
            simulated: false,
            layout: Table::default().layout(),
            equipment: Default::default(),
        },
        BridgeMessage::Camera { state: CameraState::Working },
    ] {
        bridge.send(Message::text(serde_json::to_string(&message).unwrap())).await.unwrap();
    }
    let mut expect = async |video, stills| loop {
        if let Message::Text(text) = timeout(PATIENCE, bridge.next()).await.unwrap().unwrap().unwrap()
            && let ServerMessage::Demand(demand) = serde_json::from_str(&text).unwrap()
        {
            return assert_eq!(demand, Demand { video, stills });
        }
    };

    let viewer = viewers.watch().await;
    expect(true, false).await;
    let tool = site.publish().await;
    expect(false, false).await;
    drop(tool);
    expect(true, false).await;
    drop(viewer);
    expect(false, false).await;

    let upload = async {
        expect(false, true).await;
        let headers = [("content-type", "image/jpeg"), ("authorization", &site.bearer)];
        site.ask("POST", STILL_PATH, &headers, b"\xff\xd8\xff pieces").await
    };
    let (still, uploaded) = tokio::join!(viewers.ask("GET", "/video/1/still", &[], b""), upload);
    assert_eq!((uploaded.status().as_u16(), still.status().as_u16()), (204, 200));
    assert!(still.body().ends_with(" pieces"));
    expect(false, false).await;
}

async fn only_an_admin_switches_the_camera_and_it_stays_off() {
    let mut site = Site::start("").await;
    let (admin, member) = (site.log_in("Ada --admin").await, site.log_in("Vera").await);
    let (mut publisher, mut viewer) = (site.publish().await, site.watch().await);
    tune_in(&mut publisher, &mut viewer, 1).await;
    for (cookie, status) in [("", 401), (&member, 403), (&admin, 200)] {
        let headers = [("content-type", "application/json"), ("cookie", cookie)];
        let off = br#"{"id": 1, "request": {"type": "switch_camera", "on": false}}"#;
        assert_eq!(site.ask("POST", "/form/board", &headers, off).await.status(), status);
    }
    let hung_up = async {
        while viewer.next().await.is_some() {}
        while publisher.events.recv().await.is_some() {}
    };
    timeout(PATIENCE, hung_up).await.unwrap();

    site.restart().await;
    // On PostgreSQL the killed server's lease has to run out first.
    let taken_over = async {
        while site.ask("GET", "/video/1/still", &[], b"").await.status() == 503 {
            sleep(Duration::from_millis(100)).await;
        }
    };
    timeout(PATIENCE, taken_over).await.unwrap();
    let headers = [("content-type", "image/jpeg"), ("authorization", &site.bearer)];
    for (method, path) in [("GET", "/video/1/still"), ("POST", STILL_PATH)] {
        let response = site.ask(method, path, &headers, b"\xff\xd8\xff").await;
        assert!(response.status() == 403 && response.body().contains("switched off"), "{response:?}");
    }
}
