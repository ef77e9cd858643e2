//! Lichess's file of puzzles.

use std::io::Read;

use kempelen_analysis::tactics::Motif;

use super::Training;
use super::record::{PuzzleRecord, bits};
use crate::{Error, LearningRule, Principal};

/// A file that has no header has its columns in this order.
const COLUMNS: [&str; 8] = ["PuzzleId", "FEN", "Moves", "Rating", "RatingDeviation", "Popularity", "NbPlays", "Themes"];
/// In bytes from the beginning.
const SEPARATOR_WITHIN: u64 = 4_096;
const ROWS_AT_ONCE: usize = 2_000;
const REJECTIONS_TOLD: usize = 10;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct PuzzleImport {
    pub imported: u64,
    pub duplicates: u64,
    pub rejected: u64,
    /// The first few rejected lines.
    pub rejected_lines: Vec<u64>,
}

impl Training {
    /// Reads up to `most` puzzles. It blocks on the file, so it is for the command line.
    pub async fn import(&self, principal: &Principal, file: impl Read, most: usize) -> Result<PuzzleImport, Error> {
        principal.require_admin()?;
        let unreadable = |cause: &dyn std::fmt::Display| LearningRule::PuzzleFile(cause.to_string());
        let mut file = encoding_rs_io::DecodeReaderBytes::new(file);
        let mut beginning = Vec::new();
        file.by_ref().take(SEPARATOR_WITHIN).read_to_end(&mut beginning).map_err(|cause| unreadable(&cause))?;
        let separator = beginning.iter().copied().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(beginning.chain(file));

        let (mut report, mut batch) = (PuzzleImport::default(), Vec::new());
        let (mut places, mut taken) = (std::array::from_fn(Some), 0);
        for row in reader.into_byte_records() {
            let row = csv::StringRecord::from_byte_record_lossy(row.map_err(|cause| unreadable(&cause))?);
            let place_of = |column: &str| row.iter().position(|heading| heading.eq_ignore_ascii_case(column));
            if place_of("FEN").is_some() {
                places = COLUMNS.map(place_of);
            } else if let Some(puzzle) = read_puzzle(places.map(|place| row.get(place?))) {
                batch.push(puzzle);
                taken += 1;
            } else if row.iter().any(|field| !field.is_empty()) {
                report.rejected += 1;
                report.rejected_lines.extend(row.position().map(csv::Position::line));
                report.rejected_lines.truncate(REJECTIONS_TOLD);
            }
            if taken >= most {
                break;
            }
            if batch.len() == ROWS_AT_ONCE {
                self.store_batch(&mut batch, &mut report).await?;
            }
        }
        self.store_batch(&mut batch, &mut report).await?;
        Ok(report)
    }

    async fn store_batch(&self, batch: &mut Vec<PuzzleRecord>, report: &mut PuzzleImport) -> sqlx::Result<()> {
        let mut transaction = self.store.begin_write().await?;
        for puzzle in batch.drain(..) {
            *(if puzzle.insert(&mut transaction).await? { &mut report.imported } else { &mut report.duplicates }) += 1;
        }
        transaction.commit().await
    }
}

/// It is named by its content, since a spreadsheet turns an id such as `00008` into a number.
fn read_puzzle([_, fen, moves, rating, _, _, plays, themes]: [Option<&str>; 8]) -> Option<PuzzleRecord> {
    // A spreadsheet may have written 1807 as 1807.0, or with a mark between the thousands.
    let number = |text: &str| {
        let whole = text.parse::<f64>().ok().filter(|number| number.fract() == 0.0).map(|number| number as u32);
        whole.or_else(|| text.replace([',', '.', ' ', '\u{a0}', '\u{202f}', '\''], "").parse().ok()).map(i64::from)
    };
    let moves = moves?.split_whitespace().collect::<Vec<_>>().join(" ");
    let fen = fen?.split_whitespace().collect::<Vec<_>>().join(" ");
    let puzzle = PuzzleRecord {
        name: crate::secret::hex(&crate::secret::hash(&format!("{fen} {moves}"))[..10]),
        fen,
        moves,
        motifs: bits(themes.unwrap_or_default().split_whitespace().filter_map(Motif::of_theme)),
        rating: number(rating?).filter(|rating| (100..4_000).contains(rating))?,
        plays: plays.and_then(number).unwrap_or(0),
        ..PuzzleRecord::default()
    };
    puzzle.game().map(|_| puzzle)
}
