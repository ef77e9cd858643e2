//! The inner end of a [`Board`]. Whoever holds it answers for the board on this server: as its keeper if the lease can
//! be had, and otherwise as a mirror of the keeper.

use std::sync::Arc;

use kempelen_game::boards::{BoardId, BoardView, Camera};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::camera::CameraUsers;
use super::handle::{Board, Motion, Order, Role};
use super::keeper::Keeper;
use super::link::Link;
use super::mirror;
use super::record::BoardRecord;
use crate::cluster::{Holder, RETRY_PAUSE, Subject};
use crate::{Club, Error, contain};

const INBOX: usize = 64;

pub struct Post {
    pub id: BoardId,
    pub orders: mpsc::Receiver<Order>,
    pub motion: watch::Sender<Motion>,
    pub viewers: watch::Receiver<u32>,
    pub camera_users: watch::Receiver<CameraUsers>,
    pub retired: CancellationToken,
    pub role: watch::Sender<Role>,
    view: watch::Sender<BoardView>,
}

impl Post {
    /// Returns once the board has a view of its own, or is known to be out of reach.
    pub async fn spawn(club: &Club, id: BoardId) -> Result<Arc<Board>, Error> {
        let (view, view_out) = watch::channel(BoardRecord::load(club.db(), id).await?.view(&Link::default()));
        let (motion, motion_out) = watch::channel(Motion::default());
        let (viewers_in, viewers) = watch::channel(0);
        let (camera_users_in, camera_users) = watch::channel(CameraUsers::default());
        let (role, mut role_out) = watch::channel(Role::Stalled);
        let (inbox, orders) = mpsc::channel(INBOX);
        let retired = CancellationToken::new();
        let post = Post { id, orders, motion, viewers, camera_users, retired: retired.clone(), role, view };
        club.0.tasks.spawn(post.run(club.clone()));
        role_out.changed().await.map_err(|_| Error::Busy)?;
        Ok(Arc::new(Board {
            inbox,
            view: view_out,
            motion: motion_out,
            viewers: viewers_in,
            camera_users: camera_users_in,
            role: role_out,
            retired,
        }))
    }

    async fn run(mut self, club: Club) {
        let mut is_logged = false;
        while let Err(error) = contain(self.attend(&club)).await.flatten() {
            let was_attended = !matches!(self.role.send_replace(Role::Stalled), Role::Stalled);
            if !std::mem::replace(&mut is_logged, true) || was_attended {
                tracing::warn!(board = %self.id, ?error, "the board waits until its server and database can be reached");
            }
            self.view.send_if_modified(|view| {
                let (camera, before) =
                    (view.camera.trouble().map_or(Camera::Disconnected, |_| view.camera), view.clone());
                (view.condition, view.camera) = (Link::default().condition(false), camera);
                *view != before
            });
            // A bridge whose order is dropped is hung up on, and dials again.
            while self.orders.try_recv().is_ok() {}
            if self.retired.run_until_cancelled(tokio::time::sleep(RETRY_PAUSE)).await.is_none() {
                break;
            }
        }
    }

    /// Succeeds when the board has been retired.
    async fn attend(&mut self, club: &Club) -> Result<(), Error> {
        match club.0.cluster.claim(Subject::Board(self.id)).await? {
            Holder::Other(server) => mirror::run(club, server, self).await,
            Holder::Us(lease) => {
                let keep = async {
                    Keeper::take_up(club, self, lease.clone()).await?.run(self).await;
                    Ok(())
                };
                lease.ended.run_until_cancelled(keep).await.ok_or(Error::Busy)?
            }
        }
    }

    pub fn publish(&self, view: BoardView) {
        self.view.send_if_modified(|told| std::mem::replace(told, view) != *told);
    }
}
