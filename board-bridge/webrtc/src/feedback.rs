//! Brings a receiver's requests to the sender's owner. By itself `rtc` keeps all RTCP from the application.

use std::{collections::VecDeque, sync::mpsc, time::Instant};

use rtc::{
    interceptor::{Interceptor, Packet, StreamInfo, TaggedPacket},
    rtcp::{
        payload_feedbacks::{full_intra_request::FullIntraRequest, picture_loss_indication::PictureLossIndication},
        transport_feedbacks::transport_layer_nack::TransportLayerNack,
    },
    sansio::Protocol,
    shared::error::Error,
};

use crate::Event;

pub struct Feedback {
    events: mpsc::Sender<Event>,
    inbound: VecDeque<TaggedPacket>,
    outbound: VecDeque<TaggedPacket>,
}

impl Feedback {
    pub fn new(events: mpsc::Sender<Event>) -> Self {
        Self { events, inbound: VecDeque::new(), outbound: VecDeque::new() }
    }
}

impl Protocol<TaggedPacket, TaggedPacket, ()> for Feedback {
    type Rout = TaggedPacket;
    type Wout = TaggedPacket;
    type Eout = ();
    type Error = Error;
    type Time = Instant;

    fn handle_read(&mut self, tagged: TaggedPacket) -> Result<(), Error> {
        if let Packet::Rtcp(reports) = &tagged.message.packet {
            for report in reports.iter().map(|report| report.as_any()) {
                if let Some(TransportLayerNack { nacks, .. }) = report.downcast_ref() {
                    _ = self.events.send(Event::Lost(nacks.iter().flat_map(|pair| pair.packet_list()).collect()));
                } else if report.is::<PictureLossIndication>() || report.is::<FullIntraRequest>() {
                    _ = self.events.send(Event::KeyFrameWanted);
                }
            }
        }
        self.inbound.push_back(tagged);
        Ok(())
    }

    fn poll_read(&mut self) -> Option<TaggedPacket> {
        self.inbound.pop_front()
    }

    fn handle_write(&mut self, tagged: TaggedPacket) -> Result<(), Error> {
        self.outbound.push_back(tagged);
        Ok(())
    }

    fn poll_write(&mut self) -> Option<TaggedPacket> {
        self.outbound.pop_front()
    }
}

impl Interceptor for Feedback {
    fn bind_local_stream(&mut self, _: &StreamInfo) {}
    fn unbind_local_stream(&mut self, _: &StreamInfo) {}
    fn bind_remote_stream(&mut self, _: &StreamInfo) {}
    fn unbind_remote_stream(&mut self, _: &StreamInfo) {}
}
