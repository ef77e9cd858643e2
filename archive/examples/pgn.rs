//! Reads a PGN file and prints it in export format, or with `--bench` measures reading and writing it.

use std::{
    env,
    error::Error,
    fs::{self, File},
    hint::black_box,
    io::{self, BufWriter, Write},
    process::ExitCode,
    time::{Duration, Instant},
};

use kempelen_archive::{Chunks, Encoding, ReadError, Reader};

const USAGE: &str = "usage: pgn [--bench | --encoding NAME] FILE";

/// The best of a few runs is the one least disturbed by other work.
const RUNS: usize = 3;

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--bench", path] => bench(path),
        ["--encoding", name, path] => match Encoding::for_label(name.as_bytes()) {
            Some(encoding) => print(path, Some(encoding)),
            None => Err(format!("{name} is not a known encoding").into()),
        },
        [path] => print(path, None),
        _ => Err(USAGE.into()),
    };
    outcome.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn print(path: &str, encoding: Option<&'static Encoding>) -> Result<(), Box<dyn Error>> {
    let mut output = BufWriter::new(io::stdout().lock());
    let (mut read, mut rejected) = (0, 0);
    for game in Reader::with_encoding(File::open(path)?, encoding) {
        match game {
            Ok(game) => {
                read += 1;
                output.write_all(game.to_pgn().as_bytes())?;
            }
            Err(ReadError::Rejected(rejection)) => {
                rejected += 1;
                eprintln!("{path}: {rejection}");
            }
            Err(error) => return Err(error.into()),
        }
    }
    output.flush()?;
    if read == 0 || rejected > 0 { Err(format!("{read} games read, {rejected} rejected").into()) } else { Ok(()) }
}

fn bench(path: &str) -> Result<(), Box<dyn Error>> {
    let games = || File::open(path).map(|file| Reader::new(file).filter_map(Result::ok));
    let count = games()?.count();
    println!("{count} games, {} bytes", fs::metadata(path)?.len());
    let measure = |name: &str, work: &dyn Fn() -> io::Result<usize>| {
        let mut best = Duration::MAX;
        for _ in 0..RUNS {
            let stopwatch = Stopwatch::start();
            black_box(work()?);
            best = best.min(stopwatch.elapsed());
        }
        println!("{name:15} {:7.3} s {:10.0} games/s", best.as_secs_f64(), count as f64 / best.as_secs_f64());
        io::Result::Ok(())
    };
    measure("split", &|| Ok(Chunks::new(File::open(path)?, None).map(black_box).count()))?;
    measure("read", &|| Ok(games()?.map(black_box).count()))?;
    measure("read and write", &|| Ok(games()?.map(|game| game.to_pgn().len()).sum()))?;
    Ok(())
}

/// Measures this thread's CPU time on Linux, and wall time elsewhere.
struct Stopwatch {
    wall: Instant,
    cpu: Option<Duration>,
}

impl Stopwatch {
    fn start() -> Stopwatch {
        Stopwatch { wall: Instant::now(), cpu: cpu_time() }
    }

    fn elapsed(&self) -> Duration {
        self.cpu.zip(cpu_time()).map_or_else(|| self.wall.elapsed(), |(start, now)| now - start)
    }
}

fn cpu_time() -> Option<Duration> {
    let statistics = fs::read_to_string("/proc/thread-self/schedstat").ok()?;
    Some(Duration::from_nanos(statistics.split(' ').next()?.parse().ok()?))
}
