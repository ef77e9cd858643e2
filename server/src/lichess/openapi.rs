//! The OpenAPI description of the table of endpoints.

use utoipa::openapi::path::{Operation, OperationBuilder, ParameterBuilder, ParameterIn};
use utoipa::openapi::request_body::{RequestBody, RequestBodyBuilder};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{
    ComponentsBuilder, Content, HttpMethod, InfoBuilder, ObjectBuilder, OpenApi, OpenApiBuilder, Paths, Ref, Required,
    ResponseBuilder, SecurityRequirement, Type,
};

use super::call::{Access, Answer, Endpoint, Verb};
use super::endpoints::ENDPOINTS;

const TOKEN: &str = "token";

pub fn document() -> OpenApi {
    let mut paths = Paths::new();
    for endpoint in ENDPOINTS {
        let method = if endpoint.verb == Verb::Get { HttpMethod::Get } else { HttpMethod::Post };
        paths.add_path_operation(endpoint.path, vec![method], operation(endpoint));
    }
    let description = "A subset of the Lichess API. Answers have the fields that Lichess documents for the same route.";
    let info = InfoBuilder::new().title("Kempelen").version(env!("CARGO_PKG_VERSION")).description(Some(description));
    let components = ComponentsBuilder::new()
        .security_scheme(TOKEN, SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)))
        .schema("Error", ObjectBuilder::new().property("error", of_type(Type::String)).required("error"));
    OpenApiBuilder::new().info(info).paths(paths).components(Some(components.build())).build()
}

fn operation(endpoint: &Endpoint) -> Operation {
    let media: &[&str] = match endpoint.answer {
        Answer::Json => &["application/json"],
        Answer::JsonLines => &["application/x-ndjson"],
        Answer::Pgn => &["application/x-chess-pgn"],
        Answer::Text => &["text/plain"],
        Answer::PgnOrJson => &["application/x-chess-pgn", "application/json", "application/x-ndjson"],
    };
    let done = media.iter().fold(ResponseBuilder::new(), |done, &kind| done.content(kind, Content::default()));
    let refused =
        ResponseBuilder::new().content("application/json", Content::new(Some(Ref::from_schema_name("Error"))));
    let security = match endpoint.access {
        Access::Anyone => Vec::new(),
        Access::Token([]) => vec![SecurityRequirement::new(TOKEN, [""; 0])],
        Access::Token(scopes) => scopes.iter().map(|scope| SecurityRequirement::new(TOKEN, [scope.key()])).collect(),
    };
    let parameter =
        |name: &str, place| ParameterBuilder::new().name(name).parameter_in(place).schema(Some(schema(name)));
    let in_path = endpoint.path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let in_query = endpoint.parameters.split_whitespace().filter(|_| endpoint.verb == Verb::Get);
    let parameters = in_path
        .map(|name| parameter(name, ParameterIn::Path).required(Required::True))
        .chain(in_query.map(|name| parameter(name, ParameterIn::Query)));
    OperationBuilder::new()
        .summary(Some(endpoint.summary))
        .parameters(Some(parameters))
        .request_body(body(endpoint))
        .securities(Some(security))
        .response("2XX", done.description("Done"))
        .response("default", refused.description("Refused, with the reason"))
        .build()
}

fn body(endpoint: &Endpoint) -> Option<RequestBody> {
    let body = match (endpoint.verb, endpoint.parameters) {
        (Verb::Get, _) | (Verb::Post, "") => return None,
        (Verb::Post, "text/plain") => {
            RequestBodyBuilder::new().content("text/plain", Content::new(Some(of_type(Type::String))))
        }
        (Verb::Post, names) => {
            let fields =
                names.split_whitespace().fold(ObjectBuilder::new(), |fields, name| fields.property(name, schema(name)));
            let content = Content::new(Some(fields));
            RequestBodyBuilder::new()
                .content("application/json", content.clone())
                .content("application/x-www-form-urlencoded", content)
        }
    };
    Some(body.build())
}

fn schema(parameter: &str) -> ObjectBuilder {
    let one_of = |values: &[&str]| of_type(Type::String).enum_values(Some(values.iter().copied()));
    match parameter {
        "rated" | "offeringDraw" | "ongoing" | "finished" | "moves" | "tags" | "clocks" | "pgnInJson" => {
            of_type(Type::Boolean)
        }
        "since" | "until" => of_type(Type::Integer).description(Some("Milliseconds since 1970")),
        "clock.limit" | "clock.increment" | "increment" => of_type(Type::Integer).description(Some("Seconds")),
        "time" => of_type(Type::Number).description(Some("Minutes")),
        "level" | "max" | "nb" => of_type(Type::Integer),
        "color" => one_of(&["white", "black", "random"]),
        "variant" => one_of(&["standard", "chess960", "fromPosition"]),
        "room" => one_of(&["player", "spectator"]),
        "sort" => one_of(&["dateAsc", "dateDesc"]),
        _ => of_type(Type::String),
    }
}

fn of_type(kind: Type) -> ObjectBuilder {
    ObjectBuilder::new().schema_type(kind)
}
