//! What a roster's headings mean, and what its cells say.

use kempelen_archive::index::folded;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Name,
    GivenName,
    FamilyName,
    Username,
    Email,
    Rating,
    Group,
    Junior,
    Age,
    Born,
    Guardian,
}

/// Without case, accents, spaces or punctuation. Of two for one column, the earlier wins.
const HEADINGS: [(Column, &str); 11] = [
    (Column::Name, "fullname realname name membername playername member player student pupil nombre nome naam"),
    (Column::GivenName, "firstname givenname forename first christianname vorname prenom voornaam"),
    (
        Column::FamilyName,
        "lastname surname familyname last nachname familienname nom apellido apellidos cognome achternaam",
    ),
    (Column::Username, "username user login handle account nickname benutzername"),
    (
        Column::Email,
        "email emailaddress mail mailaddress emailadresse mailadresse courriel correo parentemail guardianemail",
    ),
    (
        Column::Rating,
        "startingrating clubrating rating elo elorating dwz ecf ecfrating uscf uscfrating fiderating fideelo rtg",
    ),
    (Column::Group, "group groups team teams class section category membership gruppe mannschaft klasse groupe equipe"),
    (Column::Junior, "junior isjunior child minor youth under18 u18 jugend"),
    (Column::Age, "age alter"),
    (
        Column::Born,
        "dateofbirth birthdate dob born birthday yearofbirth birthyear geburtsdatum geburtsjahr jahrgang datedenaissance",
    ),
    (Column::Guardian, "guardian parent parentguardian guardianname parentname"),
];

fn letters(text: &str) -> String {
    folded(text).replace(' ', "")
}

/// The column, and how far down its list the heading is. A remark in brackets counts only if the rest says nothing.
pub fn column_of(heading: &str) -> Option<(Column, usize)> {
    let find = |text: &str| {
        let text = letters(text);
        HEADINGS.iter().find_map(|(column, known)| Some((*column, known.split(' ').position(|known| known == text)?)))
    };
    find(heading).or_else(|| find(heading.split_once(['(', '['])?.0))
}

/// Whether a cell says that there is nothing to say.
pub fn is_blank(cell: &str) -> bool {
    ["", "na", "none", "unrated", "unr", "unknown"].contains(&letters(cell).as_str())
}

/// However a spreadsheet has grouped or rounded it: `1850`, `1,850`, `1 850`, `1.850,00`, `1850.0`, or with a mark, `1850P`.
pub fn whole_number(cell: &str) -> Option<i32> {
    let bare = cell.replace(|c: char| c.is_whitespace() || "'’".contains(c), "");
    let parts: Vec<&str> =
        bare.trim_end_matches(|c: char| c.is_alphabetic() || "?*".contains(c)).split(['.', ',']).collect();
    let (whole, fraction) = match parts[..] {
        [thousands, rest] | [thousands, rest, _] if thousands.len() == 1 && rest.len() == 3 => {
            (format!("{thousands}{rest}"), parts.get(2).copied())
        }
        [whole] | [whole, _] => (whole.to_owned(), parts.get(1).copied()),
        _ => return None,
    };
    let number: f64 = format!("{}.{}", whole.parse::<u16>().ok()?, fraction.unwrap_or("0")).parse().ok()?;
    Some(number.round() as i32)
}

pub fn yes_or_no(cell: &str) -> Option<bool> {
    match letters(cell).as_str() {
        _ if cell.contains(['✓', '✔', '☑']) => Some(true),
        "yes" | "y" | "x" | "1" | "true" | "junior" | "ja" | "j" | "wahr" | "oui" | "vrai" | "si" => Some(true),
        "" | "no" | "n" | "0" | "false" | "adult" | "nein" | "falsch" | "non" | "faux" | "nee" => Some(false),
        _ => None,
    }
}

/// Only the year is read, since whether a date has its day or its month first cannot be told.
pub fn birth_year(cell: &str, this_year: i32) -> Option<i32> {
    let numbers: Vec<&str> = cell.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()).collect();
    let year = match (numbers.iter().find(|number| number.len() == 4), &numbers[..]) {
        (Some(year), _) => year.parse().ok()?,
        // A date that has lost its format is a count of days from 1900.
        (None, [days]) if days.len() == 5 => 1900 + days.parse::<i32>().ok()? * 4 / 1461,
        (None, [_, .., last]) if last.len() == 2 => this_year - (this_year - last.parse::<i32>().ok()?) % 100,
        _ => return None,
    };
    (this_year - 120..=this_year).contains(&year).then_some(year)
}

/// Such as Juniors, Youth team or U12.
pub fn is_for_juniors(group: &str) -> bool {
    let words = folded(group).replace("under ", "u").replace("u ", "u");
    let is_age_limit =
        |word: &str| word.strip_prefix('u').and_then(|age| age.parse().ok()).is_some_and(|age: u8| age <= 18);
    let names_children =
        |word: &str| ["junior", "youth", "child", "kid", "jugend", "jeune"].iter().any(|it| word.starts_with(it));
    words.split(' ').any(|word| is_age_limit(word) || names_children(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_in_any_usual_format() {
        for cell in [
            "1850",
            "1,850",
            "1.850",
            "1\u{a0}850",
            "1'850",
            "1850.0",
            "1849,6",
            "1.850,00",
            "1,850.00",
            "1850P",
            "1850?",
        ] {
            assert_eq!(whole_number(cell), Some(1850), "{cell}");
        }
        for cell in ["strong", "1850-12", "18.5.0", "-1850", "1850 / 1900"] {
            assert_eq!(whole_number(cell), None, "{cell}");
        }
    }

    #[test]
    fn a_year_of_birth_is_read_from_any_usual_date() {
        for cell in ["2014", "2014-03-12", "12.03.2014", "3/12/14", "12 Mar 14", "41710"] {
            assert_eq!(birth_year(cell, 2026), Some(2014), "{cell}");
        }
        assert_eq!(
            ["1/2/65", "March", "14", "2099"].map(|cell| birth_year(cell, 2026)),
            [Some(1965), None, None, None]
        );
    }

    #[test]
    fn a_group_of_children_is_known_by_its_name() {
        assert!(["Juniors", "U12", "Under 14 girls", "U-10", "Jugend 2"].into_iter().all(is_for_juniors));
        assert!(!["First team", "U1800", "Seniors"].into_iter().any(is_for_juniors));
    }
}
