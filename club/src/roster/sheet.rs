//! Reads a roster as spreadsheets save it.

use kempelen_game::club::MemberDetails;

use super::columns::{self, Column};
use crate::ClubRule;

pub const MAX_ROWS: usize = 2_000;
pub const MAX_KIB: usize = 500;
/// Where two fit as well, the last is taken. So in a single column a comma is part of the name.
const SEPARATORS: [u8; 4] = *b",|;\t";
/// A title and remarks may take so many rows above the headings.
const ROWS_ABOVE: usize = 20;
const ADULT_AGE: i32 = 18;

pub struct Sheet {
    pub rows: Vec<Row>,
    pub ignored_columns: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    pub line: usize,
    pub username: String,
    /// Its guardian is as the file names them.
    pub details: MemberDetails,
    /// Why it cannot be used.
    pub problem: Option<String>,
}

/// A line's number and its cells.
type Record = (usize, Vec<String>);

pub fn read(file: &[u8], this_year: i32) -> Result<Sheet, ClubRule> {
    let too_large = ClubRule::RosterSize { rows: MAX_ROWS, kib: MAX_KIB };
    if file.starts_with(b"PK\x03\x04") || file.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err(ClubRule::RosterIsWorkbook);
    } else if file.len() > MAX_KIB << 10 {
        return Err(too_large);
    }
    let text = kempelen_archive::decode(file).replace("\r\n", "\n").replace('\r', "\n");
    let with_headings = SEPARATORS.into_iter().filter_map(|separator| {
        let records = records(&text, separator);
        // Of equally good rows the first is the headings, and the others repeat them.
        let (score, place) = records
            .iter()
            .take(ROWS_ABOVE)
            .enumerate()
            .rev()
            .filter_map(|(place, (_, cells))| Some((fitness(cells)?, place)))
            .max_by_key(|(score, _)| *score)?;
        Some((score, place, records))
    });
    let (_, place, records) = with_headings.max_by_key(|(score, ..)| *score).ok_or(ClubRule::RosterWithoutNames)?;
    let headings = &records[place].1;
    let columns = choose_columns(headings)?;
    let data: Vec<&Record> = records[place + 1..].iter().filter(|(_, cells)| cells != headings).collect();
    if data.len() > MAX_ROWS {
        return Err(too_large);
    }
    let ignored = headings.iter().zip(&columns).filter(|(heading, column)| column.is_none() && !heading.is_empty());
    Ok(Sheet {
        rows: data.into_iter().map(|record| read_row(record, &columns, this_year)).collect(),
        ignored_columns: ignored.map(|(heading, _)| heading.clone()).collect(),
    })
}

/// Those that are not empty.
fn records(text: &str, separator: u8) -> Vec<Record> {
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let reader =
        csv::ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let read = |record: csv::StringRecord| {
        // The reader counts a record from the end of the one before, whatever empty lines lie between.
        let after_last = record.position().map_or(0, |position| position.byte() as usize);
        let start = text.len() - text.get(after_last..).unwrap_or_default().trim_start_matches('\n').len();
        (line_ends.partition_point(|&end| end < start) + 1, record.iter().map(tidy).collect::<Vec<_>>())
    };
    reader.into_records().flatten().map(read).filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty())).collect()
}

/// An export puts an apostrophe before what a spreadsheet would take for a formula.
fn tidy(cell: &str) -> String {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(cell).to_owned()
}

/// How well the cells would do as headings: by those that are known, and then by all. None if they name no name.
fn fitness(cells: &[String]) -> Option<(usize, usize)> {
    let known: Vec<Column> = cells.iter().filter_map(|cell| Some(columns::column_of(cell)?.0)).collect();
    let has_name =
        known.iter().any(|it| matches!(it, Column::Name | Column::GivenName | Column::FamilyName | Column::Username));
    has_name.then_some((known.len(), cells.len()))
}

fn choose_columns(headings: &[String]) -> Result<Vec<Option<Column>>, ClubRule> {
    let meanings: Vec<_> = headings.iter().map(|heading| columns::column_of(heading)).collect();
    let mut chosen = Vec::new();
    for (place, &meaning) in meanings.iter().enumerate() {
        let Some((column, rank)) = meaning.filter(|&(column, _)| column != Column::Group) else {
            chosen.push(meaning.map(|(column, _)| column));
            continue;
        };
        let is_outranked = meanings.iter().flatten().any(|&(other, other_rank)| other == column && other_rank < rank);
        if let Some(twin) = meanings[..place].iter().position(|&other| other == meaning).filter(|_| !is_outranked) {
            return Err(ClubRule::RosterColumnsAlike(headings[twin].clone(), headings[place].clone()));
        }
        chosen.push((!is_outranked).then_some(column));
    }
    Ok(chosen)
}

fn read_row((line, cells): &Record, columns: &[Option<Column>], this_year: i32) -> Row {
    let cells_of = |wanted| {
        cells.iter().zip(columns).filter(move |(_, column)| **column == Some(wanted)).map(|(cell, _)| cell.as_str())
    };
    let cell = |wanted| cells_of(wanted).next().unwrap_or_default();
    let (name, given, family) = (cell(Column::Name), cell(Column::GivenName), cell(Column::FamilyName));
    let real_name = match name.split_once(',') {
        _ if !given.is_empty() && !family.is_empty() => format!("{given} {family}"),
        // Beside one of the two, "Name" is the other.
        _ if !name.contains(given) || !name.contains(family) => format!("{given} {name} {family}"),
        Some((family, given)) if !given.contains(',') => format!("{given} {family}"),
        _ => name.to_owned(),
    };
    let groups =
        cells_of(Column::Group).flat_map(|cell| cell.split([',', ';', '|'])).map(|group| group.trim().to_owned());
    let filled = |column| Some(cell(column)).filter(|cell| !columns::is_blank(cell));
    let mut details = MemberDetails {
        real_name: real_name.trim().to_owned(),
        email: filled(Column::Email).unwrap_or_default().trim_start_matches("mailto:").to_owned(),
        groups: groups.filter(|group| group.contains(char::is_alphanumeric)).collect(),
        guardian: filled(Column::Guardian).unwrap_or_default().to_owned(),
        approved: true,
        ..MemberDetails::default()
    };
    let mut problem = read_numbers(&mut details, cell, this_year).err();
    if cells.iter().skip(columns.len()).any(|cell| !cell.is_empty()) {
        problem = Some("It has more cells than there are headings, so they cannot be told apart.".to_owned());
    } else if details.real_name.contains('\n') && details.real_name.lines().count() > 2 {
        problem = Some("A quotation mark is not closed, so this row has swallowed those below it.".to_owned());
    } else if !details.real_name.contains(char::is_alphabetic) && cell(Column::Username).is_empty() {
        problem = Some("It has no name.".to_owned());
    }
    Row { line: *line, username: cell(Column::Username).to_owned(), details, problem }
}

/// The rating, and whether anything says that this is a junior. In the year of their 18th birthday they still are one.
fn read_numbers<'a>(
    details: &mut MemberDetails,
    cell: impl Fn(Column) -> &'a str,
    this_year: i32,
) -> Result<(), String> {
    let read = |column, what: &str, parse: &dyn Fn(&str) -> Option<i32>| match cell(column) {
        text if columns::is_blank(text) => Ok(None),
        text => parse(text).map(Some).ok_or_else(|| format!("\"{text}\" is not {what}.")),
    };
    details.starting_rating = read(Column::Rating, "a rating", &columns::whole_number)?.filter(|&rating| rating > 0);
    let age = read(Column::Age, "an age", &columns::whole_number)?;
    let born = read(Column::Born, "a date of birth", &|text| columns::birth_year(text, this_year))?;
    let marked = cell(Column::Junior);
    details.junior = columns::yes_or_no(marked).ok_or_else(|| format!("\"{marked}\" is neither yes nor no."))?
        || age.is_some_and(|age| age < ADULT_AGE)
        || born.is_some_and(|year| this_year - year <= ADULT_AGE)
        || !details.guardian.is_empty()
        || details.groups.iter().any(|group| columns::is_for_juniors(group));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The name, address and rating, whether it is a junior, and why the row cannot be used.
    type Person = (String, String, Option<i32>, bool, Option<String>);

    fn people(file: &[u8]) -> Vec<Person> {
        let gist = |Row { details, problem, .. }| {
            (details.real_name, details.email, details.starting_rating, details.junior, problem)
        };
        read(file, 2026).unwrap().rows.into_iter().map(gist).collect()
    }

    #[test]
    fn a_roster_reads_the_same_however_it_was_saved() {
        let clean = "Name,Email,Rating,Junior\nJürgen Müller,j@example.org,1850,no\nZoë Köhler,,,yes\n";
        let utf16: Vec<u8> =
            format!("\u{feff}{}", clean.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
        let saved: [&[u8]; 5] = [
            &utf16,
            b"Mitglieder 2026;;;\r\n;;;\r\nName;Vorname;E-Mail;DWZ;Jahrgang\r\nM\xfcller;J\xfcrgen;j@example.org;1.850;1970\r\n;;;\r\nK\xf6hler;Zo\xeb;;-;2014\r\n",
            "\u{feff}sep=,\r\"Full name\",E-mail address,Rating (club),Age\r\"Müller, Jürgen\",j@example.org,\"1,850\",56\r\rZoë Köhler ,n/a,0,12".as_bytes(),
            "Name\n\n LAST_NAME | first name | mail | Elo | Team\nMüller|Jürgen|j@example.org|1850.0|First\nKöhler|Zoë|||U14\n".as_bytes(),
            format!("{clean}Name,Email,Rating,Junior\n,,,\n").leak().as_bytes(),
        ];
        assert_eq!(people(clean.as_bytes())[1], ("Zoë Köhler".to_owned(), String::new(), None, true, None));
        for file in saved {
            assert_eq!(people(file), people(clean.as_bytes()), "{}", String::from_utf8_lossy(file));
        }
    }

    #[test]
    fn a_row_that_cannot_be_read_is_named_by_its_line() {
        let sheet = read(
            b"Title\r\n\r\nName,Rating,Phone\r\n\r\nAnn Lee,good,1\r\nBerg, Ola,1500,2\r\n,1500,3\r\nEva Roth,,4",
            2026,
        )
        .unwrap();
        let problems: Vec<_> =
            sheet.rows.iter().map(|row| (row.line, row.problem.as_deref().map(|it| &it[..14]))).collect();
        assert_eq!(
            problems,
            [(5, Some("\"good\" is not ")), (6, Some("It has more ce")), (7, Some("It has no name")), (8, None)]
        );
        assert_eq!(sheet.ignored_columns, ["Phone"]);
    }

    #[test]
    fn a_file_that_is_no_roster_says_why() {
        assert!(matches!(read(b"PK\x03\x04", 2026), Err(ClubRule::RosterIsWorkbook)));
        assert!(matches!(read(b"Ann Lee,1500", 2026), Err(ClubRule::RosterWithoutNames)));
        assert!(matches!(read(b"Name,Email,E-mail\n", 2026), Err(ClubRule::RosterColumnsAlike(..))));
    }
}
