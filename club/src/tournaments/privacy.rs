//! Juniors in what outsiders see of a tournament.

use kempelen_game::club::ANONYMOUS;

use crate::accounts::Hidden;

/// `name` is the one that the tournament shows, and `member` that of their account.
///
/// Over the board a junior has initials, so that a parent can still find their board.
pub fn mask(hidden: &Hidden, name: &mut String, member: &mut Option<String>) {
    if member.take_if(|member| hidden.has_member(member)).is_none() && !hidden.has_person(name) {
        return;
    }
    let initials = name.split([' ', ',']).filter_map(|word| word.chars().next()).map(|initial| format!("{initial}."));
    *name = if hidden.has_member(name) { ANONYMOUS.to_owned() } else { initials.collect::<Vec<_>>().join(" ") };
    *member = None;
}
