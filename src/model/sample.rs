//! Builds snapshots for the tests of the pure modules.

use proptest::test_runner::{Config, RngSeed};

use super::{Kind, Node, Snapshot};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

#[derive(Default)]
pub struct Draft {
    pub nodes: Vec<Node>,
    pub next_id: u32,
}

impl Draft {
    pub fn add(&mut self, depth: u32, kind: Kind, role: &str, name: &str) -> &mut Self {
        self.next_id += 1;
        let id = if kind == Kind::Text { 0 } else { self.next_id };
        self.nodes.push(Node { kind, depth, id, role: role.into(), name: name.into(), ..Node::default() });
        self
    }

    pub fn last(&mut self) -> &mut Node {
        self.nodes.last_mut().expect("a node was added")
    }

    pub fn finish(self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        snapshot.nodes = self.nodes;
        snapshot
    }
}
