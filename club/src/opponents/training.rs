//! Makes a new opponent from the club's own games.

use kempelen_archive::Game;
use kempelen_archive::index::folded;
use kempelen_archive::view::Search;
use kempelen_engine::board::Position;
use kempelen_engine::human::learning::{self, HumanGame, Losses, MIN_GAMES};
use kempelen_engine::human::{Clubmate, Network, Speed};
use kempelen_game::engines::EngineCard;
use kempelen_game::{BySide, Side, UserId};
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, EnPassantMode};

use super::Opponents;
use crate::archive::first_game;
use crate::engines::NewEngine;
use crate::games::GameFilter;
use crate::{Error, Invalid, Principal};

/// More would not be looked at in the time that training takes.
const MAX_GAMES: usize = 30_000;
const MAX_PLIES: usize = 600;
/// For games whose tags give no rating.
const USUAL_RATING: u16 = 1500;

/// Whose moves an opponent learns.
pub enum Teacher {
    /// Their own moves in their games on the site.
    Member(String),
    /// Both sides' moves, or only those of one player.
    Collection { name: String, player: Option<String> },
}

pub struct Trained {
    pub engine: EngineCard,
    pub games: usize,
    /// How well it knew the games that were held out.
    pub before: Losses,
    pub after: Losses,
}

/// A game, with the ratings that its tags give the sides that are learnt from.
struct Example {
    game: HumanGame,
    tagged_ratings: Vec<u16>,
}

impl Opponents {
    /// It computes for up to a few minutes, so it is for the command line. With no rating, the opponent gets that of
    /// the games. `report` is told the steps done, and their number.
    pub async fn train(
        &self,
        name: &str,
        teacher: Teacher,
        rating: Option<u16>,
        report: impl FnMut(usize, usize) + Send + 'static,
    ) -> Result<Trained, Error> {
        let (least, most) = (*Clubmate::RATINGS.start(), *Clubmate::RATINGS.end());
        if rating.is_some_and(|rating| !Clubmate::RATINGS.contains(&rating)) {
            return Err(Invalid::EngineRating { least, most }.into());
        }
        let name = self.engines.check_new_name(name).await?;
        let (learnt_from, examples) = match teacher {
            Teacher::Member(member) => {
                let user = self.accounts.user_named(&member).await?;
                (Some(user), self.games_of_member(user).await?)
            }
            Teacher::Collection { name, player } => (None, self.games_of_collection(name, player).await?),
        };
        let tagged: Vec<u64> =
            examples.iter().flat_map(|example| &example.tagged_ratings).map(|&it| it.into()).collect();
        let mean = tagged.iter().sum::<u64>().checked_div(tagged.len() as u64).map_or(USUAL_RATING, |mean| mean as u16);
        let rating = rating.unwrap_or(mean.clamp(least, most));

        // It is taught under the rating that it will play under, so that the habits are found there.
        let rerate =
            |Example { game, .. }| HumanGame { ratings: game.ratings.map(|side| side.map(|_| rating)), ..game };
        let (found, games) = (examples.len(), examples.into_iter().map(rerate).collect());
        let tuned =
            tokio::task::spawn_blocking(move || learning::fine_tune(&Network::imitation(), games, report)).await;
        let tuned = tuned.map_err(|_| Error::Panicked)?.ok_or(Invalid::TooFewGames { least: MIN_GAMES, found })?;
        let engine = self.engines.add(None, NewEngine { name, rating, network: tuned.network, learnt_from }).await?;
        Ok(Trained { engine, games: found, before: tuned.before, after: tuned.after })
    }

    async fn games_of_member(&self, user: UserId) -> Result<Vec<Example>, Error> {
        let (mut games, mut examples) = (self.games.of_user(user, GameFilter::default()).await?, Vec::new());
        while let batch = games.next_batch().await?
            && !batch.is_empty()
            && examples.len() < MAX_GAMES
        {
            for stored in batch {
                let is_theirs = BySide::from_fn(|side| stored.users()[side] == Some(user));
                let game = self.games.finished(stored.view().info.id).await?;
                examples.extend(game.and_then(|game| example(&game, is_theirs)));
            }
        }
        Ok(examples)
    }

    async fn games_of_collection(&self, collection: String, player: Option<String>) -> Result<Vec<Example>, Error> {
        let search = Search { collection, player: player.clone().unwrap_or_default(), ..Search::default() };
        let mut spellings = Vec::new();
        if player.is_some() {
            let players = self.archive.players(&Principal::CommandLine, &search).await?;
            let found = match <[_; 1]>::try_from(players) {
                Ok([found]) => found,
                Err(none) if none.is_empty() => return Err(Invalid::PlayerHasNoGames.into()),
                Err(several) => {
                    return Err(Invalid::SeveralPlayers(several.into_iter().map(|it| it.name).collect()).into());
                }
            };
            spellings = found
                .spellings
                .iter()
                .map(|spelling| &spelling.name)
                .chain([&found.name])
                .map(|it| folded(it))
                .collect();
        }
        let (mut export, mut examples) = (self.archive.export(&Principal::CommandLine, &search).await?, Vec::new());
        while let Some(texts) = export.next_games().await?.filter(|_| examples.len() < MAX_GAMES) {
            for game in texts.iter().filter_map(|text| first_game(text.as_bytes()).ok()?) {
                let is_named = |side: Side| spellings.contains(&folded(game.tags.get(&side.to_string()).unwrap_or("")));
                examples.extend(example(&game, BySide::from_fn(|side| player.is_none() || is_named(side))));
            }
        }
        Ok(examples)
    }
}

/// None if there is nothing in it to learn. An engine's moves are never learnt.
fn example(game: &Game, wanted: BySide<bool>) -> Option<Example> {
    let tag = |side: Side, name: &str| game.tags.get(&format!("{side}{name}"));
    let is_person = |side| tag(side, "Type") != Some("program") && tag(side, "Title") != Some("BOT");
    let is_learnt = |side: Side| wanted[side] && is_person(side);
    let start = Position::from_fen(&Fen::from_position(game.start(), EnPassantMode::Legal).to_string()).ok()?;
    let (mut position, mut moves) = (start.clone(), Vec::new());
    for played in game.moves()?.into_iter().take(MAX_PLIES) {
        let mv = position.parse_move(&played.to_uci(CastlingMode::Chess960).to_string())?;
        position = position.play(mv);
        moves.push(mv);
    }
    let clock = game.tags.get("TimeControl").and_then(|control| control.parse::<kempelen_game::TimeControl>().ok());
    let seconds = |time: kempelen_game::Millis| time.0.unsigned_abs() / 1000;
    let game_result = game.result.known().map(|known| known.winner().map_or(0.0, |winner| winner.fold_wb(1.0, -1.0)));
    let learnt = Side::BOTH.into_iter().filter(|&side| is_learnt(side));
    let tagged_ratings =
        learnt.clone().filter_map(|side| tag(side, "Elo")?.parse().ok()).filter(|&it| it > 0).collect();
    let game = HumanGame {
        start,
        ratings: Side::BOTH.map(|side| is_learnt(side).then_some(USUAL_RATING)),
        speed: clock.map(|clock| Speed::of(seconds(clock.base()), seconds(clock.increment()))),
        result: game_result,
        moves,
    };
    (learnt.count() > 0 && game.moves.len() >= 2).then_some(Example { game, tagged_ratings })
}
