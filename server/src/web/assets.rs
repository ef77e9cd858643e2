//! The wasm, styles and piece art that the build script packed into the program, each also compressed in two ways.

use std::future::{Ready, ready};
use std::io::{self, Cursor, SeekFrom};
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::SystemTime;

use axum::extract::Request;
use axum::http::HeaderValue;
use axum::http::header::CACHE_CONTROL;
use axum::response::IntoResponse;
use leptos::WasmSplitManifest;
use leptos::prelude::ArcStoredValue;
use tokio::io::{AsyncRead, AsyncSeek, ReadBuf};
use tower::ServiceExt;
use tower_http::services::ServeDir;
use tower_http::services::fs::{Backend, File, Metadata};

// Defines `FILES`, and `FOLDER`, whose name changes with their content so that browsers can keep them for good.
include!(concat!(env!("OUT_DIR"), "/assets.rs"));

// Defines `SECTIONS`, with the wasm files that each needs, and their `LOADER`.
include!(concat!(env!("OUT_DIR"), "/sections.rs"));

/// From this Leptos has a page fetch its section's files at once, beside the main module.
pub fn sections() -> WasmSplitManifest {
    let files =
        SECTIONS.iter().map(|(name, files)| (name.to_string(), files.iter().map(ToString::to_string).collect()));
    WasmSplitManifest(ArcStoredValue::new((format!("/{FOLDER}"), files.collect(), LOADER.to_owned())))
}

pub fn file(name: &str) -> Option<&'static [u8]> {
    FILES.iter().find(|(known, _)| *known == name).map(|&(_, bytes)| bytes)
}

pub async fn serve(request: Request) -> impl IntoResponse {
    let Ok(mut response) =
        ServeDir::with_backend("/", Packed).precompressed_br().precompressed_gzip().oneshot(request).await;
    if response.status().is_success() {
        response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("public, max-age=31536000, immutable"));
    }
    response
}

/// The packed files, as a file system for [`ServeDir`].
#[derive(Clone)]
struct Packed;

#[derive(Clone)]
struct PackedFile(Cursor<&'static [u8]>);

impl Backend for Packed {
    type File = PackedFile;
    type Metadata = PackedFile;
    type OpenFuture = Ready<io::Result<PackedFile>>;
    type MetadataFuture = Ready<io::Result<PackedFile>>;

    fn open(&self, path: PathBuf) -> Self::OpenFuture {
        let name = path.strip_prefix(Path::new("/").join(FOLDER)).ok();
        let file = FILES.iter().find(|(known, _)| name == Some(Path::new(known)));
        ready(file.map(|&(_, bytes)| PackedFile(Cursor::new(bytes))).ok_or(io::ErrorKind::NotFound.into()))
    }

    fn metadata(&self, path: PathBuf) -> Self::MetadataFuture {
        self.open(path)
    }
}

impl Metadata for PackedFile {
    fn is_dir(&self) -> bool {
        false
    }

    fn modified(&self) -> io::Result<SystemTime> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn len(&self) -> u64 {
        self.0.get_ref().len() as u64
    }
}

impl File for PackedFile {
    type Metadata = PackedFile;
    type MetadataFuture<'a> = Ready<io::Result<PackedFile>>;

    fn metadata(&self) -> Self::MetadataFuture<'_> {
        ready(Ok(self.clone()))
    }
}

impl AsyncRead for PackedFile {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(context, buffer)
    }
}

impl AsyncSeek for PackedFile {
    fn start_seek(mut self: Pin<&mut Self>, position: SeekFrom) -> io::Result<()> {
        Pin::new(&mut self.0).start_seek(position)
    }

    fn poll_complete(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<u64>> {
        Pin::new(&mut self.0).poll_complete(context)
    }
}
