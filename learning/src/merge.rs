//! Joins two people's changes to one text, word by word.

use std::ops::Range;

/// Both began from `seen`. Where they changed the same words, both versions are kept, the present one first.
pub fn merge(seen: &str, present: &str, typed: &str) -> String {
    let [seen, present, typed] = [seen, present, typed].map(|text| text.split_whitespace().collect::<Vec<_>>());
    if present == seen || present == typed {
        return typed.join(" ");
    }
    let mut changes = [change(&seen, &present), change(&seen, &typed)];
    changes.sort_by_key(|(replaced, _)| replaced.start);
    let [(first, first_words), (second, second_words)] = changes;
    let between = seen.get(first.end..second.start).unwrap_or_default();
    [&seen[..first.start], first_words, between, second_words, &seen[first.end.max(second.end)..]].concat().join(" ")
}

/// The words of `old` that went, and those that came in their place.
fn change<'a>(old: &[&str], new: &'a [&'a str]) -> (Range<usize>, &'a [&'a str]) {
    let start = old.iter().zip(new).take_while(|(one, other)| one == other).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(one, other)| one == other).count();
    (start..old.len() - end, &new[start..new.len() - end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_change_is_lost() {
        for (seen, present, typed, merged) in [
            ("a b", "a b", "a c", "a c"),
            ("a b", "a c", "a c", "a c"),
            ("a b c", "x b c", "a b y", "x b y"),
            ("a b c", "a b y", "b c", "b y"),
            ("a b c", "a x c", "a y c", "a x y c"),
            ("", "mine", "yours", "mine yours"),
            ("x he", "x he wo", "x hello", "x hello wo"),
            ("a b", "", "a b c", "c"),
        ] {
            assert_eq!(merge(seen, present, typed), merged, "{seen:?}: {present:?} and {typed:?}");
        }
    }
}
