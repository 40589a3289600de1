//! Tells an agent that goes round in circles from one that repeats itself and gets somewhere.

use std::{
    collections::VecDeque,
    hash::{BuildHasher, Hash, RandomState},
};

use crate::{
    config::Limits,
    error::{Code, Error, Result},
};

#[derive(Debug)]
pub struct LoopDetector {
    repeats: usize,
    window: usize,
    hasher: RandomState,
    /// Hashes of the latest calls and of the states that they met, the newest first.
    recent: VecDeque<(u64, u64)>,
    /// How many of them were made since a state that had not been seen.
    since_progress: usize,
}

impl LoopDetector {
    pub fn new(limits: Limits) -> Self {
        let (repeats, window) = (limits.loop_repeats, limits.loop_window);
        Self { repeats, window, hasher: RandomState::new(), recent: VecDeque::new(), since_progress: 0 }
    }

    /// Call before acting, with the call (tool and arguments) and the state of the page that it meets.
    ///
    /// A new state is progress, and forgives all earlier repeats: going back to the same list after each of twenty
    /// different items is no loop.
    pub fn observe(&mut self, call: impl Hash, state: impl Hash) -> Result<()> {
        let step = (self.hasher.hash_one(call), self.hasher.hash_one(state));
        if self.recent.iter().all(|(_, seen)| *seen != step.1) {
            self.since_progress = 0;
        }
        if self.recent.iter().take(self.since_progress).filter(|earlier| **earlier == step).count() >= self.repeats {
            let message = format!("This call was made {} times and led to nothing new. Try another way.", self.repeats);
            return Err(Error::new(Code::LoopDetected, message));
        }
        self.recent.push_front(step);
        self.recent.truncate(self.window);
        self.since_progress += 1;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Settings;

    fn first_refused(step: impl Fn(usize) -> (usize, usize)) -> Option<usize> {
        let mut detector = LoopDetector::new(Settings::from_pairs(&[]).unwrap().limits);
        (0..100).find(|n| detector.observe(step(*n).0, step(*n).1).is_err())
    }

    #[test]
    fn repeats_and_cycles_are_loops_and_progress_is_not() {
        assert_eq!(first_refused(|_| (0, 0)), Some(5), "a dead button");
        assert_eq!(first_refused(|n| (0, n % 2)), Some(11), "a toggle");
        assert_eq!(first_refused(|n| (n % 3, n % 3)), Some(17), "three pages in a ring");
        assert_eq!(first_refused(|n| (0, n)), None, "previous month");
        assert_eq!(first_refused(|n| (n, 0)), None, "different calls");
        assert_eq!(first_refused(|n| if n % 2 == 0 { (0, 0) } else { (1, n) }), None, "a new item on each round");
    }
}
