//! A local socket that only its owner can use: a Unix socket, or a named pipe on Windows.

use tokio::io::{AsyncRead, AsyncWrite, BufReader};

pub(crate) use self::system::connect;
pub(super) use self::system::{Listener, remove};

pub(crate) trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

pub(crate) type Stream = BufReader<Box<dyn Duplex>>;

fn buffered(stream: impl Duplex + 'static) -> Stream {
    BufReader::with_capacity(1 << 16, Box::new(stream))
}

#[cfg(unix)]
mod system {
    use std::fs::{self, Permissions};
    use std::io;
    use std::os::unix::fs::{FileTypeExt, PermissionsExt};
    use std::path::{Path, PathBuf};

    use tokio::net::{UnixListener, UnixStream};

    use super::{Stream, buffered};

    /// A socket's path has room for 104 bytes on macOS.
    const LONGEST_PATH: usize = 100;

    pub(crate) struct Listener {
        listener: UnixListener,
        path: PathBuf,
    }

    impl Listener {
        pub fn bind(folder: &Path) -> io::Result<Self> {
            let mut path = folder.join("socket");
            if path.as_os_str().len() > LONGEST_PATH {
                path = format!("/tmp/porthole-{:032x}.socket", rand::random::<u128>()).into();
            }
            fs::remove_file(&path).ok();
            let listener = UnixListener::bind(&path)?;
            fs::set_permissions(&path, Permissions::from_mode(0o600))?;
            Ok(Self { listener, path })
        }

        pub fn address(&self) -> PathBuf {
            self.path.clone()
        }

        pub fn is_reachable(&self) -> bool {
            self.path.exists()
        }

        pub async fn accept(&mut self) -> io::Result<Stream> {
            of_this_user(self.listener.accept().await?.0)
        }
    }

    impl Drop for Listener {
        fn drop(&mut self) {
            remove(&self.path);
        }
    }

    pub(crate) fn remove(address: &Path) {
        if address.symlink_metadata().is_ok_and(|found| found.file_type().is_socket()) {
            fs::remove_file(address).ok();
        }
    }

    pub(crate) async fn connect(address: &Path) -> io::Result<Stream> {
        of_this_user(UnixStream::connect(address).await?)
    }

    /// Both ends check: in /tmp, another user could take the name of a socket that has gone.
    fn of_this_user(stream: UnixStream) -> io::Result<Stream> {
        match stream.peer_cred()?.uid() == rustix::process::geteuid().as_raw() {
            true => Ok(buffered(stream)),
            false => Err(io::Error::other("the other end belongs to another user")),
        }
    }
}

/// By default only a pipe's creator and administrators may write to it, and the server says nothing unasked.
#[cfg(windows)]
mod system {
    use std::io;
    use std::path::{Path, PathBuf};
    use std::time::Duration;

    use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeServer, ServerOptions};

    use super::{Stream, buffered};

    const ERROR_PIPE_BUSY: i32 = 231;

    pub(crate) struct Listener {
        next: NamedPipeServer,
        name: PathBuf,
    }

    impl Listener {
        /// The name is random, so that nobody can take it first.
        pub fn bind(_: &Path) -> io::Result<Self> {
            let name = PathBuf::from(format!(r"\\.\pipe\porthole-{:032x}", rand::random::<u128>()));
            Ok(Self { next: ServerOptions::new().first_pipe_instance(true).create(&name)?, name })
        }

        pub fn address(&self) -> PathBuf {
            self.name.clone()
        }

        pub fn is_reachable(&self) -> bool {
            true
        }

        pub async fn accept(&mut self) -> io::Result<Stream> {
            self.next.connect().await?;
            Ok(buffered(std::mem::replace(&mut self.next, ServerOptions::new().create(&self.name)?)))
        }
    }

    /// A pipe goes with its process.
    pub(crate) fn remove(_: &Path) {}

    pub(crate) async fn connect(address: &Path) -> io::Result<Stream> {
        loop {
            match ClientOptions::new().open(address) {
                Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY) => {
                    tokio::time::sleep(Duration::from_millis(5)).await
                }
                outcome => return outcome.map(buffered),
            }
        }
    }
}
