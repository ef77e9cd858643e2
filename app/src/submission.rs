//! The one way in which a control sends a request: once, and with its outcome beside it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, SubmitEvent};

use crate::problem::{Problem, problem_of};

pub const RETRY_PAUSE: std::time::Duration = std::time::Duration::from_secs(2);

/// The requests of one form, or of one group of buttons.
pub struct Submission<T: 'static> {
    is_under_way: StoredValue<bool>,
    outcome: RwSignal<Option<Result<T, Problem>>>,
}

impl<T> Clone for Submission<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Submission<T> {}

impl<T: Clone + Send + Sync> Submission<T> {
    pub fn new() -> Submission<T> {
        Submission { is_under_way: StoredValue::new(false), outcome: RwSignal::new(None) }
    }

    /// Disables the control whose event is being handled until `request` is over, and meanwhile sends no other.
    ///
    /// It uses `aria-disabled`, which unlike `disabled` leaves the focus where it is.
    pub fn send(self, request: impl Future<Output = Result<T, Problem>> + 'static) {
        if self.is_under_way.try_update_value(|is_under_way| std::mem::replace(is_under_way, true)) != Some(false) {
            return;
        }
        let control = pressed_control();
        control.iter().for_each(|control| _ = control.set_attribute("aria-disabled", "true"));
        self.outcome.set(None);
        spawn_local(async move {
            let outcome = request.await;
            control.iter().for_each(|control| _ = control.remove_attribute("aria-disabled"));
            self.is_under_way.try_set_value(false);
            self.outcome.try_set(Some(outcome));
        });
    }

    /// Shows a fault that the page itself has found.
    pub fn refuse(self, error: impl Into<String>) {
        self.outcome.set(Some(Err(Problem::new(error.into()))));
    }

    /// What the last request gave, if it went through.
    pub fn success(self) -> Option<T> {
        self.outcome.get()?.ok()
    }

    pub fn on_success(self, react: impl Fn(T) + 'static) {
        Effect::new(move || self.success().into_iter().for_each(|given| untrack(|| react(given))));
    }

    pub fn problem(self) -> AnyView {
        problem_of(self.outcome.into())
    }
}

/// Repeats a request that nobody waits for, and that is harmless to repeat, until the server has answered it.
pub async fn insist<T, Answer: Future<Output = Result<T, Problem>>>(
    request: impl Fn() -> Answer,
) -> Result<T, Problem> {
    loop {
        match request().await {
            Err(problem) if problem.is_passing() => crate::browser::sleep(RETRY_PAUSE).await,
            answer => return answer,
        }
    }
}

fn pressed_control() -> Option<Element> {
    match window().event().dyn_into::<SubmitEvent>() {
        Ok(submit) => submit.submitter().map(Into::into),
        Err(event) => event.dyn_into::<Event>().ok()?.target()?.dyn_into::<Element>().ok()?.closest("button").ok()?,
    }
}

/// The whole number in a number field, however the browser let it be written, or nothing if the field is empty.
pub fn whole_number<N: TryFrom<i64>>(label: &str, typed: &str) -> Result<Option<N>, Problem> {
    let number = typed.trim().parse::<f64>().ok().filter(|number| number.fract() == 0.0);
    match number.and_then(|number| N::try_from(number as i64).ok()) {
        None if !typed.trim().is_empty() => Err(Problem::new(format!("{label} must be a whole number, not {typed}."))),
        number => Ok(number),
    }
}
