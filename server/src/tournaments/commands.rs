//! Pairs and ranks a TRF file. It needs no site.

use std::fs::File;
use std::io::{Read, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use kempelen_tournament::{Standing, TieBreak, Tournament, trf};
use serde_json::{Map, Value, json};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a round's pairing, from the rounds before it: the number of boards, then White and Black, with 0 for the bye
    Pair {
        file: PathBuf,
        /// [default: the next]
        #[arg(long)]
        round: Option<NonZeroUsize>,
    },
    /// Print the table
    Standings {
        file: PathBuf,
        /// FIDE's codes, such as BH/C1,BH,SB [default: the file's, or else the usual ones]
        #[arg(long)]
        tiebreaks: Option<String>,
        /// After this round [default: the last that is paired]
        #[arg(long)]
        round: Option<usize>,
        #[arg(long)]
        json: bool,
    },
}

pub fn run(command: Command) -> Result<()> {
    let text = match command {
        Command::Pair { file, round } => pairing(&read(&file)?, round)?,
        Command::Standings { file, tiebreaks, round, json } => {
            let mut tournament = read(&file)?;
            tournament.tie_breaks = tiebreaks.as_deref().map_or(Ok(tournament.tie_breaks), TieBreak::list)?;
            let paired = tournament.paired_rounds();
            ensure!(round <= Some(paired), "the file has {paired} rounds");
            let standings = tournament.standings(round.unwrap_or(paired));
            if json { as_json(&tournament, &standings) } else { as_table(&tournament, &standings) }
        }
    };
    match std::io::stdout().write_all(text.as_bytes()) {
        // Whoever reads has seen enough.
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

fn read(path: &Path) -> Result<Tournament> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?.take(trf::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        anyhow::Ok(trf::read(&kempelen_archive::decode(&bytes))?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn pairing(tournament: &Tournament, round: Option<NonZeroUsize>) -> Result<String> {
    let round = round.map_or(tournament.paired_rounds(), |round| round.get() - 1);
    let pairing = tournament.pair(round).with_context(|| format!("cannot pair round {}", round + 1))?;
    let number = |player: usize| tournament.players[player].number;
    let boards =
        pairing.games.iter().map(|game| game.map(number)).chain(pairing.byes.iter().map(|&it| [number(it), 0]));
    let lines: Vec<String> = boards.map(|[white, black]| format!("{white} {black}\n")).collect();
    Ok(format!("{}\n{}", lines.len(), lines.concat()))
}

fn as_json(tournament: &Tournament, standings: &[Standing]) -> String {
    let row = |Standing { player, rank, points, tie_breaks }: &Standing| {
        let values = tie_breaks.iter().map(|value| json!(value.map(|value| value + 0.0)));
        let tie_breaks: Map<String, Value> =
            tournament.tie_breaks.iter().map(ToString::to_string).zip(values).collect();
        let player = &tournament.players[*player];
        json!({"number": player.number, "name": player.name, "rank": rank, "points": points, "tiebreaks": tie_breaks})
    };
    format!("{:#}\n", standings.iter().map(row).collect::<Value>())
}

fn as_table(tournament: &Tournament, standings: &[Standing]) -> String {
    let codes: String = tournament.tie_breaks.iter().map(|code| format!(" {code:>7}")).collect();
    let row = |Standing { player, rank, points, tie_breaks }: &Standing| {
        let value =
            |value: &Option<f64>| format!(" {:>7}", value.map_or("-".to_owned(), |value| (value + 0.0).to_string()));
        let (player, values) = (&tournament.players[*player], tie_breaks.iter().map(value).collect::<String>());
        format!(
            "{rank:>4} {:>4}  {:33} {points:>6.1}{values}\n",
            player.number,
            player.name.replace(char::is_control, " ")
        )
    };
    format!("Rank  No.  {:33} Points{codes}\n{}", "Name", standings.iter().map(row).collect::<String>())
}
