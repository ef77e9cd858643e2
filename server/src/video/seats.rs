//! How many may watch at once, in all and from one address.

use std::net::IpAddr;

use axum::http::StatusCode;
use kempelen_club::limits::{Quota, Reservation};
use kempelen_club::{Error, Resource};

use crate::web::error::HttpError;

pub struct Seats {
    what: Resource,
    most_an_address: usize,
    quota: Quota,
}

impl Seats {
    pub fn new(what: Resource, most: usize, most_an_address: usize) -> Seats {
        Seats { what, most_an_address, quota: Quota::new(what, most) }
    }

    pub fn take(&self, address: IpAddr) -> Result<Reservation, HttpError> {
        let what = self.what;
        self.quota.reserve(address.into(), 1, self.most_an_address).map_err(|refusal| match refusal {
            Error::Busy => HttpError(StatusCode::SERVICE_UNAVAILABLE, format!("All places for {what} are taken.")),
            _ => HttpError(StatusCode::TOO_MANY_REQUESTS, format!("Too many are watching {what} from this address.")),
        })
    }
}
