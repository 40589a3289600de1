//! The owner of a tab's held writes, for as long as the tab lives.
//!
//! It is idle, acting while an action has a turn at it, or trailing just after one. Every change of state takes the
//! one lock that an arriving write takes too, so no write falls between two owners.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;

/// A page that floods an action with more writes than this has the excess turned away.
const MAX_HELD: usize = 4096;

/// `W` is a held write, and `T` what is known of the last action while its writes may still trail in.
pub(crate) struct WriteGate<W, T> {
    state: Mutex<State<W, T>>,
    arrivals: Notify,
}

struct State<W, T> {
    turns_given: u64,
    /// Newest last. There are several when one action began while another waited for a person.
    turns: Vec<(u64, VecDeque<W>)>,
    trailing: Option<T>,
}

/// What became of a write that reached the gate.
#[derive(Debug, PartialEq)]
pub(crate) enum Admission<W, T> {
    Held,
    Overflow(W),
    Trailing(W, T),
    Idle(W),
}

/// One action's claim on the writes that arrive.
pub(crate) struct Turn<W, T> {
    gate: Arc<WriteGate<W, T>>,
    number: u64,
}

impl<W, T: Clone> WriteGate<W, T> {
    pub fn new() -> Arc<Self> {
        let state = Mutex::new(State { turns_given: 0, turns: Vec::new(), trailing: None });
        Arc::new(Self { state, arrivals: Notify::new() })
    }

    pub fn take_turn(self: &Arc<Self>) -> Turn<W, T> {
        let mut state = self.state.lock();
        state.turns_given += 1;
        let number = state.turns_given;
        state.turns.push((number, VecDeque::new()));
        Turn { gate: self.clone(), number }
    }

    pub fn admit(&self, write: W) -> Admission<W, T> {
        let State { turns, trailing, .. } = &mut *self.state.lock();
        match (turns.last_mut(), trailing) {
            (Some((_, held)), _) if held.len() == MAX_HELD => Admission::Overflow(write),
            (Some((_, held)), _) => {
                held.push_back(write);
                self.arrivals.notify_waiters();
                Admission::Held
            }
            (None, Some(trailing)) => Admission::Trailing(write, trailing.clone()),
            (None, None) => Admission::Idle(write),
        }
    }
}

impl<W, T> Turn<W, T> {
    pub fn waiting(&self) -> Option<W> {
        self.gate.state.lock().turns.iter_mut().find(|(number, _)| *number == self.number)?.1.pop_front()
    }

    pub async fn next(&self) -> W {
        loop {
            let arrival = self.gate.arrivals.notified();
            if let Some(write) = self.waiting() {
                return write;
            }
            arrival.await;
        }
    }

    /// Returns the writes that the action never looked at.
    #[must_use]
    pub fn end(self, trailing: T) -> Vec<W> {
        let mut state = self.gate.state.lock();
        state.trailing = Some(trailing);
        state.turns.extract_if(.., |(number, _)| *number == self.number).flat_map(|(_, held)| held).collect()
    }
}

impl<W, T> Drop for Turn<W, T> {
    fn drop(&mut self) {
        self.gate.state.lock().turns.retain(|(number, _)| *number != self.number);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_between_the_last_look_and_the_end_is_handed_on() {
        let gate = WriteGate::new();
        assert_eq!(gate.admit(1), Admission::Idle(1));
        let turn = gate.take_turn();
        assert_eq!((gate.admit(2), turn.waiting(), turn.waiting()), (Admission::Held, Some(2), None));
        assert_eq!(gate.admit(3), Admission::Held);
        assert_eq!(turn.end("clicked"), [3]);
        assert_eq!(gate.admit(4), Admission::Trailing(4, "clicked"));
    }

    #[test]
    fn the_newest_action_gets_the_writes_and_an_older_one_gets_them_back() {
        let gate = WriteGate::new();
        let (older, newer) = (gate.take_turn(), gate.take_turn());
        gate.admit(1);
        assert_eq!((older.waiting(), newer.end(())), (None, vec![1]));
        gate.admit(2);
        assert_eq!(older.waiting(), Some(2));
    }

    #[test]
    fn every_write_has_one_owner_while_actions_come_and_go() {
        const WRITES: u32 = 3000;
        let gate = WriteGate::new();
        let page = std::thread::spawn({
            let gate = gate.clone();
            move || (0..WRITES).filter(|&write| gate.admit(write) != Admission::Held).collect::<Vec<_>>()
        });
        let mut owned = Vec::new();
        while !page.is_finished() {
            let turn = gate.take_turn();
            owned.extend(turn.waiting());
            owned.extend(turn.end(()));
        }
        owned.extend(page.join().unwrap());
        owned.sort_unstable();
        assert_eq!(owned, (0..WRITES).collect::<Vec<_>>());
    }
}
