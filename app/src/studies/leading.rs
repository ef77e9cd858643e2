//! One editor's board, which the others can follow.

use kempelen_archive::tree::Tree;
use kempelen_learning::study::Spot;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::room::Room;
use crate::browser;
use crate::study_calls::lead_study;
use crate::submission::insist;
use crate::widgets::switch;

#[derive(Clone, Copy)]
pub struct Leading {
    room: Room,
    is_leading: RwSignal<bool>,
    wants_to_follow: RwSignal<bool>,
    spot: Memo<Option<Spot>>,
}

impl Leading {
    pub fn new(room: Room) -> Leading {
        let spot = Memo::new(move |_| room.study.read().spot.clone());
        let leading = Leading { room, is_leading: RwSignal::new(false), wants_to_follow: RwSignal::new(true), spot };
        leading.keep_telling();
        leading.keep_following();
        leading
    }

    pub fn is_following(self) -> bool {
        self.wants_to_follow.get() && !self.is_leading.get() && self.spot.read().is_some()
    }

    pub fn switches(self) -> AnyView {
        let is_led = Memo::new(move |_| self.spot.read().is_some() && !self.is_leading.get());
        view! {
            {move || self.room.may_edit().then(|| switch("Lead", self.is_leading))}
            {move || is_led.get().then(|| switch("Follow the coach", self.wants_to_follow))}
        }
        .into_any()
    }

    /// One request is under way at a time, and it always has the latest spot.
    fn keep_telling(self) {
        let (room, told, is_telling) = (self.room, StoredValue::new(None), RwSignal::new(false));
        Effect::new(move || {
            let spot = self.is_leading.get().then(|| Spot { chapter: room.chapter.read().id, path: room.path.get() });
            if !is_telling.get() && spot != told.get_value() {
                is_telling.set(true);
                told.set_value(spot.clone());
                spawn_local(async move {
                    insist(|| lead_study(room.id, spot.clone())).await.ok();
                    is_telling.try_set(false);
                });
            }
        });
        on_cleanup(move || {
            if told.try_get_value().flatten().is_some() {
                spawn_local(async move { _ = lead_study(room.id, None).await });
            }
        });
    }

    /// A follower may look around until the leader moves on. The leader's new move may come after its spot.
    fn keep_following(self) {
        let Leading { room, spot, .. } = self;
        Effect::new(move |reached: Option<Option<Spot>>| {
            let spot = spot.get().filter(|_| self.is_following())?;
            if reached.flatten().as_ref() == Some(&spot) || browser::has_focus("textarea") {
                return Some(spot);
            }
            if room.wanted.get_untracked() != spot.chapter
                && room.study.read().chapters.iter().any(|it| it.id == spot.chapter)
            {
                room.wanted.set(spot.chapter);
            }
            (room.chapter.read().id == spot.chapter).then_some(())?;
            let at = Tree::new(&room.cursor.steps.read()).find(&spot.path)?;
            room.cursor.at.set(at);
            Some(spot)
        });
    }
}
