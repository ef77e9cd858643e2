//! Importing one pasted game, for programs that need a link to it at once.

use std::sync::Arc;

use kempelen_archive::Game;
use kempelen_archive::storage::Block;
use kempelen_archive::view::Search;

use super::import::Destination;
use super::{Archive, first_game};
use crate::limits::Source;
use crate::{Error, Invalid, Member, Missing, Principal};

impl Archive {
    /// The first game of a text that someone has pasted or opened.
    pub async fn read_game(&self, source: Source, pgn: impl AsRef<[u8]> + Send + 'static) -> Result<Game, Error> {
        let first = self.read(source, move || first_game(pgn.as_ref())).await??;
        Ok(first.ok_or(Invalid::NoGameInText)?)
    }

    /// Puts the text's first game into the member's collection and returns its id. A duplicate gives the earlier one's.
    pub async fn import_game(self: &Arc<Self>, member: &Member, pgn: &str) -> Result<i64, Error> {
        let (principal, game) = (Principal::from(member), self.read_game(member.into(), pgn.to_owned()).await?);
        let pack = move || {
            let mut block = Block::default();
            block.push(&game);
            (block.pack(), game)
        };
        let (block, game) = self.read(member.into(), pack).await?;
        let mut import = self.begin_import(&principal, &Destination::default()).await?;
        import.store(vec![block], true, &mut Vec::new()).await?;
        let search = Search {
            collection: import.collection.ok_or(Invalid::CollectionDeleted)?.to_string(),
            fen: kempelen_archive::write_position(game.end()),
            sort: "added".to_owned(),
            ..Search::default()
        };
        self.indexer.catch_up().await?;
        let candidates = self.search(&principal, &search).await?.games;
        let is_named = |side, name: &String| game.tags.get(side).is_none_or(|tag| tag == name || tag == "?");
        let alike = candidates.iter().filter(|found| {
            found.plies as usize == game.plies().len()
                && is_named("White", &found.white)
                && is_named("Black", &found.black)
        });
        alike.map(|found| found.id).max().ok_or(Error::NotFound(Missing::Game))
    }
}
