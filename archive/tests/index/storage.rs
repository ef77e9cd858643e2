use kempelen_archive::{
    index::{BlockInfo, Segment, file_name, plan},
    storage::{Block, Unreadable},
};

use crate::{games, pack};

const RICH: &str = r#"
[Event "Ünïcode ♞"] [whiteelo "2100"] [Homemade "x \"y\""] [Result "0-1"]
{ first } 1. e4!? { [%eval -0.31,22] [%clk 0:02:59.4] fine } ( { or } 1. d4 d5 (1... -- 2. c4 $14) ) { after }
1... d5 { [%clk 1:00:00] } 2. e5 f5 3. exf6 { [%eval #-3] } Nc6 4. fxg7 Be6 5. gxh8=N Qd7 6. -- O-O-O 0-1

[Variant "Chess960"] [FEN "1r3kr1/pppppppp/8/8/8/8/PPPPPPPP/1R3KR1 w KQkq - 3 9"] 9. O-O O-O-O *

[White "No moves"] [Result "1-0"] 1-0

[FEN "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 4 3"] 3. e4 1/2-1/2
"#;

#[test]
fn everything_in_a_game_survives_packing() {
    let games = games(RICH);
    let block = Block::unpack(&pack(&games)).unwrap();
    let again: Vec<_> = (0..block.slots()).map(|slot| block.game(slot).unwrap().unwrap()).collect();
    assert_eq!((again.len(), again), (4, games));
}

#[test]
fn replacing_and_deleting_leave_other_games_in_their_slots() {
    let games = games(RICH);
    let mut block = Block::unpack(&pack(&games)).unwrap();
    block.replace(0, None);
    block.replace(2, Some(&games[0]));
    let packed = block.pack();
    let block = Block::unpack(&packed.data).unwrap();
    let slots: Vec<_> = (0..5).map(|slot| block.game(slot).unwrap()).collect();
    assert_eq!(slots, [None, Some(games[1].clone()), Some(games[0].clone()), Some(games[3].clone()), None]);
    assert_eq!(packed.fingerprints.len(), 3);
}

#[test]
fn only_the_identifying_parts_tell_games_apart() {
    const GAME: &str = r#"[Event "E"] [Date "2020.01.02"] [Round "3"] [White "A"] [Black "B"] [Site "S"] 1. e4 e5 1-0"#;
    let fingerprint = |pgn: &str| Block::unpack(&pack(&games(pgn))).unwrap().pack().fingerprints;
    for (from, to) in [("\"S\"", "\"T\""), ("e4", "e4! { good } (1. d4)"), ("[Site", "[WhiteElo \"2000\"] [Site")] {
        assert_eq!(fingerprint(GAME), fingerprint(&GAME.replace(from, to)), "{to}");
    }
    let set_up = "[FEN \"4k3/4p3/8/8/8/8/4P3/4K3 w - - 0 1\"] [Site";
    let changes = [("\"E", "\"F"), (".02", ".03"), ("\"3", "\"4"), ("\"A", "\"C"), ("\"B", "\"C"), ("e5", "e6")];
    for (from, to) in changes.into_iter().chain([("1-0", "0-1"), ("[Site", set_up), ("[Site", "[GameId \"x\"] [Site")])
    {
        assert_ne!(fingerprint(GAME), fingerprint(&GAME.replace(from, to)), "{to}");
    }
    assert_eq!(fingerprint("1. e4 *"), fingerprint(&games("1. e4 *")[0].to_pgn()));
}

#[test]
fn a_damaged_or_newer_block_is_refused() {
    let (games, data) = (games(RICH), pack(&games(RICH)));
    for at in 0..data.len() {
        let mut damaged = data.clone();
        damaged[at] ^= 0x04;
        // A few bits of a compressed frame carry no meaning.
        assert!(Block::unpack(&damaged).map_or(true, |block| block.game(0) == Ok(Some(games[0].clone()))));
        assert!(Block::unpack(&data[..at]).is_err());
    }
    assert_eq!(Block::unpack(&[2]).err(), Some(Unreadable::Newer(2)));
}

#[test]
fn a_damaged_index_file_does_not_open() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("segment");
    drop(Segment::build(&[(1, pack(&games(RICH)))], &path).unwrap());
    let bytes = std::fs::read(&path).unwrap();
    for at in [0, 8, 20, bytes.len() / 2, bytes.len() - 1] {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1;
        for content in [&damaged, &bytes[..at]] {
            std::fs::write(&path, content).unwrap();
            assert!(Segment::open(&path).is_err());
        }
    }
}

#[test]
fn a_new_or_changed_block_rebuilds_little() {
    let mut blocks: Vec<_> = (0..400).map(|id| BlockInfo { id, weight: 300, digest: 0 }).collect();
    let names = |blocks: &[BlockInfo]| plan(blocks).into_iter().map(file_name).collect::<Vec<_>>();
    let before = names(&blocks);
    assert_eq!(plan(&blocks).concat(), blocks);
    assert!(before.len() < 20 && plan(&blocks).iter().all(|segment| segment.len() * 300 <= 1 << 15));

    blocks[5].digest = 1;
    blocks.push(BlockInfo { id: 400, weight: 1, digest: 0 });
    let rebuilt: Vec<_> = plan(&blocks).into_iter().filter(|segment| !before.contains(&file_name(segment))).collect();
    assert_eq!(rebuilt.iter().map(|segment| segment.len()).collect::<Vec<_>>(), [109, 2]);
}
