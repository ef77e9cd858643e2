use kempelen_analysis::cache::Trust;

use crate::Member;

/// Who computed a result: the server, a member, or any visitor. Nothing tells visitors apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sender(pub i64);

impl Sender {
    pub const SERVER: Sender = Sender(-1);
    pub const VISITORS: Sender = Sender(0);

    pub fn of(member: Option<&Member>) -> Sender {
        member.map_or(Sender::VISITORS, |member| Sender(member.id.0))
    }

    pub fn trust(self) -> Trust {
        match self {
            Sender::SERVER => Trust::Verified,
            Sender::VISITORS => Trust::Unverified,
            _ => Trust::Sampled,
        }
    }
}
