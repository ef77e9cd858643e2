use kempelen_tournament::trf::{self, Edition};
use kempelen_tournament::{Color, Entry, Points, Score, System, Tournament};

use crate::{data_files, field};

const CLEAN: &str = "012 Club night\n\
    001    1      Müller, Jürgen                    1900                             1.0    1     2 w 1\n\
    001    2      Vera                                                               0.0    2     1 b 0\n";

fn assert_reads_back(tournament: &Tournament) {
    for edition in [Edition::Trf16, Edition::Trf2026] {
        let text = trf::write(tournament, edition);
        let again = trf::read(&text).unwrap();
        assert_eq!(trf::write(&again, edition), text);
        let rounds = |it: &Tournament| it.players.iter().flat_map(|player| player.entries(12)).collect::<Vec<_>>();
        assert_eq!(
            (rounds(&again), again.scoring, again.system),
            (rounds(tournament), tournament.scoring, tournament.system)
        );
        assert_eq!(again.pair(0), tournament.pair(0));
    }
}

#[test]
fn a_file_as_programs_save_it_is_the_clean_one() {
    let clean = trf::read(CLEAN).unwrap();
    assert_eq!((clean.players[0].name.as_str(), clean.players[0].rating), ("Müller, Jürgen", Some(1900)));
    let by_bytes = CLEAN.replace("Jürgen  ", "Jürgen");
    for text in [CLEAN.replace('\n', "\r"), format!("\u{feff}{}\u{1a}", CLEAN.replace('\n', "  \r\n\r\n")), by_bytes] {
        assert_eq!(trf::read(&text).as_ref(), Ok(&clean), "{text}");
    }
}

#[test]
fn the_settings_of_both_editions_are_read_and_written() {
    let old = format!("{CLEAN}XXR 5\nXXC black1\nXXS WW=3 BW=3 WD=1 BD=1\nXXZ 2\nXXA    1  3.0\nXXP 1 2");
    let new = format!(
        "{CLEAN}142 5\n152 B\n162  W 3.0    D 1.0\n240 Z 002    2\n250       3.0   1   1    1    1\n260   1  60    1    2"
    );
    let tournament = trf::read(&old).unwrap();
    assert_eq!(trf::read(&new).unwrap(), tournament);
    assert_eq!((tournament.initial_color, tournament.scoring.pairing_bye), (Color::Black, Points(30)));
    assert_eq!(tournament.players[1].rounds[1], Some(Entry::Absent(Score::Loss)));
    assert_reads_back(&tournament);
}

#[test]
fn a_bad_line_is_named() {
    for (right, wrong, message) in [
        ("1900", "19oo", "line 2: \"19oo\" is not a rating"),
        ("2 w 1", "3 w 1", "line 2: there is no player 3"),
        ("1 b 0", "1 b 1", "line 2: round 1 does not agree with the line of player 2"),
        ("   1 b 0", "1 b 0", "line 3: \"1 b 0\" is not a round's opponent, colour and result in their columns"),
        ("001    2", "001    1", "line 3: the starting number 1 is given twice"),
        ("012 Club night", "142 999", "line 1: a tournament has at most 60 rounds"),
        (CLEAN, "[Event \"?\"]", "there are no players, whose lines begin with 001"),
    ] {
        assert_eq!(trf::read(&CLEAN.replace(right, wrong)).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_name_cannot_leave_its_columns() {
    let mut tournament = field(System::RoundRobin, 2);
    tournament.name = "A\n001 bad".to_owned();
    tournament.players[0].name = format!("B\r\n{}", "é".repeat(50));
    tournament.set_game(0, [0, 1], None);
    assert_reads_back(&tournament);
}

#[test]
#[ignore = "needs KEMPELEN_TEST_DATA"]
fn real_files_keep_their_points_and_read_back() {
    for path in ["real", "round-robin", "generated"].into_iter().flat_map(|folder| data_files(folder, ".trf")) {
        let text = std::fs::read_to_string(&path).unwrap();
        let tournament = trf::read(&text).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let points = |text: &str| {
            text.lines()
                .filter(|it| it.starts_with("001"))
                .map(|it| [&it[4..8], &it[80..84]].concat())
                .collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(points(&trf::write(&tournament, Edition::Trf16)), points(&text), "{path:?}");
        assert_reads_back(&tournament);
    }
}
