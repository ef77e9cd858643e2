//! Tables of names, kept both as written and folded for searching.

use foldhash::HashMap;
use memchr::memmem;

/// Only this much of a tag is listed and searched, which bounds a table. No real name comes near it.
const MAX_BYTES: usize = 255;

/// Lower-case ASCII words, each after a space: `Đurić, Stefan` becomes ` duric stefan`.
fn fold(text: &str, out: &mut Vec<u8>) {
    let mut in_word = false;
    for byte in deunicode::deunicode_with_tofu_cow(text, " ").bytes().filter(|&byte| byte != b'\'') {
        if byte.is_ascii_alphanumeric() {
            if !in_word {
                out.push(b' ');
            }
            out.push(byte.to_ascii_lowercase());
        }
        in_word = byte.is_ascii_alphanumeric();
    }
}

/// The text without case, accents or punctuation.
pub fn folded(text: &str) -> String {
    let mut bytes = Vec::new();
    fold(text, &mut bytes);
    String::from_utf8_lossy(bytes.trim_ascii_start()).into_owned()
}

/// Matches a text if all parts of any one alternative are in its folded form, which is `\n word word \n`.
#[derive(Clone, Debug)]
pub struct Needle(Vec<Vec<String>>);

impl Needle {
    /// Matches from the start of a word. `Magnus Carlsen` also finds `Carlsen, Magnus` and `Carlsen,M`.
    pub fn name(typed: &str) -> Needle {
        Needle::whole(typed).unwrap_or_else(|| {
            let name = folded(typed);
            let mut forms = vec![format!(" {name}")];
            if let Some((given, family)) =
                name.rsplit_once(' ').filter(|(_, family)| family.len() > 1 && !typed.contains(','))
            {
                forms.push(format!(" {family} {given}"));
                forms.push(format!("\n {family} {} \n", &given[..1]));
            }
            Needle(forms.into_iter().map(|form| vec![form]).collect())
        })
    }

    /// Matches if each typed word begins some word of the text.
    pub fn words(typed: &str) -> Needle {
        let words = |text: &str| text.split(' ').map(|word| format!(" {word}")).collect();
        // The list of openings has the American spelling, and many files the British.
        let spellings = [folded(typed).replace("defence", "defense"), folded(typed).replace("defense", "defence")];
        Needle::whole(typed).unwrap_or_else(|| Needle(spellings.iter().map(|text| words(text)).collect()))
    }

    /// Quotes ask for the whole text. What has no letters or digits matches nothing.
    fn whole(typed: &str) -> Option<Needle> {
        let text = folded(typed);
        if text.is_empty() {
            return Some(Needle(Vec::new()));
        }
        (typed.starts_with(['"', '“']) && typed.ends_with(['"', '”']))
            .then(|| Needle(vec![vec![format!("\n {text} \n")]]))
    }
}

#[derive(Default)]
pub struct TextsDraft {
    places: HashMap<Box<[u8]>, u16>,
    ends: Vec<[u32; 2]>,
    written: Vec<u8>,
    folded: Vec<u8>,
}

impl TextsDraft {
    /// The text's place in the table, which holds two texts for each game of a full segment.
    pub fn place(&mut self, text: &[u8]) -> u16 {
        if let Some(&place) = self.places.get(text) {
            return place;
        }
        let place = self.ends.len() as u16;
        let clipped = text[..text.len().min(MAX_BYTES)].utf8_chunks().next().map_or("", |chunk| chunk.valid());
        self.places.insert(text.into(), place);
        self.written.extend_from_slice(clipped.as_bytes());
        self.folded.push(b'\n');
        fold(clipped, &mut self.folded);
        self.folded.extend_from_slice(b" \n");
        self.ends.push([self.written.len() as u32, self.folded.len() as u32]);
        place
    }

    pub fn finish(self) -> Vec<u8> {
        let count = (self.ends.len() as u32).to_ne_bytes();
        [&count, bytemuck::cast_slice(&self.ends), &self.written, &self.folded].concat()
    }
}

pub struct Texts<'a> {
    ends: &'a [[u32; 2]],
    written: &'a [u8],
    folded: &'a [u8],
}

impl<'a> Texts<'a> {
    pub fn new(column: &'a [u8]) -> Texts<'a> {
        let (count, rest) = column.split_at(4);
        let (ends, rest) = rest.split_at(8 * *bytemuck::from_bytes::<u32>(count) as usize);
        let ends: &[[u32; 2]] = bytemuck::cast_slice(ends);
        let (written, folded) = rest.split_at(ends.last().map_or(0, |[end, _]| *end as usize));
        Texts { ends, written, folded }
    }

    fn span(&self, place: usize, form: usize) -> std::ops::Range<usize> {
        place.checked_sub(1).map_or(0, |before| self.ends[before][form] as usize)..self.ends[place][form] as usize
    }

    pub fn get(&self, place: u16) -> &'a str {
        str::from_utf8(&self.written[self.span(place.into(), 0)]).unwrap_or_default()
    }

    /// For each place, whether its text matches.
    pub fn matching(&self, needle: &Needle) -> Vec<bool> {
        let mut matches = vec![false; self.ends.len()];
        for (first, others) in needle.0.iter().filter_map(|parts| parts.split_first()) {
            for at in memmem::find_iter(self.folded, first) {
                let place = self.ends.partition_point(|&[_, end]| end as usize <= at);
                let text = &self.folded[self.span(place, 1)];
                matches[place] |= others.iter().all(|part| memmem::find(text, part.as_bytes()).is_some());
            }
        }
        matches
    }
}
