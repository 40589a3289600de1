//! A bounded queue of frames, for writers that must never wait.

use std::sync::Arc;

use futures::{Stream, StreamExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

/// A reader that is this far behind has stopped.
const MAX_FRAMES: usize = 1 << 16;

pub(super) struct Backlog {
    frames: mpsc::Sender<(Vec<u8>, OwnedSemaphorePermit)>,
    free_bytes: Arc<Semaphore>,
}

impl Backlog {
    /// It has room for two frames of the largest size. The stream ends when the backlog is dropped.
    pub fn new(frame_limit: usize) -> (Self, impl Stream<Item = Vec<u8>> + Send + Unpin) {
        let (frames, mut queued) = mpsc::channel(MAX_FRAMES);
        let stream = futures::stream::poll_fn(move |context| queued.poll_recv(context)).map(|(frame, _room)| frame);
        (Self { frames, free_bytes: Arc::new(Semaphore::new(2 * frame_limit)) }, stream)
    }

    /// Fails if there is no room, or no reader. The protocol cannot skip a frame, so its connection must then end.
    pub fn push(&self, frame: Vec<u8>) -> Result<(), Refused> {
        let bytes = u32::try_from(frame.len()).map_err(|_| Refused)?;
        let room = self.free_bytes.clone().try_acquire_many_owned(bytes).map_err(|_| Refused)?;
        self.frames.try_send((frame, room)).map_err(|_| Refused)
    }
}

#[derive(Debug, PartialEq)]
pub(super) struct Refused;

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn room_runs_out_and_comes_back_as_frames_are_read() {
        let (backlog, mut frames) = Backlog::new(4);
        let pushed = [1, 2, 3].map(|byte| backlog.push(vec![byte; 4]));
        assert_eq!(pushed, [Ok(()), Ok(()), Err(Refused)]);
        assert_eq!(frames.next().await, Some(vec![1; 4]));
        assert_eq!(backlog.push(vec![4; 4]), Ok(()));
        drop(backlog);
        assert_eq!(frames.collect::<Vec<_>>().await, [[2; 4], [4; 4]]);
    }
}
