//! Openings are named by position, from Lichess's list, so that neither the order of moves nor a game's tags matter.

use std::sync::LazyLock;

use foldhash::HashMap;
use shakmaty::{Chess, Position, san::SanPlus};

use super::{
    folding::{after, fold, folded, is_gap},
    headers::{eco_number, eco_text},
    replay::Replay,
    texts::{Words, unquoted},
};
use crate::{Game, storage::MoveCode, view::Opening};

/// Other names for a family of openings, each with the list's.
const SYNONYMS: [(&str, &str); 17] = [
    ("spanish", "ruy lopez"),
    ("russian", "petrovs"),
    ("petroffs", "petrovs"),
    ("petroff", "petrovs"),
    ("petrov", "petrovs"),
    ("center counter", "scandinavian"),
    ("volga", "benko"),
    ("robatsch", "modern"),
    ("trompovsky", "trompowsky"),
    ("nimzovich", "nimzowitsch"),
    ("larsens", "nimzo larsen"),
    ("qgd", "queens gambit declined"),
    ("qga", "queens gambit accepted"),
    ("kid", "kings indian defense"),
    ("kia", "kings indian attack"),
    ("qid", "queens indian"),
    ("kga", "kings gambit accepted"),
];

/// People say "the Najdorf Defence" or "the Italian Opening", whichever of these the list has.
const GENERAL_WORDS: [&str; 8] = ["the", "opening", "game", "defense", "variation", "system", "attack", "line"];

/// Nearly all positions have no name, and this many bits of their keys show that for most.
const FILTER_BITS: u32 = 17;

pub struct Listed {
    pub eco: u16,
    pub name: &'static str,
    folded: Vec<u8>,
}

impl Listed {
    /// The family and its variation, without any finer division.
    pub fn variation(&self) -> &'static str {
        self.name.split(',').next().unwrap_or_default()
    }

    fn view(&self) -> Opening {
        Opening { eco: eco_text(self.eco), name: self.name.to_owned() }
    }
}

/// An opening's number is its line in the file, counted from 1.
pub struct Catalogue {
    openings: Vec<Listed>,
    numbers: HashMap<u64, u16>,
    filter: Vec<u64>,
}

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    let mut catalogue =
        Catalogue { openings: Vec::new(), numbers: HashMap::default(), filter: vec![0; 1 << (FILTER_BITS - 6)] };
    for line in include_str!("../../openings/openings.tsv").lines() {
        catalogue.add(line).expect("each line has a code, a name and legal moves");
    }
    catalogue
});

impl Catalogue {
    fn add(&mut self, line: &'static str) -> Option<()> {
        let mut fields = line.split('\t');
        let (eco, name, mut position) = (eco_number(fields.next()?.as_bytes())?, fields.next()?, Chess::new());
        for word in fields.next()?.split(' ').filter(|word| !word.ends_with('.')) {
            position.play_unchecked(word.parse::<SanPlus>().ok()?.san.to_move(&position).ok()?);
        }
        let key = Replay::new(&position).key();
        self.openings.push(Listed { eco, name, folded: fold(name) });
        self.numbers.entry(key).or_insert(self.openings.len() as u16);
        self.filter[(key >> (70 - FILTER_BITS)) as usize] |= 1 << (key & 63);
        Some(())
    }

    #[inline(always)]
    pub fn number_at(&self, key: u64) -> Option<u16> {
        let may_be_listed = self.filter[(key >> (70 - FILTER_BITS)) as usize] >> (key & 63) & 1 == 1;
        if may_be_listed { self.numbers.get(&key).copied() } else { None }
    }

    pub fn get(&self, number: u16) -> Option<&Listed> {
        self.openings.get(usize::from(number).checked_sub(1)?)
    }

    /// For each number, whether the typed text names that opening. `None` if it names none.
    pub fn named(&self, typed: &str) -> Option<Vec<bool>> {
        let those = |is_named: &dyn Fn(&Listed) -> bool| {
            Some([false].into_iter().chain(self.openings.iter().map(is_named)).collect::<Vec<_>>())
                .filter(|all| all.contains(&true))
        };
        if let Some(whole) = unquoted(typed).map(folded) {
            return those(&|listed| folded(listed.name) == whole || folded(listed.variation()) == whole);
        }
        let typed = typed.to_lowercase().replace("defence", "defense").replace("centre", "center");
        let typed = in_listed_words(typed.trim_start_matches("the "));
        let particular: Vec<&str> = typed.split_whitespace().filter(|word| !GENERAL_WORDS.contains(word)).collect();
        [typed.clone(), particular.join(" ")].iter().find_map(|text| {
            let (words, start) = (Words::new(text), fold(text));
            let all = those(&|listed| words.matches(&listed.folded))?;
            // "French" means the family, and not the Sicilian's French Variation. Most Londons are in other families.
            let begins_name = |listed: &Listed| {
                after(&listed.folded, &start)
                    .is_some_and(|rest| rest.first().is_none_or(|&next| is_gap(next) || next == b's'))
            };
            let count = |named: &[bool]| named.iter().filter(|&&is_named| is_named).count();
            Some(those(&begins_name).filter(|family| 2 * count(family) >= count(&all)).unwrap_or(all))
        })
    }
}

fn in_listed_words(typed: &str) -> String {
    let plain = folded(typed) + " ";
    let replaced =
        |(other, listed): &(&str, &str)| Some(format!("{listed} {}", plain.strip_prefix(other)?.strip_prefix(' ')?));
    SYNONYMS.iter().find_map(replaced).unwrap_or_else(|| typed.to_owned())
}

pub fn opening_at(position: &Chess) -> Option<Opening> {
    Some(CATALOGUE.get(CATALOGUE.number_at(Replay::new(position).key())?)?.view())
}

/// The last named position of the main line, or else what the game's tags say.
pub fn opening_of(game: &Game) -> Option<Opening> {
    let mut replay = Replay::new(game.start());
    let mut number = CATALOGUE.number_at(replay.key());
    for ply in game.plies() {
        replay.play(MoveCode::new(ply.chess_move()));
        number = CATALOGUE.number_at(replay.key()).or(number);
    }
    let tagged = || {
        let tag = |name| game.tags.get(name).filter(|&value| value != "?").unwrap_or_default();
        let mut name = Vec::new();
        write_tagged_name([tag("Opening"), tag("Variation")].map(str::as_bytes), &mut name);
        let eco = eco_text(eco_number(tag("ECO").as_bytes()).unwrap_or(0));
        (!eco.is_empty() || !name.is_empty())
            .then(|| Opening { eco, name: String::from_utf8_lossy(&name).into_owned() })
    };
    number.and_then(|number| CATALOGUE.get(number)).map(Listed::view).or_else(tagged)
}

pub fn write_tagged_name([opening, variation]: [&[u8]; 2], name: &mut Vec<u8>) {
    name.extend_from_slice(opening);
    if !opening.is_empty() && !variation.is_empty() {
        name.extend_from_slice(b": ");
    }
    name.extend_from_slice(variation);
}
