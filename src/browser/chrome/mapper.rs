//! Google's BiDi mapper, a pinned dependency: where it is looked for, and how it is fetched once.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use crate::error::{Code, Context, Result};
use crate::home::{cache_folder, write_atomically};
use crate::util::{one_line, sha256_hex};

pub const PACKAGE: &str = "chromium-bidi@17.0.2";
const SHA256: &str = "ac9ea125bc93872a5eeb005bf1e04ea7f3e3a90552d26e963c67594eb1ec0648";
const PATH_IN_PACKAGE: &str = "package/out/Default/gen/src/mapperTab.js";
const FETCH_TIMEOUT: Duration = Duration::from_secs(180);

pub struct Mapper {
    pub path: PathBuf,
    source: String,
}

/// The mapper if it is on this machine: at `TABVALET_MAPPER`, beside the binary, or in the cache.
pub fn find() -> Result<Option<Mapper>> {
    if let Some(named) = std::env::var_os("TABVALET_MAPPER").filter(|path| !path.is_empty()) {
        return read(named.into()).map(Some);
    }
    let beside = std::env::current_exe().and_then(std::fs::canonicalize).map(|exe| exe.with_file_name("mapperTab.js"));
    match beside {
        Ok(beside) if beside.exists() => read(beside).map(Some),
        // A damaged copy in the cache is simply fetched again.
        _ => Ok(cached_path().and_then(|path| read(path).ok())),
    }
}

pub fn npm() -> Result<PathBuf> {
    which::which("npm").map_err(|_| {
        Code::MapperMissing.because(format!("Chrome needs the BiDi mapper from {PACKAGE}, and npm is not on PATH"))
    })
}

/// The mapper's source, fetched first if need be.
pub async fn load(waiting: impl Fn(String)) -> Result<String> {
    if let Some(mapper) = find()? {
        return Ok(mapper.source);
    }
    let npm = npm()?;
    waiting(format!("Getting Chrome's BiDi mapper ({PACKAGE}) with npm; this happens once."));
    let source = verified(fetch(&npm).await?, "what npm fetched")?;
    if let Some(Err(error)) = cached_path().map(|path| write_atomically(&path, source.as_bytes())) {
        tracing::warn!(%error, "the mapper is not cached");
    }
    Ok(source)
}

fn cached_path() -> Option<PathBuf> {
    Some(cache_folder()?.join(PACKAGE.replace('@', "-")).join("mapperTab.js"))
}

fn read(path: PathBuf) -> Result<Mapper> {
    let bytes = std::fs::read(&path).or_code(Code::MapperMissing, format_args!("cannot read {}", path.display()))?;
    Ok(Mapper { source: verified(bytes, &path.to_string_lossy())?, path })
}

fn verified(bytes: Vec<u8>, origin: &str) -> Result<String> {
    if sha256_hex(&bytes) != SHA256 {
        return Err(
            Code::MapperCorrupt.because(format!("{origin} is not the mapper of {PACKAGE}: its SHA-256 differs"))
        );
    }
    String::from_utf8(bytes).or_code(Code::MapperCorrupt, origin)
}

/// `npm pack` only downloads: it installs nothing and runs none of the package's code.
async fn fetch(npm: &Path) -> Result<Vec<u8>> {
    let doing = format!("npm could not get {PACKAGE}");
    let folder = tempfile::tempdir().or_code(Code::MapperMissing, &doing)?;
    let mut command = tokio::process::Command::new(npm);
    command.args(["pack", PACKAGE, "--ignore-scripts", "--loglevel=error"]).current_dir(&folder);
    let output = tokio::time::timeout(FETCH_TIMEOUT, command.stdin(Stdio::null()).kill_on_drop(true).output()).await;
    let output = output.or_code(Code::MapperMissing, &doing)?.or_code(Code::MapperMissing, &doing)?;
    if !output.status.success() {
        let why = one_line(&String::from_utf8_lossy(&output.stderr), 200);
        return Err(Code::MapperMissing.because(format!("{doing}: {why}")));
    }
    unpack(&folder.path().join(format!("{}.tgz", PACKAGE.replace('@', "-")))).or_code(Code::MapperMissing, &doing)
}

fn unpack(archive: &Path) -> std::io::Result<Vec<u8>> {
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(std::fs::File::open(archive)?));
    let mut bytes = Vec::new();
    for entry in archive.entries()? {
        let mut entry = entry?;
        if entry.path()? == Path::new(PATH_IN_PACKAGE) {
            entry.read_to_end(&mut bytes)?;
            break;
        }
    }
    Ok(bytes)
}
