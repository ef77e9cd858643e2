//! The `import` command.

use std::fs::File;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use kempelen_archive::Encoding;
use kempelen_archive::view::ImportCounts;
use kempelen_club::archive::{Destination, Import, ImportError, Progress};
use kempelen_club::{Club, Principal};

#[derive(clap::Args)]
pub struct Options {
    /// PGN, plain or packed as zst, gz, bz2 or zip; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The collection to add to, which is made if it is new [default: Imported games]
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
    /// Make the new collection visible to admins only
    #[arg(long, requires = "collection")]
    private: bool,
    /// The text's encoding, such as windows-1250, if it is not detected
    #[arg(long, value_name = "NAME", value_parser = super::encoding_named)]
    encoding: Option<&'static Encoding>,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(club: &Club, options: Options) -> Result<()> {
    // A mistyped name is found before anything is imported.
    let sizes = options.files.iter().map(|path| size_of_file(path)).collect::<Result<Vec<_>>>()?;
    let destination = Destination { collection: options.collection, private: options.private };
    let mut import = club.archive().begin_import(&Principal::CommandLine, &destination).await?;
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {msg}  {eta} left")?;
    let bar = ProgressBar::new(sizes.iter().sum()).with_style(style);

    let (mut unreadable, mut done) = (0, 0);
    for (path, size) in options.files.iter().zip(sizes) {
        match add_file(&mut import, path, options.encoding, &bar).await {
            Ok(()) => {}
            Err(ImportError::File(error)) => {
                bar.suspend(|| eprintln!("{}: {error}", path.display()));
                unreadable += 1;
            }
            Err(ImportError::Club(error)) => {
                bar.abandon();
                let games = import.counts().imported;
                return Err(error)
                    .context(format!("the import stopped after {games} games; running it again completes it"));
            }
        }
        done += size;
        bar.set_position(done);
    }
    let counts = import.counts();
    bar.set_message("indexing");
    let indexed = import.finish().await;
    bar.finish_and_clear();

    if options.json {
        println!("{}", serde_json::to_string(&counts)?);
    } else {
        let ImportCounts { imported, duplicates, rejected } = counts;
        println!("Imported: {imported}. Duplicates: {duplicates}. Rejected: {rejected}.");
    }
    indexed.context("the games are stored, but are not indexed yet")?;
    ensure!(unreadable == 0, "{unreadable} of {} files could not be read to the end", options.files.len());
    Ok(())
}

async fn add_file(
    import: &mut Import,
    path: &Path,
    encoding: Option<&'static Encoding>,
    bar: &ProgressBar,
) -> Result<(), ImportError> {
    let (start, before) = (bar.position(), import.counts());
    let report = |Progress { bytes_read, counts, rejections }: Progress<'_>| {
        let lines = rejections.iter().map(|(entry, rejection)| match entry {
            Some(entry) => format!("{} ({entry}): {rejection}\n", path.display()),
            None => format!("{}: {rejection}\n", path.display()),
        });
        bar.suspend(|| io::stderr().write_all(lines.collect::<String>().as_bytes()).ok());
        bar.set_position(start + bytes_read);
        bar.set_message(format!("{} games", HumanCount(counts.imported)));
        ControlFlow::Continue(())
    };
    let _never_stopped = import.add_file(open(path).map_err(ImportError::File)?, encoding, report).await?;
    if import.counts() == before {
        bar.suspend(|| eprintln!("{}: no game was found", path.display()));
    }
    Ok(())
}

fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn size_of_file(path: &Path) -> Result<u64> {
    if is_standard_input(path) {
        return Ok(0);
    }
    let metadata = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
    if metadata.is_dir() {
        bail!("{0} is a folder; name its files, as in {0}/*.pgn", path.display());
    }
    Ok(metadata.len())
}

fn open(path: &Path) -> io::Result<File> {
    if !is_standard_input(path) {
        return File::open(path);
    }
    #[cfg(unix)]
    return std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned().map(File::from);
    #[cfg(windows)]
    return std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned().map(File::from);
}
