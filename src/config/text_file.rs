//! Reading and replacing a small text file, such as a config.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result};

const MAX_BYTES: u64 = 4 << 20;

/// Reads it as Windows editors save it, with or without a byte-order mark.
pub fn read(path: &Path) -> Result<String> {
    let file = File::open(path).map_err(|cause| Error::file("read", path, cause))?;
    let decoded = DecodeReaderBytesBuilder::new().build(file);
    let mut text = String::new();
    match decoded.take(MAX_BYTES + 1).read_to_string(&mut text) {
        Ok(length) if length as u64 > MAX_BYTES => {
            let message = format!("{} is larger than 4 MiB", path.display());
            Err(Error::config(message).hint("Check that it is the right file."))
        }
        Ok(_) => Ok(text),
        Err(cause) if cause.kind() == io::ErrorKind::InvalidData => {
            let message = format!("{} is not UTF-8 text", path.display());
            Err(Error::config(message).hint("Save it as UTF-8."))
        }
        Err(cause) => Err(Error::file("read", path, cause)),
    }
}

/// Replaces the file in one step, so that a full disk or a crash leaves the old one whole.
pub fn write(path: &Path, text: &str) -> Result<()> {
    replace(path, text).map_err(|cause| Error::file("write", path, cause))
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    // A link stays a link.
    let real = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let permissions = fs::metadata(&real)
        .map(|metadata| metadata.permissions())
        .ok();
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    let folder = real.parent().unwrap_or(&real);
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&real)?;
    Ok(())
}
