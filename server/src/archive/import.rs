//! The `import` command.

use std::fs::File;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use kempelen_archive::Encoding;
use kempelen_archive::import::Input;
use kempelen_archive::view::ImportCounts;
use kempelen_club::archive::{Destination, Progress, Reading};
use kempelen_club::{Club, Principal};

#[derive(clap::Args)]
pub struct Options {
    /// PGN or PDN, plain or packed as zst, gz, bz2 or zip, or any file of a Scid or ChessBase database; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The collection to add to, which is made if it is new [default: Imported games]
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
    /// Make the new collection visible to admins only
    #[arg(long, requires = "collection")]
    private: bool,
    /// The text's encoding, such as windows-1250, if it is detected wrongly
    #[arg(long, value_name = "NAME", value_parser = super::encoding_named)]
    encoding: Option<&'static Encoding>,
    /// Also import the games that were deleted from the collection
    #[arg(long)]
    restore_deleted: bool,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(club: &Club, options: Options) -> Result<()> {
    // A mistyped name is found before anything is imported.
    let inputs = inputs(&options.files)?;
    let destination = Destination { collection: options.collection, private: options.private };
    let mut import = club.archive().begin_import(&Principal::CommandLine, &destination).await?;
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {msg}  {eta} left")?;
    let bar = ProgressBar::new(inputs.iter().map(Input::bytes).sum()).with_style(style);

    let report = |Progress { bytes_read, counts, notes, .. }: Progress<'_>| {
        let lines: String = notes.iter().map(|(origin, note)| format!("{origin}: {note}\n")).collect();
        bar.suspend(|| io::stderr().write_all(lines.as_bytes()).ok());
        bar.set_position(bytes_read);
        bar.set_message(format!("{} games", HumanCount(counts.imported)));
        ControlFlow::Continue(())
    };
    let reading = Reading { encoding: options.encoding, restores_deleted: options.restore_deleted };
    if let Err(error) = import.add(inputs, reading, report).await {
        bar.abandon();
        let games = import.counts().imported;
        return Err(error).context(format!("the import stopped after {games} games; running it again completes it"));
    }
    let counts = import.counts();
    bar.set_message("indexing");
    let indexed = import.finish().await;
    bar.finish_and_clear();

    if options.json {
        println!("{}", serde_json::to_string(&counts)?);
    } else {
        let ImportCounts { imported, duplicates, rejected, .. } = counts;
        println!("Imported: {imported}. Duplicates: {duplicates}. Rejected: {rejected}.");
        counts.further().for_each(|(label, count)| println!("{label}: {count}."));
    }
    if let lookalikes @ 1.. = indexed.context("the games are stored, but are not indexed yet")? {
        eprintln!("Games that look like copies of others: {lookalikes}. See them with: kempelen duplicates");
    }
    ensure!(counts.unreadable_files == 0, "not every file could be read to its end");
    Ok(())
}

fn inputs(paths: &[PathBuf]) -> Result<Vec<Input>> {
    let (piped, files): (Vec<PathBuf>, Vec<PathBuf>) = paths.iter().cloned().partition(|path| path.as_os_str() == "-");
    for path in &files {
        if path.metadata().with_context(|| format!("cannot read {}", path.display()))?.is_dir() {
            bail!("{0} is a folder; name its files, as in {0}/*.pgn", path.display());
        }
    }
    let mut inputs = Input::at_paths(&files);
    if !piped.is_empty() {
        inputs.push(Input::new("-", standard_input()?));
    }
    Ok(inputs)
}

fn standard_input() -> io::Result<File> {
    #[cfg(unix)]
    return std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned().map(File::from);
    #[cfg(windows)]
    return std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned().map(File::from);
}
