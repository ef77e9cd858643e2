//! The Web Worker that runs the engine. Nothing is fetched until it is first needed.

use kempelen_analysis::{Build, Effort, Task, WorkerReport};
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{MessageEvent, Worker, WorkerOptions, WorkerType};

const NOT_LOADED: &str = "The engine could not be loaded. Reload the page to try again.";

/// Its worker ends with the component that made it.
#[derive(Clone, Copy)]
pub struct Engine(StoredValue<Option<SendWrapper<Running>>>);

struct Running {
    worker: Worker,
    /// Known once the engine has loaded.
    build: Option<Build>,
    task: Option<Task>,
    _on_message: Closure<dyn Fn(MessageEvent)>,
    _on_error: Closure<dyn Fn()>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

impl Engine {
    pub fn new() -> Engine {
        Engine(StoredValue::new(None))
    }

    /// The engine's build, if it can take a task now. If it is not running it is started, and reports to `hear`.
    pub fn when_free(self, hear: impl Fn(WorkerReport) + Copy + 'static) -> Option<Build> {
        if self.0.with_value(Option::is_none) {
            match self.start(hear) {
                Some(running) => self.0.set_value(Some(SendWrapper::new(running))),
                None => hear(WorkerReport::Failed(NOT_LOADED.to_owned())),
            }
        }
        self.0.with_value(|running| running.as_ref().filter(|running| running.task.is_none())?.build.clone())
    }

    pub fn search(self, task: Task) {
        let message = serde_json::to_string(&task).expect("a task is plain data");
        self.change(|running| running.task = running.worker.post_message(&message.into()).ok().map(|()| task));
    }

    pub fn task(self) -> Option<Task> {
        self.0.with_value(|running| running.as_ref()?.task.clone())
    }

    /// Only ending the worker interrupts a search, and a short one is over before a new worker would be ready.
    pub fn abandon_long_search(self) {
        let is_short = |effort: Effort| Effort::stages(effort.lines).take(1).any(|first| first.covers(effort));
        if self.task().is_some_and(|task| !is_short(task.effort)) {
            self.stop();
        }
    }

    pub fn stop(self) {
        self.0.set_value(None);
    }

    fn change(self, change: impl FnOnce(&mut Running)) {
        self.0.update_value(|running| {
            if let Some(running) = running.as_deref_mut() {
                change(running);
            }
        });
    }

    fn start(self, hear: impl Fn(WorkerReport) + Copy + 'static) -> Option<Running> {
        // The name of the assets' folder changes with their content.
        let stylesheet = document().query_selector("link[href$='/site.css']").ok()??.get_attribute("href")?;
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = Worker::new_with_options(&stylesheet.replace("site.css", "worker.js"), &options).ok()?;
        let receive = move |report: Option<WorkerReport>| {
            let report = report.unwrap_or_else(|| WorkerReport::Failed(NOT_LOADED.to_owned()));
            match &report {
                WorkerReport::Ready(build) => self.change(|running| running.build = Some(build.clone())),
                WorkerReport::Progress { .. } => {}
                WorkerReport::Done(_) => self.change(|running| running.task = None),
                WorkerReport::Failed(_) => self.stop(),
            }
            hear(report);
        };
        let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            receive(event.data().as_string().and_then(|text| serde_json::from_str(&text).ok()));
        });
        let on_error = Closure::<dyn Fn()>::new(move || receive(None));
        worker.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
        worker.set_onerror(Some(on_error.as_ref().unchecked_ref()));
        Some(Running { worker, build: None, task: None, _on_message: on_message, _on_error: on_error })
    }
}
