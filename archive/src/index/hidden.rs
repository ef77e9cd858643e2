//! Players whose games a search must not find.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use foldhash::{HashMap, HashSet};

use super::{Segment, folded, texts::Texts};

/// For each place in a segment's table of players, whether it is hidden. None if no place is.
pub(super) type Mask = Option<Arc<[bool]>>;

/// People, found however a file spells them. In doubt it hides a namesake too.
#[derive(Default)]
pub struct HiddenNames {
    /// Names of accounts, in lower case.
    handles: HashSet<String>,
    /// The words of each real name, under each of them.
    by_word: HashMap<String, Vec<Vec<String>>>,
    /// Every visitor's search would read all the names again.
    masks: Mutex<Vec<(Weak<Segment>, Mask)>>,
}

/// The same for "Müller", "Muller" and "Mueller".
fn words(name: &str) -> Vec<String> {
    let plain = folded(name).replace("ae", "a").replace("oe", "o").replace("ue", "u").replace("aa", "a");
    plain.split_whitespace().map(str::to_owned).collect()
}

impl HiddenNames {
    pub fn new<'a>(handles: impl IntoIterator<Item = &'a str>, real_names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut hidden =
            HiddenNames { handles: handles.into_iter().map(str::to_lowercase).collect(), ..HiddenNames::default() };
        for name in real_names.into_iter().map(words) {
            for word in name.iter().filter(|word| word.len() > 1) {
                hidden.by_word.entry(word.clone()).or_default().push(name.clone());
            }
        }
        hidden
    }

    pub fn is_empty(&self) -> bool {
        self.handles.is_empty() && self.by_word.is_empty()
    }

    pub fn has_handle(&self, name: &str) -> bool {
        self.handles.contains(&name.to_lowercase())
    }

    /// For Anna Maria Berg, that is "Berg, Anna", "Berg, A." and "Anna Maria Berg (SK Nord)", but not "Berg, Olaf".
    pub fn has(&self, name: &str) -> bool {
        if self.has_handle(name) {
            return true;
        }
        let written = words(name);
        let is_theirs = |real: &Vec<String>| {
            let is_part =
                |word: &String| real.iter().any(|own| own == word || word.len() <= 2 && own[..1] == word[..1]);
            real.len() > 1 && real.iter().all(|word| written.contains(word))
                || written.len() >= real.len().min(2) && written.iter().all(is_part)
        };
        written.iter().filter_map(|word| self.by_word.get(word)).flatten().any(is_theirs)
    }

    pub(super) fn mask(&self, segment: &Arc<Segment>) -> Mask {
        let mut masks = self.masks.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, mask)) = masks.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(segment)) {
            return mask.clone();
        }
        let columns = segment.columns();
        let names = Texts::new(columns.player_texts);
        let places: Arc<[bool]> =
            (0..columns.player_games.len()).map(|place| self.has(names.get(place as u16))).collect();
        let mask = places.contains(&true).then_some(places);
        masks.retain(|(known, _)| known.strong_count() > 0);
        masks.push((Arc::downgrade(segment), mask.clone()));
        mask
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_person_is_found_under_the_usual_spellings_and_a_namesake_of_the_family_is_not() {
        let hidden = HiddenNames::new(["Knight12"], ["Anna Maria Bérg", "Tom", "Jörg Müller"]);
        assert!(hidden.has("Mueller, Joerg"));
        for name in ["knight12", "Berg, Anna", "BERG,A.", "Berg, AM", "Anna Maria Berg (SK Nord)", "A. Berg", "tom"] {
            assert!(hidden.has(name), "{name}");
        }
        for name in ["Knight1", "Berg, Olaf", "Berg", "Bergmann, Anna", "Anna Smith", "Tom Smith", "A M", "?", ""] {
            assert!(!hidden.has(name), "{name}");
        }
    }
}
