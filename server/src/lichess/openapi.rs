//! The OpenAPI description of the table of endpoints.

use serde_json::{Map, Value, json};

use super::endpoints::{Access, Answer, ENDPOINTS, Endpoint, Verb};

pub fn document() -> Value {
    let mut paths = json!({});
    for endpoint in ENDPOINTS {
        paths[endpoint.path][if endpoint.verb == Verb::Get { "get" } else { "post" }] = operation(endpoint);
    }
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Kempelen",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "A subset of the Lichess API. Answers have the fields that Lichess documents for the same route.",
        },
        "paths": paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "schemas": {"Error": {"type": "object", "required": ["error"], "properties": {"error": {"type": "string"}}}},
        },
    })
}

fn operation(endpoint: &Endpoint) -> Value {
    let in_path = endpoint.path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let mut parameters: Vec<Value> = in_path
        .map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}))
        .collect();
    let names = endpoint.parameters.split_whitespace();
    let media: &[&str] = match endpoint.answer {
        Answer::Json => &["application/json"],
        Answer::JsonLines => &["application/x-ndjson"],
        Answer::Pgn => &["application/x-chess-pgn"],
        Answer::PgnOrJson => &["application/x-chess-pgn", "application/json", "application/x-ndjson"],
    };
    let error = json!({"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}});
    let mut operation = json!({
        "summary": endpoint.summary,
        "responses": {
            "2XX": {"description": "Done", "content": Map::from_iter(media.iter().map(|&kind| (kind.to_owned(), json!({}))))},
            "default": {"description": "Refused, with the reason", "content": error},
        },
    });
    match (endpoint.verb, endpoint.parameters) {
        (Verb::Get, _) => {
            parameters.extend(names.map(|name| json!({"name": name, "in": "query", "schema": schema(name)})))
        }
        (Verb::Post, "") => {}
        (Verb::Post, "text/plain") => {
            operation["requestBody"] = json!({"content": {"text/plain": {"schema": {"type": "string"}}}})
        }
        (Verb::Post, _) => {
            let body = json!({"schema": {"type": "object", "properties": Map::from_iter(names.map(|name| (name.to_owned(), schema(name))))}});
            operation["requestBody"] =
                json!({"content": {"application/json": body, "application/x-www-form-urlencoded": body}});
        }
    }
    operation["parameters"] = parameters.into();
    operation["security"] = match endpoint.access {
        Access::Anyone => json!([]),
        Access::Token([]) => json!([{"token": []}]),
        Access::Token(scopes) => scopes.iter().map(|scope| json!({"token": [scope.key()]})).collect(),
    };
    operation
}

fn schema(parameter: &str) -> Value {
    match parameter {
        "rated" | "offeringDraw" | "ongoing" | "finished" | "moves" | "tags" | "clocks" | "pgnInJson" => {
            json!({"type": "boolean"})
        }
        "since" | "until" => json!({"type": "integer", "description": "Milliseconds since 1970"}),
        "clock.limit" | "clock.increment" | "increment" => json!({"type": "integer", "description": "Seconds"}),
        "time" => json!({"type": "number", "description": "Minutes"}),
        "level" | "max" | "nb" => json!({"type": "integer"}),
        "color" => json!({"enum": ["white", "black", "random"]}),
        "variant" => json!({"enum": ["standard", "chess960", "fromPosition"]}),
        "room" => json!({"enum": ["player", "spectator"]}),
        "sort" => json!({"enum": ["dateAsc", "dateDesc"]}),
        _ => json!({"type": "string"}),
    }
}
