use kempelen_game::club::Page;

/// A screenful or two.
const PAGE_ROWS: usize = 20;

/// One page of a list. Its query asks for one row too many, which tells whether another page follows.
#[derive(Clone, Copy)]
pub struct Paging(u32);

impl Paging {
    pub fn new(number: u32) -> Paging {
        Paging(number.max(1))
    }

    pub fn limit(self) -> i64 {
        PAGE_ROWS as i64 + 1
    }

    pub fn offset(self) -> i64 {
        i64::from(self.0 - 1) * PAGE_ROWS as i64
    }

    pub fn page<T>(self, mut rows: Vec<T>) -> Page<T> {
        let has_more = rows.len() > PAGE_ROWS;
        rows.truncate(PAGE_ROWS);
        Page { rows, number: self.0, has_more }
    }
}

/// A pattern for `name_key LIKE $1 ESCAPE '!'` that finds the text anywhere in a name.
pub fn name_pattern(text: &str) -> String {
    let escaped =
        text.trim().to_lowercase().replace('\0', "?").replace('!', "!!").replace('%', "!%").replace('_', "!_");
    format!("%{escaped}%")
}

/// Likewise for `real_name_key`, whose words are in order of the alphabet. It matches nothing if the text has no words.
pub fn real_name_pattern(text: &str) -> String {
    match crate::text::name_key(text) {
        key if key.is_empty() => "#".to_owned(),
        key => format!("%{}%", key.replace(' ', "%")),
    }
}
