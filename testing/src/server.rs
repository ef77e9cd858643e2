//! The `kempelen` program on a free loopback port.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use kempelen_club::backup::format::{BackupRecord, Reader};
use tempfile::TempDir;

use crate::client::Client;
use crate::database::{Database, execute, storage_in, url_of};

/// Only the tests of the `kempelen` package are told where the program is.
pub fn kempelen(words: &[&str], data: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO_BIN_EXE_kempelen").unwrap());
    command.args(words).arg("--data").arg(data).env_remove("KEMPELEN_DATABASE_URL").env("KEMPELEN_LOG", "error");
    command.envs(storage_in(data).postgres_url.map(|url| ("KEMPELEN_DATABASE_URL", url)));
    command
}

pub struct Server {
    pub address: String,
    pub data: TempDir,
    flags: Vec<String>,
    process: Child,
}

impl Server {
    pub fn start() -> Server {
        Server::with(&[])
    }

    pub fn with(flags: &[&str]) -> Server {
        Server::over(TempDir::new().unwrap(), flags)
    }

    /// One of several.
    pub fn on(database: &Database) -> Server {
        Server::with(&["--database-url", &database.url, "--simulator-speed", "50"])
    }

    pub fn over(data: TempDir, flags: &[&str]) -> Server {
        let flags: Vec<String> = flags.iter().map(ToString::to_string).collect();
        let (process, address) = launch(data.path(), &flags);
        Server { address, data, flags, process }
    }

    /// As by `kill -9`. It comes back on another port.
    pub fn crash_and_restart(&mut self) {
        self.kill();
        (self.process, self.address) = launch(self.data.path(), &self.flags);
    }

    pub fn visitor(&self) -> Client {
        Client::new(&self.address)
    }

    pub fn member(&self, name: &str) -> Client {
        self.visitor().sign_up(name)
    }

    /// Runs a statement behind the server's back, and returns how many rows it gave or changed.
    pub fn sql(&self, statement: &str) -> u64 {
        execute(&url_of(&storage_in(self.data.path()), "kempelen.db"), statement.to_owned())
    }

    /// Everything in the site's tables, as text.
    pub fn stored_text(&self) -> String {
        let backup = self.data.path().join("everything.backup");
        assert!(kempelen(&["backup"], self.data.path()).arg(&backup).output().unwrap().status.success());
        let mut reader = Reader::new(std::fs::File::open(backup).unwrap()).unwrap();
        let records =
            std::iter::repeat_with(|| reader.read().unwrap()).take_while(|record| *record != BackupRecord::End);
        format!("{:?}", records.collect::<Vec<_>>())
    }

    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("sh").arg("-c").arg(format!("kill -{name} {}", self.process.id())).status().unwrap().success()
        );
    }

    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

fn launch(data: &Path, flags: &[String]) -> (Child, String) {
    let mut process =
        kempelen(&["serve", "--listen", "127.0.0.1:0"], data).args(flags).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
    let address = lines.find_map(|line| Some(line.split_once("running at http://")?.1.to_owned()));
    (process, address.expect("the server prints its address"))
}
