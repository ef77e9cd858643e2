//! How heavy work gives way to live play.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// Short work that a person is looking at, such as drawing a page.
    Interactive,
    /// Someone is waiting for the result, but every game's moves come first.
    Awaited,
    Background,
}

impl Priority {
    /// Runs `work` on a thread of its own.
    pub fn spawn(self, name: &str, work: impl FnOnce() + Send + 'static) {
        let spawned = std::thread::Builder::new().name(name.to_owned()).spawn(move || {
            self.lower_this_thread();
            work();
        });
        spawned.expect("the system has room for another thread");
    }

    /// It counts from the process's own priority, since the thread may have been started by one that is lowered.
    #[cfg(target_os = "linux")]
    fn lower_this_thread(self) {
        use rustix::process::{getpid, getpriority_process, setpriority_process};

        let niceness = match self {
            Priority::Interactive => 10,
            Priority::Awaited => 14,
            Priority::Background => 19,
        };
        let usual = getpriority_process(Some(getpid())).unwrap_or(0);
        setpriority_process(Some(rustix::thread::gettid()), usual + niceness).ok();
    }

    /// Only Linux keeps a priority for each thread.
    #[cfg(not(target_os = "linux"))]
    fn lower_this_thread(self) {}
}
