//! One browser's knowledge of a board, kept current over a socket.

use kempelen_game::boards::{BoardNews, BoardRequest, BoardView, SeatView, TableView};
use kempelen_game::bridge::Leg;
use kempelen_game::view::Identity;
use kempelen_game::{BoardId, GameId};
use leptos::prelude::*;

use crate::board_calls::ask_board;
use crate::browser::socket::Socket;
use crate::submission::Submission;
use crate::viewer;

#[derive(Clone, Copy)]
pub struct Feed {
    pub id: BoardId,
    pub board: RwSignal<BoardView>,
    /// The table as it will be when the leg under way, if there is one, has ended.
    pub table: RwSignal<Option<(TableView, Option<Leg>)>>,
    pub socket: Socket,
    /// The board is no longer in use.
    pub is_gone: RwSignal<bool>,
    /// The member who is looking, as the queue and the seat would name them.
    pub viewer: StoredValue<Option<Identity>>,
}

impl Feed {
    pub fn open(board: BoardView, table: Option<TableView>) -> Feed {
        let feed = Feed {
            id: board.id,
            board: RwSignal::new(board),
            table: RwSignal::new(table.map(|table| (table, None))),
            socket: Socket::new(),
            is_gone: RwSignal::new(false),
            viewer: StoredValue::new(viewer::member().map(|viewer| Identity::Member { name: viewer.name })),
        };
        feed.socket.keep_open(format!("/socket/board/{}", feed.id), move |news| match news {
            BoardNews::Board(board) => feed.board.set(*board),
            BoardNews::Table(table) => feed.table.set(Some((table, None))),
            BoardNews::Leg(leg) => {
                if let Some((table, latest)) = feed.table.write().as_mut() {
                    table.top.apply(&leg);
                    *latest = Some(leg);
                }
            }
            BoardNews::Gone => {
                feed.socket.close();
                feed.is_gone.set(true);
            }
            BoardNews::Pong => {}
        });
        feed
    }

    /// A part of the board's view, which wakes its readers only when that part changes.
    pub fn part<T: PartialEq + Send + Sync + 'static>(
        self,
        read: impl Fn(&BoardView) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        Memo::new(move |_| self.board.with(&read))
    }

    pub fn has_robot(self) -> Memo<bool> {
        self.part(|board| board.senses.equipment.robot)
    }

    pub fn is_viewer(self, person: &Identity) -> bool {
        self.viewer.read_value().as_ref() == Some(person)
    }

    /// The viewer's own.
    pub fn seat(self) -> Memo<Option<SeatView>> {
        self.part(move |board| board.seat.clone().filter(|seat| self.is_viewer(&seat.person)))
    }

    pub fn asker(self) -> Asker {
        Asker { id: self.id, submission: Submission::new() }
    }
}

/// Sends one card's requests, and shows why the last one failed.
#[derive(Clone, Copy)]
pub struct Asker {
    id: BoardId,
    submission: Submission<Option<GameId>>,
}

impl Asker {
    pub fn ask(self, request: BoardRequest) {
        self.submission.send(ask_board(self.id, request));
    }

    pub fn on_press(self, request: BoardRequest) -> impl Fn() + Send + 'static {
        move || self.ask(request.clone())
    }

    /// Shows a fault that the page itself has found.
    pub fn refuse(self, error: String) {
        self.submission.refuse(error);
    }

    /// The last request's outcome if it went through: the game that it began, if any.
    pub fn success(self) -> Option<Option<GameId>> {
        self.submission.success()
    }

    pub fn problem(self) -> AnyView {
        self.submission.problem()
    }
}
