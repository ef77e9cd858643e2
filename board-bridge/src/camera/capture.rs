//! Frames from a real camera, through an ffmpeg child that is started again whenever it fails.

use std::{fs, io, path::Path, process::Stdio, sync::Arc, time::Duration};

use kempelen_game::bridge::CameraState;
use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader},
    process::Command,
    time::{Instant, sleep, timeout},
};

use super::{Frame, Frames, next_frame};
use crate::{CameraSettings, backoff};

/// ffmpeg studies a network camera for several seconds before it gives the first frame.
const START_LIMIT: Duration = Duration::from_secs(20);
/// A camera that gives no frame for this long has hung, though ffmpeg may wait for it for ever.
const FRAME_LIMIT: Duration = Duration::from_secs(5);
/// Time for a failing ffmpeg to finish saying why.
const LAST_WORDS_LIMIT: Duration = Duration::from_millis(300);
/// Several times ffmpeg's longest header or complaint.
const LINE_BYTES: u64 = 1024;
/// A webcam needs about a second to settle its exposure.
const SETTLING_TIME: Duration = Duration::from_secs(1);

/// Why a camera gives no frames. The text is for the person beside the board, and never holds a camera's password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CaptureError {
    #[error(
        "the camera needs ffmpeg, and {0} was not found; install it with `sudo apt install ffmpeg` \
         (or `brew install ffmpeg`), or set camera.ffmpeg"
    )]
    NoFfmpeg(String),
    #[error("the camera {0} is not there")]
    Unplugged(String),
    #[error("the camera gives no picture: {0}")]
    NoPicture(String),
}

impl CaptureError {
    /// What the public may know of it.
    pub fn state(&self) -> CameraState {
        match self {
            Self::NoFfmpeg(_) => CameraState::NoFfmpeg,
            Self::Unplugged(_) => CameraState::Unplugged,
            Self::NoPicture(_) => CameraState::NoPicture,
        }
    }
}

/// Keeps `frames` fresh, and reports each time that the picture comes or goes. Never returns.
pub async fn capture(
    source: &str,
    settings: &CameraSettings,
    frames: &Frames,
    mut report: impl FnMut(Result<(), &CaptureError>),
) {
    let (mut waits, mut reported) = (backoff::waits(), None);
    loop {
        let began = Instant::now();
        let error = film(source, settings, |frame| {
            if frames.send_replace(Some(Arc::new(frame))).is_none() {
                reported = None;
                report(Ok(()));
            }
        })
        .await;
        frames.send_replace(None);
        // ffmpeg's words vary from one try to the next, so only another kind of fault is news.
        if reported.replace(error.state()) != Some(error.state()) {
            report(Err(&error));
        }
        if began.elapsed() > START_LIMIT {
            waits = backoff::waits();
        }
        sleep(waits.next().unwrap_or_default()).await;
    }
}

pub async fn take_picture(source: &str, settings: &CameraSettings) -> Result<Arc<Frame>, CaptureError> {
    let frames = Frames::default();
    let mut reader = frames.subscribe();
    let settled = async {
        next_frame(&mut reader).await;
        sleep(SETTLING_TIME).await;
        next_frame(&mut reader).await
    };
    tokio::select! {
        error = film(source, settings, |frame| drop(frames.send_replace(Some(Arc::new(frame))))) => Err(error),
        frame = settled => Ok(frame),
    }
}

/// Gives each frame of a video file, as fast as they are taken.
pub async fn read_recording(file: &Path, settings: &CameraSettings, deliver: impl FnMut(Frame)) -> io::Result<()> {
    fs::metadata(file)?;
    run_ffmpeg(&file.to_string_lossy(), Kind::Recording, settings, deliver).await.map_err(|error| match error {
        CaptureError::NoPicture(cause) => io::Error::other(cause),
        other => io::Error::other(other),
    })
}

/// Films until that fails.
async fn film(source: &str, settings: &CameraSettings, deliver: impl FnMut(Frame)) -> CaptureError {
    let Ok(kind) = Kind::of(source) else { return CaptureError::Unplugged(source.into()) };
    let outcome = run_ffmpeg(source, kind, settings, deliver).await;
    outcome.err().unwrap_or_else(|| CaptureError::NoPicture("ffmpeg has ended".into()))
}

/// Succeeds if ffmpeg comes to the end of its input.
async fn run_ffmpeg(
    source: &str,
    kind: Kind,
    settings: &CameraSettings,
    deliver: impl FnMut(Frame),
) -> Result<(), CaptureError> {
    let mut command = Command::new(&settings.ffmpeg);
    command.args(arguments(source, kind, settings)).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let program = settings.ffmpeg.display();
    let mut child = match command.kill_on_drop(true).spawn() {
        Ok(child) => child,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            return Err(CaptureError::NoFfmpeg(program.to_string()));
        }
        Err(error) => return Err(CaptureError::NoPicture(format!("{program} cannot be run: {error}"))),
    };
    let (output, complaints) = child.stdout.take().zip(child.stderr.take()).expect("both were asked for as pipes");
    let last_words = tokio::spawn(last_line(complaints));
    let Err(ending) = read_frames(&mut BufReader::new(output), deliver).await;
    let is_complete = ending.kind() == io::ErrorKind::UnexpectedEof && matches!(kind, Kind::Recording);
    let exit = timeout(if is_complete { FRAME_LIMIT } else { LAST_WORDS_LIMIT }, child.wait()).await;
    _ = child.start_kill();
    if Kind::of(source).is_err() {
        return Err(CaptureError::Unplugged(source.into()));
    }
    if is_complete && matches!(exit, Ok(Ok(status)) if status.success()) {
        return Ok(());
    }
    let last_words = timeout(LAST_WORDS_LIMIT, last_words).await.ok().and_then(Result::ok).flatten();
    Err(CaptureError::NoPicture(match (last_words, ending.kind()) {
        (Some(words), _) => format!("ffmpeg says \"{}\"", without_password(&words, source)),
        (None, io::ErrorKind::TimedOut) => "it has stopped sending".into(),
        (None, io::ErrorKind::UnexpectedEof) => "ffmpeg has ended".into(),
        (None, _) => ending.to_string(),
    }))
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Webcam,
    Network,
    Pipe,
    /// Stands in for a camera, so it plays in real time and for ever.
    File,
    Recording,
}

impl Kind {
    fn of(source: &str) -> io::Result<Self> {
        if source.contains("://") {
            return Ok(Self::Network);
        }
        let file_type = fs::metadata(source)?.file_type();
        #[cfg(unix)]
        if std::os::unix::fs::FileTypeExt::is_char_device(&file_type) {
            return Ok(Self::Webcam);
        }
        Ok(if file_type.is_file() { Self::File } else { Self::Pipe })
    }
}

fn arguments(source: &str, kind: Kind, settings: &CameraSettings) -> Vec<String> {
    let CameraSettings { width, height, frames_per_second, .. } = settings;
    let (reading, input) = match kind {
        Kind::Webcam => (format!("-f v4l2 -framerate {frames_per_second} -video_size {width}x{height}"), source.into()),
        // Over UDP, a lost packet would smear the picture for every viewer.
        Kind::Network if source.starts_with("rtsp") => ("-rtsp_transport tcp -flags low_delay".into(), source.into()),
        Kind::Network => ("-flags low_delay".into(), source.into()),
        // The prefix keeps a colon in a file's name from being read as a protocol.
        Kind::Pipe => ("-flags low_delay".into(), format!("file:{source}")),
        Kind::File => ("-re -stream_loop -1".into(), format!("file:{source}")),
        Kind::Recording => ("-stream_loop 0".into(), format!("file:{source}")),
    };
    let writing = format!(
        "-an -vf scale=w='min({width},iw)':h='min({height},ih)':force_original_aspect_ratio=decrease:\
         force_divisible_by=2:out_range=tv:out_color_matrix=bt601,format=yuv420p \
         -r {frames_per_second} -flush_packets 1 -f yuv4mpegpipe -"
    );
    let words = |text: &str| text.split(' ').map(String::from).collect();
    [
        words("-nostdin -v error"),
        words(&reading),
        settings.input_options.clone(),
        vec!["-i".into(), input],
        words(&writing),
    ]
    .concat()
}

/// Reads a YUV4MPEG2 stream: a line with the size, and then a line and the pixels for each frame.
async fn read_frames(
    input: &mut (impl AsyncBufRead + Unpin),
    mut deliver: impl FnMut(Frame),
) -> io::Result<std::convert::Infallible> {
    let header = timeout(START_LIMIT, read_line(input)).await??;
    let side = |letter| {
        let pixels = header.split(' ').find_map(|word| word.strip_prefix(letter)?.parse::<u16>().ok());
        pixels.filter(|pixels| *pixels > 0 && pixels % 2 == 0).ok_or_else(|| io::Error::other("its size is unknown"))
    };
    let (width, height) = (side('W')?, side('H')?);
    loop {
        let mut frame = Frame::blank(width, height);
        timeout(FRAME_LIMIT, read_line(input)).await??;
        timeout(FRAME_LIMIT, input.read_exact(&mut frame.bytes)).await??;
        deliver(frame);
    }
}

async fn read_line(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<String> {
    let mut line = Vec::new();
    match input.take(LINE_BYTES).read_until(b'\n', &mut line).await? {
        0 => Err(io::ErrorKind::UnexpectedEof.into()),
        _ => Ok(String::from_utf8_lossy(&line).trim().to_owned()),
    }
}

async fn last_line(input: impl AsyncRead + Unpin) -> Option<String> {
    let (mut input, mut last) = (BufReader::new(input), None);
    while let Ok(line) = read_line(&mut input).await {
        last = Some(line).filter(|line| !line.is_empty()).or(last);
    }
    last
}

/// ffmpeg quotes a camera's whole URL, and a service's log is read by more people than its settings file.
fn without_password(words: &str, source: &str) -> String {
    if source.contains("://") { words.replace(source, "camera.source") } else { words.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_source_is_read_in_its_own_way() {
        let settings = CameraSettings { input_options: vec!["-x".into(), "a b".into()], ..CameraSettings::default() };
        for (source, expected) in [
            #[cfg(unix)]
            ("/dev/null", "-f|v4l2|-framerate|25|-video_size|800x600|-x|a b|-i|/dev/null|"),
            ("rtsp://camera/main stream", "-rtsp_transport|tcp|-flags|low_delay|-x|a b|-i|rtsp://camera/main stream|"),
            ("Cargo.toml", "-re|-stream_loop|-1|-x|a b|-i|file:Cargo.toml|"),
        ] {
            let line = arguments(source, Kind::of(source).unwrap(), &settings).join("|");
            assert!(line.contains(expected), "{line}");
        }
    }

    #[tokio::test]
    async fn a_frame_cut_short_is_not_delivered() {
        let (mut input, mut frames) = (&b"YUV4MPEG2 W2 H2 F25:1\nFRAME\n\n\n\n\nuvFRAME\nyyy"[..], Vec::new());
        let Err(ending) = read_frames(&mut input, |frame| frames.push(frame)).await;
        assert_eq!((ending.kind(), frames.len()), (io::ErrorKind::UnexpectedEof, 1));
        assert_eq!(frames[0].planes(), (&b"\n\n\n\n"[..], &b"u"[..], &b"v"[..]));
    }
}
