use kempelen_game::club::{MemberCard, RatingHistory, Scope};
use serde_json::{Map, Value, json};

use super::call::{Call, Reply, comma_separated, if_found, ok, reply};
use super::shapes;
use super::stream::{self, Format};
use crate::web::error::HttpError;

const MOST_BOTS: usize = 300;

pub async fn test_tokens(call: Call) -> Reply {
    let mut answers = Map::new();
    for token in comma_separated(&call.body)? {
        let holder = if_found(call.club.accounts().api_member(token).await)?;
        let answer = holder.map(|member| json!({"userId": member.name().to_lowercase(), "scopes": Scope::join(member.scopes()), "expires": null}));
        answers.insert(token.to_owned(), answer.into());
    }
    reply(answers)
}

pub async fn account(call: Call) -> Reply {
    reply(shapes::user(&call.club.profiles().card(call.member()?.name(), call.viewer()).await?, &call.site))
}

pub async fn playing(call: Call) -> Reply {
    let (member, mut games) = (call.member()?, Vec::new());
    for summary in call.club.games().unfinished(member).await? {
        let (game, side) = call.club.games().view(summary.info.id, Some(member)).await?;
        games.extend(side.filter(|_| game.info.rules.kind().is_chess()).map(|side| shapes::game_info(&game, side)));
    }
    reply(json!({"nowPlaying": games}))
}

pub async fn become_bot(call: Call) -> Reply {
    call.club.accounts().become_bot(call.member()?).await?;
    ok()
}

pub async fn bots_online(call: Call) -> Reply {
    let names = call.club.profiles().online_bots(call.optional("nb")?.unwrap_or(MOST_BOTS).min(MOST_BOTS)).await?;
    stream::respond(call, Format::JsonLines, async |call, sink| {
        for name in names {
            sink.line(shapes::user(&call.club.profiles().card(&name, call.viewer()).await?, &call.site)).await;
        }
        Ok(())
    })
}

pub async fn user(call: Call) -> Reply {
    reply(shapes::user(&call.club.profiles().card(&call.required::<String>("name")?, call.viewer()).await?, &call.site))
}

pub async fn users(call: Call) -> Reply {
    reply(cards(&call, &call.body).await?.iter().map(|card| shapes::user(card, &call.site)).collect::<Value>())
}

pub async fn statuses(call: Call) -> Reply {
    let status = |card: MemberCard| {
        shapes::without_nulls(
            json!({"id": card.name.to_lowercase(), "name": card.name, "title": card.bot.then_some("BOT"), "online": card.online}),
        )
    };
    reply(cards(&call, call.text("ids").unwrap_or_default()).await?.into_iter().map(status).collect::<Value>())
}

pub async fn rating_history(call: Call) -> Reply {
    let series = |RatingHistory { pool, points }| {
        let points = points.into_iter().filter_map(|(at, rating)| {
            let day = jiff::Timestamp::from_millisecond(at.0).ok()?.to_zoned(jiff::tz::TimeZone::UTC);
            Some(json!([day.year(), day.month() - 1, day.day(), rating]))
        });
        json!({"name": pool.name(), "points": points.collect::<Value>()})
    };
    let history = call.club.profiles().rating_history(&call.required::<String>("name")?, call.viewer()).await?;
    reply(history.into_iter().filter(|history| history.pool.kind().is_chess()).map(series).collect::<Value>())
}

async fn cards(call: &Call, names: &str) -> Result<Vec<MemberCard>, HttpError> {
    let mut cards = Vec::new();
    for name in comma_separated(names)? {
        cards.extend(if_found(call.club.profiles().card(name, call.viewer()).await)?);
    }
    Ok(cards)
}
