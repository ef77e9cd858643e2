//! Importing one pasted game, for programs that need a link to it at once.

use std::io::{Seek, Write};
use std::ops::ControlFlow;

use kempelen_archive::Reader;
use kempelen_archive::view::Search;
use shakmaty::EnPassantMode;
use shakmaty::fen::Fen;

use super::{Actor, Destination, ImportError};
use crate::{Club, Error, Member};

impl Club {
    /// Puts the text's first game into the member's collection and returns its id. A duplicate gives the earlier one's.
    pub async fn import_game(&self, member: &Member, pgn: &str) -> Result<i64, Error> {
        let game = Reader::new(pgn.as_bytes()).next().ok_or_else(|| Error::invalid("The text holds no game."))?;
        let game = game.map_err(Error::invalid)?;
        let spool = || -> std::io::Result<_> {
            let mut file = tempfile::tempfile()?;
            file.write_all(game.to_pgn().as_bytes())?;
            file.rewind().map(|()| file)
        };
        let actor = Actor::from(Some(member.clone()));
        let mut import = self.begin_import(&actor, &Destination::default()).await?;
        match import.add_file(spool().map_err(|_| Error::Busy)?, None, |_| ControlFlow::Continue(())).await {
            Ok(_) => {}
            Err(ImportError::Club(error)) => return Err(error),
            Err(ImportError::File(_)) => return Err(Error::Busy),
        }
        let search = Search {
            collection: import.collection().to_string(),
            fen: Fen::from_position(game.end(), EnPassantMode::Legal).to_string(),
            sort: "added".to_owned(),
            ..Search::default()
        };
        import.finish().await?;
        let candidates = self.search_archive(&actor, &search).await?.games;
        let is_named = |side, name: &String| game.tags.get(side).is_none_or(|tag| tag == name || tag == "?");
        let alike = candidates.iter().filter(|found| {
            found.plies as usize == game.plies().len()
                && is_named("White", &found.white)
                && is_named("Black", &found.black)
        });
        alike.map(|found| found.id).max().ok_or(Error::NotFound("game"))
    }
}
