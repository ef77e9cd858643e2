//! Compiles the browser's half of the site, and packs it with the styles into a table that the program embeds.

use std::fmt::Write as _;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use anyhow::{Context, Result, anyhow, ensure};
use brotli::enc::BrotliEncoderParams;
use flate2::Compression;
use flate2::write::GzEncoder;
use wasm_bindgen_cli_support::Bindgen;

/// The script that loads the sections.
const LOADER: &str = "sections.js";
const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// Apart from the pages, so that only those who analyse fetch it, and the pages need no SIMD.
const ENGINE: Bundle = Bundle {
    name: "engine",
    package: "kempelen-analysis-worker",
    profile: "worker",
    flags: "-Ctarget-feature=+simd128",
};

/// How much build time is spent on making the files small, by the Cargo profile.
#[derive(Clone, Copy, PartialEq)]
enum Effort {
    Dev,
    Release,
}

/// A wasm module with its JavaScript.
struct Bundle {
    name: &'static str,
    package: &'static str,
    profile: &'static str,
    flags: &'static str,
}

fn main() -> Result<()> {
    let workspace = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // Cargo calls every profile that inherits from `release` by that name.
    let effort = if env::var("PROFILE")? == "release" { Effort::Release } else { Effort::Dev };
    for input in [
        "analysis",
        "app",
        "archive/src",
        "checkers/src",
        "engine/src",
        "engine/networks",
        "game/src",
        "style",
        "Cargo.lock",
    ] {
        println!("cargo::rerun-if-changed=../{input}");
    }

    // The host's flags mean nothing to wasm, but hydration fails unless both halves agree on this one.
    let flags = if env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some() { "--cfg=erase_components" } else { "" };
    let profile = if effort == Effort::Dev { "dev" } else { "web" };
    let pages = Bundle { name: "app", package: "kempelen-web", profile, flags };
    let mut assets = thread::scope(|scope| {
        let engine = scope.spawn(|| ENGINE.build(&workspace, &out));
        let pages = pages.build_in_sections(&workspace, &out)?;
        anyhow::Ok([pages, engine.join().expect("a failed build is an error, not a panic")?].concat())
    })?;
    assets.extend(read_files(&workspace.join("analysis/worker"), "js")?);
    for (name, folder, extension) in [("site.css", "style", "css"), ("page.js", "app/scripts", "js")] {
        let parts = read_files(&workspace.join(folder), extension)?;
        assets.push((name.to_owned(), parts.into_iter().flat_map(|(_, part)| part).collect()));
    }
    let pieces = read_files(&workspace.join("style/pieces"), "svg")?;
    assets.extend(pieces.into_iter().map(|(name, art)| (format!("pieces/{name}"), art)));
    write_table(&assets, &out, effort)
}

impl Bundle {
    fn build(&self, workspace: &Path, out: &Path) -> Result<Vec<(String, Vec<u8>)>> {
        self.bind(&self.compile(workspace, out)?, out, false)
    }

    /// Also writes `sections.rs`, which lists the files that each section needs.
    fn build_in_sections(&self, workspace: &Path, out: &Path) -> Result<Vec<(String, Vec<u8>)>> {
        let (whole, main) = (fs::read(self.compile(workspace, out)?)?, out.join("main.wasm"));
        let (main_script, loader) = (format!("./{}.js", self.name), format!("./{LOADER}"));
        let mut options = wasm_split_cli_support::Options::new(&whole);
        (options.output_dir, options.main_out_path) = (out, &main);
        (options.main_module, options.link_name) = (&main_script, &loader);
        let split = wasm_split_cli_support::transform(options).map_err(|error| anyhow!("{error:#}"))?;

        let mut sections = Vec::from_iter(split.prefetch_map);
        sections.sort();
        let rows: String = sections.iter().map(|(name, files)| format!("({name:?}, &{files:?}),")).collect();
        let table = format!("const LOADER: &str = {LOADER:?};\nconst SECTIONS: &[(&str, &[&str])] = &[{rows}];\n");
        fs::write(out.join("sections.rs"), table)?;
        let mut files = self.bind(&main, out, true)?;
        files.push((LOADER.to_owned(), fs::read(out.join(LOADER))?));
        for path in split.split_modules {
            // Writing it again drops the functions' names, and the padding that the linker left in every reference.
            let mut module = walrus::ModuleConfig::new().generate_name_section(false).parse_file(&path)?;
            let name = path.file_name().context("a file has a name")?;
            files.push((name.to_string_lossy().into_owned(), module.emit_wasm()));
        }
        Ok(files)
    }

    fn bind(&self, module: &Path, out: &Path, has_sections: bool) -> Result<Vec<(String, Vec<u8>)>> {
        Bindgen::new()
            .input_path(module)
            .keep_lld_exports(has_sections)
            .web(true)?
            .omit_default_module_path(false)
            .typescript(false)
            .remove_name_section(true)
            .out_name(self.name)
            .generate(out)?;
        let read = |name: String| Ok((name.clone(), fs::read(out.join(name))?));
        [format!("{}.js", self.name), format!("{}_bg.wasm", self.name)].into_iter().map(read).collect()
    }

    fn compile(&self, workspace: &Path, out: &Path) -> Result<PathBuf> {
        let target_dir = front_folder(workspace, out)?;
        let status = Command::new(env::var("CARGO")?)
            .args(["build", "--locked", "--package", self.package, "--target", WASM_TARGET, "--profile", self.profile])
            .arg("--target-dir")
            .arg(&target_dir)
            .current_dir(workspace)
            .env("CARGO_ENCODED_RUSTFLAGS", self.flags)
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            .env_remove("CARGO_BUILD_BUILD_DIR")
            .status()?;
        ensure!(
            status.success(),
            "{} did not compile; if the target is missing, run `rustup target add {WASM_TARGET}`",
            self.package
        );
        let folder = if self.profile == "dev" { "debug" } else { self.profile };
        Ok(target_dir.join(WASM_TARGET).join(folder).join(self.package.replace('-', "_") + ".wasm"))
    }
}

/// The outer build holds the lock on its own target folder. One inside it is shared by build, test and clippy.
fn front_folder(workspace: &Path, out: &Path) -> Result<PathBuf> {
    let outer = out.ancestors().nth(4).context("OUT_DIR is not inside a target folder")?;
    let workspace = workspace.canonicalize()?;
    if outer.starts_with(&workspace) {
        return Ok(outer.join("front"));
    }
    // A folder elsewhere may have served another checkout, whose wasm Cargo would take for this one's.
    let mut hasher = DefaultHasher::new();
    workspace.hash(&mut hasher);
    Ok(outer.join(format!("front-{:016x}", hasher.finish())))
}

/// In order of name.
fn read_files(folder: &Path, extension: &str) -> Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|found| found == extension) {
            files.push((entry.file_name().to_string_lossy().into_owned(), fs::read(entry.path())?));
        }
    }
    files.sort();
    Ok(files)
}

fn write_table(assets: &[(String, Vec<u8>)], out: &Path, effort: Effort) -> Result<()> {
    let (gzip_effort, quality) = match effort {
        Effort::Dev => (Compression::fast(), 0),
        Effort::Release => (Compression::best(), 11),
    };
    let mut hasher = DefaultHasher::new();
    assets.hash(&mut hasher);
    let mut table = format!("pub const FOLDER: &str = \"assets/{:016x}\";\n", hasher.finish());
    table += "static FILES: &[(&str, &[u8])] = &[\n";
    for (index, (name, bytes)) in assets.iter().enumerate() {
        let mut encoder = GzEncoder::new(Vec::new(), gzip_effort);
        encoder.write_all(bytes)?;
        fs::write(out.join(format!("{index}.plain")), bytes)?;
        fs::write(out.join(format!("{index}.gz")), encoder.finish()?)?;
        let mut packed = Vec::new();
        brotli::BrotliCompress(&mut &bytes[..], &mut packed, &BrotliEncoderParams { quality, ..Default::default() })?;
        fs::write(out.join(format!("{index}.br")), packed)?;
        for (suffix, kind) in [("", "plain"), (".gz", "gz"), (".br", "br")] {
            writeln!(table, "(\"{name}{suffix}\", include_bytes!(\"{index}.{kind}\")),")?;
        }
    }
    Ok(fs::write(out.join("assets.rs"), table + "];\n")?)
}
