//! Atomic file output: writes a temporary file, and renames it to the destination on success.

use std::collections::BTreeSet;
use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use tempfile::NamedTempFile;

use crate::paths;

/// The paths of all existing temporary files, which the signal thread removes on a signal.
static TEMPORARY_PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Held for reading while a temporary file is created or renamed. The signal thread acquires it for writing, and holds
/// it until the process terminates.
static CLEANUP_LOCK: RwLock<()> = RwLock::new(());

/// A file that appears at its destination only when [`commit`](Self::commit) is called. The temporary file is removed
/// if this value is dropped or the process is interrupted.
pub struct AtomicFile {
    temporary_file: NamedTempFile,
    destination: PathBuf,
    /// Declared, and therefore dropped, after `temporary_file`, so that the path stays registered while the file exists.
    _registration: CleanupRegistration,
}

impl AtomicFile {
    /// Creates a temporary file in the directory of the destination `path`.
    pub fn new(path: &Path) -> io::Result<Self> {
        #[cfg(unix)]
        {
            static SIGNAL_THREAD: std::sync::Once = std::sync::Once::new();
            SIGNAL_THREAD.call_once(|| {
                // A failure is not fatal: it only means that a signal leaves the temporary files behind.
                let _ = spawn_signal_thread();
            });
        }
        // A symbolic link is preserved, and its target is replaced.
        let destination = if path.is_symlink() { paths::resolve_symlinks(path) } else { path.to_owned() };

        let _cleanup_guard = CLEANUP_LOCK.read();
        // With `File::create_new`, the umask determines the permissions. tempfile's default is owner-only access.
        let temporary_file = tempfile::Builder::new()
            .prefix(".downspout-")
            .make_in(paths::get_parent_directory(&destination), |path| File::create_new(path))?;
        let registration = CleanupRegistration::new(temporary_file.path());
        Ok(Self { temporary_file, destination, _registration: registration })
    }

    /// Creates a temporary file like [`new`](Self::new), with the permissions and ownership in `metadata`, which
    /// describes the existing file at `path`.
    pub fn with_metadata(path: &Path, metadata: &Metadata) -> io::Result<Self> {
        let mut file = Self::new(path)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // The group and the owner are set separately and errors are ignored, because only root may change the owner.
            let _ = fchown(&file.temporary_file, None, Some(metadata.gid()));
            let _ = fchown(&file.temporary_file, Some(metadata.uid()), None);
        }
        file.as_file_mut().set_permissions(metadata.permissions())?;
        Ok(file)
    }

    pub fn as_file_mut(&mut self) -> &mut File {
        self.temporary_file.as_file_mut()
    }

    /// Renames the temporary file to the destination.
    pub fn commit(self) -> io::Result<()> {
        let _cleanup_guard = CLEANUP_LOCK.read();
        self.temporary_file.persist(&self.destination)?;
        Ok(())
    }
}

/// A guard that keeps a path in [`TEMPORARY_PATHS`] until the guard is dropped.
struct CleanupRegistration(PathBuf);

impl CleanupRegistration {
    fn new(path: &Path) -> Self {
        lock_temporary_paths().insert(path.to_owned());
        Self(path.to_owned())
    }
}

impl Drop for CleanupRegistration {
    fn drop(&mut self) {
        lock_temporary_paths().remove(&self.0);
    }
}

fn lock_temporary_paths() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    TEMPORARY_PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Spawns a thread that waits for SIGHUP, SIGINT or SIGTERM, removes all temporary files, and terminates the process.
///
/// SIGHUP is not handled, because a handler would defeat `nohup`.
#[cfg(unix)]
fn spawn_signal_thread() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let handled_signals =
        [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|&signal| !crate::signals::is_ignored(signal));
    let mut signals = signal_hook::iterator::Signals::new(handled_signals)?;
    std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _cleanup_guard = CLEANUP_LOCK.write();
            for path in lock_temporary_paths().iter() {
                let _ = std::fs::remove_file(path);
            }
            // Terminating by the signal, rather than with an exit status, makes a calling shell script stop too.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}
