//! Files as the editor names them, by URI, and as the compiler does.
//!
//! The compiler's name for a file on disk is its one absolute path, and for any other its URI. The
//! standard library has no place on disk, so a copy is written where an editor can open it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use lsp_types::Uri;
use turnwright_compiler::{LIBRARY_PREFIX, PRELUDE_PATH, load};
use url::Url;

pub type Name = Arc<str>;

const PRELUDE_COPY: &str = "prelude.rules";

fn library() -> PathBuf {
    dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join(concat!("turnwright-", env!("CARGO_PKG_VERSION")))
}

/// The absolute path that a `file:` URI names. The file need not exist.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    let path = Url::parse(uri.as_str()).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()?;
    let unsaved = || Some(load::resolve(path.parent()?).ok()?.join(path.file_name()?));
    Some(load::resolve(&path).ok().or_else(unsaved).unwrap_or(path))
}

pub fn name_of(uri: &Uri) -> Name {
    let Some(path) = path_of(uri) else { return uri.as_str().into() };
    match load::resolve(&library()).ok().and_then(|library| path.strip_prefix(library).ok()) {
        Some(copy) if copy == Path::new(PRELUDE_COPY) => PRELUDE_PATH.into(),
        Some(copy) => format!("{LIBRARY_PREFIX}{}", copy.to_string_lossy().replace('\\', "/")).into(),
        None => path.to_string_lossy().into(),
    }
}

/// Where a file of the standard library is copied to.
fn copy_of(name: &str) -> Option<PathBuf> {
    name.strip_prefix(LIBRARY_PREFIX).or((name == PRELUDE_PATH).then_some(PRELUDE_COPY)).map(|it| library().join(it))
}

pub fn is_embedded(name: &str) -> bool {
    copy_of(name).is_some()
}

pub fn uri_of(name: &str, text: &str) -> io::Result<Uri> {
    let copy = copy_of(name);
    if let Some(copy) = copy.as_ref().filter(|copy| !fs::read(copy).is_ok_and(|old| old == text.as_bytes())) {
        write_read_only(copy, text)?;
    }
    let url = Url::from_file_path(copy.unwrap_or(name.into())).map_or(name.into(), String::from);
    // A URL may hold these bare, and a URI may not.
    let escaped = ['[', ']', '|', '^'].into_iter().fold(url, |url, it| url.replace(it, &format!("%{:X}", it as u8)));
    escaped.parse().map_err(|_| io::Error::other(format!("`{name}` has no URI")))
}

fn write_read_only(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let draft = path.with_extension(std::process::id().to_string());
    fs::write(&draft, text)?;
    let mut permissions = fs::metadata(&draft)?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&draft, permissions)?;
    fs::rename(draft, path)
}
