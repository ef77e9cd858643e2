//! What each release stored still opens. An archive in `tests/releases` never changes once it is there.
//!
//! Each holds a data folder, a backup of it, and `expected.tsv`: paths, with text that an admin finds at each.

use std::fs;
use std::path::Path;
use std::process::Command;

use kempelen_testing::{Database, PASSWORD, Server, kempelen};

fn each_release(check: impl Fn(&Path)) {
    let archives = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases")).unwrap();
    let checked = archives.map(|archive| {
        let release = tempfile::tempdir().unwrap();
        assert!(
            Command::new("tar")
                .arg("-xzf")
                .arg(archive.unwrap().path())
                .current_dir(&release)
                .status()
                .unwrap()
                .success()
        );
        check(release.path());
    });
    assert!(checked.count() > 0);
}

fn find_everything(server: &Server, release: &Path) {
    let login = server.visitor().post("/form/log-in", &format!("name=Wolfgang&password={PASSWORD}"));
    let admin = server.visitor().with("cookie", login.header("set-cookie").split(';').next().unwrap());
    let admin =
        admin.with("authorization", &format!("Bearer {}", fs::read_to_string(release.join("token")).unwrap().trim()));
    for line in fs::read_to_string(release.join("expected.tsv")).unwrap().lines() {
        let (path, text) = line.split_once('\t').unwrap();
        let found = admin.get(path).body.replace('\n', " ");
        assert!(found.contains(text), "{path} lacks {text}: {found}");
    }
}

fn restored(release: &Path, flags: &[&str]) -> Server {
    let data = tempfile::tempdir().unwrap();
    let restore = kempelen(&["restore"], data.path()).arg(release.join("backup")).args(flags).output().unwrap();
    assert!(restore.status.success(), "{}", String::from_utf8_lossy(&restore.stderr));
    Server::over(data, flags)
}

#[test]
fn its_data_folder_and_its_backup_open() {
    each_release(|release| {
        let data = tempfile::tempdir().unwrap();
        fs::rename(release.join("data"), &data).unwrap();
        find_everything(&Server::over(data, &[]), release);
        find_everything(&restored(release, &[]), release);
    });
}

#[test]
#[ignore = "needs KEMPELEN_TEST_POSTGRES"]
fn its_backup_opens_on_postgres() {
    each_release(|release| {
        let database = Database::create();
        find_everything(&restored(release, &["--database-url", &database.url]), release);
    });
}

fn list_users(data: &Path, flags: &[&str]) -> (bool, String) {
    let output = kempelen(&["user", "list"], data).args(flags).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn a_command_does_not_migrate_the_data_under_an_earlier_server() {
    each_release(|release| {
        let data = release.join("data");
        let servers_lock = fs::File::create(data.join("server.lock")).unwrap();
        servers_lock.lock().unwrap();
        let (succeeded, message) = list_users(&data, &[]);
        assert!(!succeeded && message.contains("earlier version; stop that"), "{message}");
        assert!(!data.join("kempelen.db.version-5").exists());
        servers_lock.unlock().unwrap();
        assert!(list_users(&data, &[]).1.contains("Wolfgang"));
        assert!(data.join("kempelen.db.version-5").exists());
    });
}

#[test]
#[ignore = "needs KEMPELEN_TEST_POSTGRES"]
fn a_command_does_not_migrate_postgres_under_an_earlier_server() {
    let (database, elsewhere) = (Database::create(), tempfile::tempdir().unwrap());
    let flags = ["--database-url", &database.url];
    assert!(list_users(elsewhere.path(), &flags).1.contains("there is no site in the PostgreSQL database"));
    let _server = Server::with(&flags);
    database.sql("DELETE FROM migrations WHERE version >= 8");
    let (succeeded, message) = list_users(elsewhere.path(), &flags);
    assert!(!succeeded && message.contains("earlier version; stop that"), "{message}");
    assert_eq!(database.sql("SELECT 1 FROM migrations WHERE version = 8"), 0);
}
