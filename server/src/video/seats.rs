//! How many may watch at once, in all and from one address.

use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use axum::http::StatusCode;

use super::lock;
use crate::web::error::HttpError;

/// The network of each seat's holder.
type Taken = Arc<Mutex<Vec<u128>>>;

pub struct Seats {
    what: &'static str,
    most: usize,
    most_an_address: usize,
    taken: Taken,
}

/// Free again when dropped.
pub struct Seat(Taken, u128);

impl Seats {
    pub fn new(what: &'static str, most: usize, most_an_address: usize) -> Seats {
        Seats { what, most, most_an_address, taken: Taken::default() }
    }

    pub fn take(&self, address: IpAddr) -> Result<Seat, HttpError> {
        let network = match address.to_canonical() {
            IpAddr::V4(address) => address.to_ipv6_mapped().to_bits(),
            // A client can pick any address of its /64.
            IpAddr::V6(address) => address.to_bits() >> 64 << 64,
        };
        let (mut taken, what) = (lock(&self.taken), self.what);
        if taken.len() >= self.most {
            return Err(HttpError(StatusCode::SERVICE_UNAVAILABLE, format!("All places for {what} are taken.")));
        }
        if taken.iter().filter(|&&other| other == network).count() >= self.most_an_address {
            let refusal = format!("Too many are watching {what} from this address.");
            return Err(HttpError(StatusCode::TOO_MANY_REQUESTS, refusal));
        }
        taken.push(network);
        Ok(Seat(self.taken.clone(), network))
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut taken = lock(&self.0);
        if let Some(index) = taken.iter().position(|&network| network == self.1) {
            taken.swap_remove(index);
        }
    }
}
