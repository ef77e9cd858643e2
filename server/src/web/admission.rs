//! Holds every request to its route's [bound](super::costs), and keeps what it costs from everyone else's.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, BodyDataStream, Bytes, HttpBody, to_bytes};
use axum::extract::{MatchedPath, Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, TryStreamExt, stream};
use kempelen_club::limits::{Quota, Rate, RateLimit, Reservation, Source};
use kempelen_club::pools::{self, Class, Pool, Priority, Turn, Turns};
use kempelen_club::{Club, Error, Resource, contain};

use super::costs::{BodyLimit, Bound, Cost, FORM_KIB, HALL, Handling, Places};
use super::error::{HttpError, wants_a_page};
use super::{connections, guards, members_only};

/// For all of a source's sockets together, pings included.
const MESSAGES: Rate = Rate::a_second(400, 800);
/// A response that is not ready by then is waiting for something that has failed.
const RENDER_WAIT: Duration = Duration::from_secs(60);
/// Large bodies in memory, coming in or going out: for everyone together, and for one source.
const TRANSFERS_KIB: usize = 64 << 10;
const TRANSFERS_KIB_EACH: usize = 24 << 10;
/// A response up to this size goes straight into the system's buffer.
const SMALL_RESPONSE_KIB: usize = 64;
const DOWNLOAD_PART_BYTES: usize = 64 << 10;
const MAX_RENDER_THREADS: usize = 16;
/// More than the costs that use those threads let in, so that nothing is refused halfway.
const RENDERING: usize = 1_000;
/// How often a visitor's stream looks whether the site has been closed to them.
const LAPSE_INTERVAL: Duration = Duration::from_secs(5);

pub struct Gate {
    club: Club,
    lanes: HashMap<Cost, Lane>,
    messages: Rates,
    transfers: Quota,
    renderers: Pool,
}

/// The counts for one cost.
struct Lane {
    bound: Bound,
    rates: Rates,
    room: Room,
}

enum Room {
    Queue(Turns),
    Quota { quota: Quota, member: usize, visitors: usize },
}

struct Rates {
    members: RateLimit<Source>,
    visitors: RateLimit<Source>,
}

/// A request's place. A socket keeps it from its request's extensions.
#[derive(Clone)]
pub struct Admission(Arc<Place>);

struct Place {
    gate: Arc<Gate>,
    source: Source,
    needs_open_site: bool,
    _turn: Option<Turn>,
    _reservation: Option<Reservation>,
    _connection: Option<connections::Place>,
}

impl Rates {
    fn new(what: Resource, rate: Rate) -> Rates {
        Rates { members: RateLimit::new(what, rate), visitors: RateLimit::new(what, rate.times(HALL)) }
    }

    fn spend(&self, source: Source) -> Result<(), Error> {
        if matches!(source, Source::Visitors(_)) { &self.visitors } else { &self.members }.spend(&source)
    }
}

impl Lane {
    fn new(bound: Bound) -> Lane {
        let room = match bound.places {
            Places::Queue(class) => Room::Queue(Turns::new(class)),
            Places::Quota { what, total, member, visitors } => {
                Room::Quota { quota: Quota::new(what, total), member, visitors }
            }
        };
        Lane { rates: Rates::new(Resource::Requests, bound.rate), room, bound }
    }
}

impl Admission {
    /// Counts a message on a socket against all of its source's sockets.
    pub fn spend_message(&self) -> Result<(), Error> {
        self.0.gate.messages.spend(self.0.source)
    }

    /// For a message that costs as much as a request of its own.
    pub fn spend(&self, cost: Cost) -> Result<(), Error> {
        self.0.gate.lanes[&cost].rates.spend(self.0.source)
    }

    /// Whether this is a visitor's, and the site has since been closed to visitors.
    pub async fn has_lapsed(&self) -> bool {
        self.0.needs_open_site && self.0.gate.club.identity().profile().await.is_ok_and(|club| club.members_only)
    }
}

pub async fn admit(State(gate): State<Arc<Gate>>, request: Request, next: Next) -> Response {
    let as_page = wants_a_page(request.headers());
    match contain(gate.answer(request, next)).await.unwrap_or_else(|panic| Err(panic.into())) {
        Ok(response) => response,
        Err(refusal) if as_page => refusal.into_page(),
        Err(refusal) => refusal.into_response(),
    }
}

impl Gate {
    pub fn new(club: Club, bound_of: fn(Cost) -> Bound) -> Arc<Gate> {
        let at_once = pools::shared_threads(MAX_RENDER_THREADS);
        let class = Class { work: Resource::Pages, at_once, waiting: RENDERING, waiting_each: RENDERING };
        Arc::new(Gate {
            club,
            lanes: Cost::ALL.map(|cost| (cost, Lane::new(bound_of(cost)))).into(),
            messages: Rates::new(Resource::Messages, MESSAGES),
            transfers: Quota::new(Resource::TransferKib, TRANSFERS_KIB),
            renderers: Pool::new(Priority::Interactive, class),
        })
    }

    async fn answer(self: Arc<Self>, mut request: Request, next: Next) -> Result<Response, HttpError> {
        let route = request.extensions().get::<MatchedPath>().cloned();
        let route = route.as_ref().map_or("", MatchedPath::as_str);
        // An address with no route gets the page that says so.
        let cost = Cost::of(request.method(), route).unwrap_or(Cost::Read);
        let lane = &self.lanes[&cost];
        if cost != Cost::Asset {
            request = guards::identify(&self.club, request).await?;
        }
        let source = *request.extensions().get::<Source>().expect("every request has been traced to its source");
        let mut request = self.receive(request, source, lane).await?;
        if cost != Cost::Asset
            && let Some(refusal) = members_only::check(&self.club, &mut request, route, cost).await?
        {
            return Ok(refusal);
        }

        let (turn, reservation) = match &lane.room {
            Room::Queue(turns) => (Some(turns.take(source).await?), None),
            &Room::Quota { ref quota, member, visitors } => {
                let share = if matches!(source, Source::Visitors(_)) { visitors } else { member };
                (None, Some(quota.reserve(source, 1, share)?))
            }
        };
        let connection = request.extensions_mut().remove();
        let needs_open_site = members_only::needs_open_site(&request, route, cost);
        let place = Place {
            gate: self.clone(),
            source,
            needs_open_site,
            _turn: turn,
            _reservation: reservation,
            _connection: connection,
        };
        let admission = Admission(Arc::new(place));
        Ok(match lane.bound.handling {
            Handling::Inline => next.run(request).await,
            Handling::Open => {
                request.extensions_mut().insert(admission.clone());
                next.run(request).await.map(|body| keep_while_open(body, admission))
            }
            Handling::Rendered => self.render(source, next.run(request)).await?,
            Handling::Streamed => next.run(request).await.map(|body| stream_from_pool(body, admission)),
        })
    }

    /// Checks the request's size and rate, and reads its body unless its route does.
    async fn receive(&self, request: Request, source: Source, lane: &Lane) -> Result<Request, HttpError> {
        let (limit, declared) = (lane.bound.body, request.body().size_hint());
        if declared.lower() > limit.kib() as u64 * 1024 {
            return Err(guards::too_large(limit.kib()));
        }
        lane.rates.spend(source)?;
        let BodyLimit::Read(most_kib) = limit else { return Ok(request) };
        let kib = declared.exact().map_or(most_kib, |bytes| (bytes as usize).div_ceil(1024));
        let memory = self.reserve_transfer(source, kib, FORM_KIB)?;
        let (head, body) = request.into_parts();
        let bytes = guards::read_body(body, most_kib).await?;
        Ok(Request::from_parts(head, Bytes::from_owner(Counted { bytes, _memory: memory }).into()))
    }

    async fn render(
        &self,
        source: Source,
        response: impl Future<Output = Response> + Send + 'static,
    ) -> Result<Response, Error> {
        let whole = async {
            let (head, body) = response.await.into_parts();
            (head, to_bytes(body, usize::MAX).await)
        };
        let rendered = tokio::time::timeout(RENDER_WAIT, self.renderers.drive(source, whole)).await;
        let (head, bytes) = rendered.map_err(|_| Error::Busy)??;
        let bytes = bytes.map_err(|_| Error::Busy)?;
        let memory = self.reserve_transfer(source, bytes.len().div_ceil(1024), SMALL_RESPONSE_KIB)?;
        Ok(Response::from_parts(head, Bytes::from_owner(Counted { bytes, _memory: memory }).into()))
    }

    /// Small bodies are not counted, so that ordinary use goes on when large ones have taken all the room.
    fn reserve_transfer(&self, source: Source, kib: usize, small_kib: usize) -> Result<Option<Reservation>, Error> {
        (kib > small_kib).then(|| self.transfers.reserve(source, kib, TRANSFERS_KIB_EACH)).transpose()
    }
}

/// Bytes that count as a transfer until the last use of them.
struct Counted {
    bytes: Bytes,
    _memory: Option<Reservation>,
}

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

fn keep_while_open(body: Body, admission: Admission) -> Body {
    if body.size_hint().exact().is_some() {
        return body;
    }
    Body::from_stream(body.into_data_stream().take_until(async move {
        while !admission.has_lapsed().await {
            tokio::time::sleep(LAPSE_INTERVAL).await;
        }
    }))
}

fn stream_from_pool(body: Body, admission: Admission) -> Body {
    if body.size_hint().exact().is_some() {
        return body;
    }
    Body::from_stream(stream::try_unfold((body.into_data_stream().fuse(), admission), async |(frames, admission)| {
        let Place { gate, source, .. } = &*admission.0;
        let (part, frames) = gate.renderers.drive(*source, gather(frames)).await.map_err(axum::Error::new)??;
        Ok::<_, axum::Error>((!part.is_empty()).then_some((part, (frames, admission))))
    }))
}

type Frames = stream::Fuse<BodyDataStream>;

/// The part is empty at the end.
async fn gather(mut frames: Frames) -> Result<(Vec<u8>, Frames), axum::Error> {
    let mut part = Vec::new();
    while part.len() < DOWNLOAD_PART_BYTES
        && let Some(frame) = frames.try_next().await?
    {
        part.extend_from_slice(&frame);
    }
    Ok((part, frames))
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;
    use std::net::IpAddr;

    use axum::routing::{get, post};
    use axum::{Router, middleware};
    use kempelen_club::Storage;
    use tower::ServiceExt;

    use super::*;

    const LARGE: usize = 8 << 20;

    /// Stand-ins, at routes of each kind of handling.
    async fn site(folder: &tempfile::TempDir) -> Router {
        let club = Club::open(&Storage { folder: folder.path().to_owned(), postgres_url: None }).await.unwrap();
        let panic = async || -> &'static str { panic!("expected by the test") };
        let endless = async || Body::from_stream(stream::pending::<Result<String, Infallible>>());
        Router::new()
            .route("/", get("home"))
            .route("/players", get(panic))
            .route("/form/admin", post(panic))
            .route("/form/account", post("done"))
            .route("/analysis", get(async || vec![b'x'; LARGE]))
            .route("/account/export", get(endless))
            .route("/api/tv/feed", get(endless))
            .layer(middleware::from_fn_with_state(Gate::new(club, Cost::bound), admit))
    }

    async fn send(site: &Router, visitor: u8, method: &str, path: &str, body: Body) -> Response {
        let source = Source::from(IpAddr::from([192, 0, 2, visitor]));
        let request = Request::builder().method(method).uri(path).extension(source).body(body).unwrap();
        site.clone().oneshot(request).await.unwrap()
    }

    async fn open(site: &Router, visitor: u8, path: &str) -> Response {
        send(site, visitor, "GET", path, Body::empty()).await
    }

    /// Opens responses that nobody reads, until one is refused.
    async fn hoard(site: &Router, visitor: u8, path: &str) -> (Vec<Response>, u16) {
        let mut held = Vec::new();
        loop {
            match open(site, visitor, path).await {
                response if response.status().is_success() => held.push(response),
                refusal => return (held, refusal.status().as_u16()),
            }
        }
    }

    #[tokio::test]
    async fn a_panic_fails_its_own_request_only() {
        let folder = tempfile::tempdir().unwrap();
        let site = site(&folder).await;
        for _ in 0..70 {
            assert_eq!(open(&site, 1, "/players").await.status(), 500);
            assert_eq!(send(&site, 1, "POST", "/form/admin", Body::empty()).await.status(), 500);
        }
        assert_eq!(open(&site, 1, "/").await.status(), 200);
    }

    #[tokio::test]
    async fn unread_responses_are_bounded_for_each_source_and_for_all_and_leave_small_ones_alone() {
        let folder = tempfile::tempdir().unwrap();
        let site = site(&folder).await;
        let hoards = [
            hoard(&site, 1, "/analysis").await,
            hoard(&site, 2, "/analysis").await,
            hoard(&site, 3, "/analysis").await,
        ];
        assert_eq!(hoards.each_ref().map(|(held, refusal)| (held.len(), *refusal)), [(3, 429), (3, 429), (2, 503)]);
        assert_eq!(open(&site, 4, "/").await.status(), 200);
        drop(hoards);
        assert_eq!(open(&site, 1, "/analysis").await.status(), 200);
    }

    #[tokio::test]
    async fn streams_keep_their_places_until_they_are_closed() {
        let folder = tempfile::tempdir().unwrap();
        let site = site(&folder).await;
        for (path, share) in [("/account/export", 6), ("/api/tv/feed", 200)] {
            let (held, refusal) = hoard(&site, 1, path).await;
            assert_eq!((held.len(), refusal), (share, 429));
            assert_eq!(open(&site, 2, path).await.status(), 200);
            drop(held);
            assert_eq!(open(&site, 1, path).await.status(), 200);
        }
    }

    #[tokio::test]
    async fn a_body_that_trickles_or_runs_past_its_limit_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let site = site(&folder).await;
        let dripping = |bytes: usize| {
            Body::from_stream(stream::repeat(Ok::<_, Infallible>(vec![b'x'; bytes])).then(async |part| {
                tokio::time::sleep(Duration::from_secs(1)).await;
                part
            }))
        };
        tokio::time::pause();
        assert_eq!(send(&site, 1, "POST", "/form/account", dripping(1)).await.status(), 408);
        assert_eq!(send(&site, 1, "POST", "/form/account", dripping(4096)).await.status(), 413);
    }
}
