use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use kempelen_club::Principal;

/// The member of a request's session, if there is one, and its address.
pub struct Asker(pub Principal);

impl<State: Sync> FromRequestParts<State> for Asker {
    type Rejection = Infallible;

    async fn from_request_parts(head: &mut Parts, _: &State) -> Result<Asker, Infallible> {
        Ok(Asker(kempelen_app::request::principal_of(head)))
    }
}
