//! The robot's end-turn button during a game.

use std::time::Duration;

use kempelen_bridge::{COMMAND_BACKLOG, Controller, ControllerCommand, Event, Port, Robot, simulator::Simulator};
use kempelen_game::{
    bridge::{BridgeMessage, ShowRequest},
    notation::read_move,
};
use shakmaty::{Chess, Position};
use tokio::{sync::mpsc, time::sleep};
use tokio_util::sync::CancellationToken;

use crate::rig::{knightr0, request, request_move};

#[tokio::test(start_paused = true)]
async fn each_press_is_heard_once_and_the_robot_goes_on() {
    let settings = knightr0();
    let (simulator, (heard, mut events)) = (Simulator::new(&settings), mpsc::unbounded_channel());
    let robot = Robot::new(&settings, Port::Simulated { simulator: simulator.clone(), speed: 1.0 });
    let mut controller = Controller::new(settings.table, robot, None, move |event| _ = heard.send(event));
    controller.listen_for_button();
    let (commands, inbox) = mpsc::channel(COMMAND_BACKLOG);
    tokio::spawn(controller.run(inbox, CancellationToken::new()));

    let mut position = Chess::new();
    let mut asked = ShowRequest { hand_to_move: true, ..request(0, &position) };
    for (id, text) in [(1, "e4"), (2, "Nf6")] {
        commands.send(ControllerCommand::Show(Box::new(asked))).await.unwrap();
        while !matches!(events.recv().await.unwrap(), Event::Message(BridgeMessage::Shown { .. })) {}
        for seconds in [1, 12] {
            sleep(Duration::from_secs(seconds)).await;
            assert!(events.is_empty());
            simulator.press_button();
            assert!(matches!(events.recv().await.unwrap(), Event::Button));
        }
        assert_eq!(simulator.board(), *position.board());
        let played = read_move(&position, text).unwrap();
        asked = ShowRequest { hand_to_move: true, ..request_move(id, &mut position, played, false) };
    }
}
