use shakmaty::{Board, Square};

use super::*;

fn board(fen: &str) -> Board {
    fen.parse().unwrap()
}

fn showing(fen: &str) -> Placement {
    let table = Table::default();
    Placement::initial(&table).arranged(&table, &board(fen)).completed(&table)
}

fn drags(current: &Placement, wanted: &str) -> Vec<Drag> {
    let table = Table::default();
    plan(&table, current, &current.arranged(&table, &board(wanted)).placement, table::HOME).unwrap()
}

fn errands(current: &Placement, wanted: &str) -> Vec<String> {
    let name = |point| Table::default().name(point);
    drags(current, wanted).iter().map(|drag| format!("{} to {}", name(drag.from), name(drag.to))).collect()
}

#[test]
fn an_open_way_is_one_leg_and_a_blocked_one_takes_the_lines() {
    let start = Placement::initial(&Table::default());
    let points = |drags: Vec<Drag>| drags[0].path.iter().map(|point| (point.x, point.y)).collect::<Vec<_>>();
    assert_eq!(points(drags(&start, "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR")), [(12, 6), (12, 10)]);
    assert_eq!(
        points(drags(&start, "rnbqkbnr/pppppppp/8/8/8/5N2/PPPPPPPP/RNBQKB1R")),
        [(16, 4), (15, 5), (15, 7), (14, 8)]
    );
}

#[test]
fn a_victim_leaves_before_its_captor_arrives() {
    let before = showing("rnbqkbnr/ppp1pppp/8/3p4/4P3/8/PPPP1PPP/RNBQKBNR");
    let after = "rnbqkbnr/ppp1pppp/8/3P4/8/8/PPPP1PPP/RNBQKBNR";
    assert_eq!(errands(&before, after), ["d5 to black pawn slot 1", "e4 to d5"]);
}

#[test]
fn the_robot_promotes_from_the_last_spare_and_leaves_the_promotion_area_full() {
    let mut errands = errands(&showing("4k3/P7/8/8/8/8/8/3QK3"), "Q3k3/8/8/8/8/8/8/3QK3");
    errands.sort();
    assert_eq!(errands, ["a7 to white pawn slot 8", "white queen slot 2 to a8"]);
}

#[test]
fn a_persons_promotion_is_tidied_and_the_promotion_area_refilled() {
    let table = Table::default();
    let played = shakmaty::Move::Normal {
        role: shakmaty::Role::Pawn,
        from: Square::A7,
        capture: Some(shakmaty::Role::Rook),
        to: Square::B8,
        promotion: Some(shakmaty::Role::Queen),
    };
    let after = move_by_hand(&table, &showing("1r2k3/P7/8/8/8/8/8/3QK3"), Color::White, played).unwrap();
    let mut errands = errands(&after.placement, "1Q2k3/8/8/8/8/8/8/3QK3");
    errands.sort();
    assert_eq!(
        errands,
        [
            "the capture square for black pieces to black rook slot 3",
            "the capture square for white pieces to white pawn slot 8",
            "white queen slot 2 to white queen slot 1",
        ]
    );
}

#[test]
fn a_swap_parks_one_piece() {
    let drags = drags(&showing("4k3/8/8/8/8/8/8/5KR1"), "4k3/8/8/8/8/8/8/5RK1");
    assert_eq!(drags.len(), 3);
    assert_eq!((drags[0].piece, drags[0].to), (drags[2].piece, drags[2].from));
}

#[test]
fn a_fourth_queen_is_reported_missing_on_the_new_square() {
    let arrangement = showing("4k3/P7/8/8/8/8/8/QQQ1K3").arranged(&Table::default(), &board("Q3k3/8/8/8/8/8/8/QQQ1K3"));
    assert_eq!(arrangement.missing, [(Square::A8, Color::White.queen())]);
}

#[test]
fn more_pieces_than_the_table_can_store_is_an_error() {
    let table = Table::default();
    let crowded = showing(&["QQQQQQQQ"; 8].join("/"));
    let target = crowded.arranged(&table, &Board::new()).placement;
    assert!(matches!(plan(&table, &crowded, &target, table::HOME), Err(PlanError::NoRoom(_))));
}

#[test]
fn a_piece_left_on_a_border_moves_first() {
    let mut current = showing("rnbqkbnr/pppppppp/8/8/P7/8/1PPPPPPP/RNBQKBNR");
    let border = Point { x: 15, y: 7 };
    current.shift(Table::default().centre(Square::G1), border);
    assert_eq!(drags(&current, "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR")[0].from, border);
}

#[test]
fn the_head_can_be_steered_between_any_two_cells_of_a_full_table() {
    let mut full = Placement::empty();
    table::cells().for_each(|cell| full.put(cell, Color::White.pawn()));
    for head in table::cells() {
        for goal in table::cells().filter(|&goal| !table::is_plain(head, goal)) {
            let (from, to) = steering_drag(&full, head, goal).unwrap();
            assert!(table::is_plain(head, from) && table::is_plain(to, goal));
            assert!(from != to && ((from.x == to.x && to.x % 2 == 1) || (from.y == to.y && to.y % 2 == 1)));
        }
    }
}
