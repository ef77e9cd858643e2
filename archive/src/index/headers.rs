//! Dates, ratings and ECO codes as numbers that sort.

/// Year, month and day, each zero if unknown.
pub fn pack_date([year, month, day]: [u32; 3]) -> u32 {
    year << 9 | month << 5 | day
}

/// Reads `YYYY.MM.DD` as far as it is known.
pub fn date_number(text: &[u8]) -> u32 {
    let mut parts = text.split(|&byte| byte == b'.').map(number);
    let mut next = |most| parts.next().flatten().filter(|part| (1..=most).contains(part));
    let Some(year) = next(9999) else { return 0 };
    let Some(month) = next(12) else { return pack_date([year, 0, 0]) };
    pack_date([year, month, next(31).unwrap_or(0)])
}

pub fn date_text(date: u32) -> String {
    match [date >> 9, date >> 5 & 15, date & 31] {
        [0, ..] => String::new(),
        [year, 0, _] => format!("{year:04}"),
        [year, month, 0] => format!("{year:04}-{month:02}"),
        [year, month, day] => format!("{year:04}-{month:02}-{day:02}"),
    }
}

/// Zero if there is none. A provisional rating may end in `?`.
pub fn rating(text: &[u8]) -> u16 {
    number(text.strip_suffix(b"?").unwrap_or(text)).unwrap_or(0) as u16
}

/// A00 is 1 and E99 is 500. Scid's further letters are ignored.
pub fn eco_number(text: &[u8]) -> Option<u16> {
    let volume = text.first()?.to_ascii_uppercase().checked_sub(b'A').filter(|&volume| volume < 5)?;
    Some(1 + 100 * u16::from(volume) + number(text.get(1..3)?)? as u16)
}

pub fn eco_text(eco: u16) -> String {
    eco.checked_sub(1)
        .map_or_else(String::new, |eco| format!("{}{:02}", char::from(b'A' + (eco / 100) as u8), eco % 100))
}

/// One to four digits.
pub fn number(text: &[u8]) -> Option<u32> {
    let digits = text.iter().try_fold(0, |sum: u32, &byte| Some(sum % 1000 * 10 + char::from(byte).to_digit(10)?));
    digits.filter(|_| (1..=4).contains(&text.len()))
}
