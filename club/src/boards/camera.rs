//! Who may use a board's camera, and what its bridge is therefore asked to send.

use kempelen_game::BoardId;
use kempelen_game::boards::{Camera, CameraUse};
use kempelen_game::bridge::Demand;
use tokio::sync::watch;

use super::Boards;
use super::actor::RunningBoard;
use super::messages::CameraUsers;
use crate::actors::Location;
use crate::{Error, Forbidden};

/// One user, counted until this is dropped.
struct Counted(watch::Sender<CameraUsers>, CameraUse);

impl Counted {
    fn add(&self, change: i32) {
        // Only the first user to come and the last to go concern the actor.
        self.0.send_if_modified(|users| {
            let count = match self.1 {
                CameraUse::WatchVideo => &mut users.video,
                CameraUse::WatchStills => &mut users.stills,
                CameraUse::ToolSends => &mut users.tools,
                CameraUse::BridgeSends => return false,
            };
            *count += change;
            *count == 0 || *count == change
        });
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.add(-1);
    }
}

impl Boards {
    /// Permits a use of the camera, which counts for as long as the returned future is kept. That future ends when the
    /// use must: the camera has been switched off, or the board has gone from this server.
    pub fn use_camera(
        &self,
        id: BoardId,
        purpose: CameraUse,
    ) -> Result<impl Future<Output = ()> + Send + 'static + use<>, Error> {
        let board = self.in_use(id)?;
        let (mut snapshots, mut location) = (board.actor.watch(), board.actor.location());
        if *location.borrow_and_update() != Location::Here {
            return Err(Error::Busy);
        }
        let camera = snapshots.borrow().view.camera;
        let is_watching = matches!(purpose, CameraUse::WatchVideo | CameraUse::WatchStills);
        if camera.trouble().is_some() && (is_watching || camera == Camera::Off) {
            return Err(Error::Forbidden(Forbidden::NoPicture(camera)));
        }
        let counted = Counted(board.camera_users.clone(), purpose);
        counted.add(1);
        Ok(async move {
            tokio::select! {
                _ = snapshots.wait_for(|snapshot| snapshot.view.camera == Camera::Off) => {}
                _ = location.changed() => {}
            }
            drop(counted);
        })
    }
}

impl RunningBoard {
    pub fn camera(&self) -> Camera {
        match self.bridge.camera() {
            _ if self.record.camera_off => Camera::Off,
            camera if camera.trouble().is_some() && self.camera_users.borrow().tools > 0 => {
                Camera::Live { is_bridges: false }
            }
            camera => camera,
        }
    }

    pub fn demand(&self) -> Demand {
        let (users, is_on) = (*self.camera_users.borrow(), self.camera() == Camera::Live { is_bridges: true });
        Demand { video: is_on && users.video > 0 && users.tools == 0, stills: is_on && users.stills > 0 }
    }
}
