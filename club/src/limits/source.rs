use std::net::{IpAddr, Ipv6Addr};

use kempelen_game::UserId;

/// Who a cost is counted against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A member, wherever they are.
    Member(UserId),
    /// The browsers in which a member has logged in before, while they are logged out.
    KnownBrowser(UserId),
    /// All other visitors at one address.
    Visitors(Network),
    /// The server's own work, and the command line's.
    Site,
}

impl From<IpAddr> for Source {
    fn from(address: IpAddr) -> Source {
        Source::Visitors(address.into())
    }
}

/// An IPv4 address, or the /64 that an IPv6 client can pick any address from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Network(IpAddr);

impl From<IpAddr> for Network {
    fn from(address: IpAddr) -> Network {
        Network(match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        })
    }
}
