//! The driver's object tree, mirrored from its `__create__`, `__adopt__` and `__dispose__` events, and who listens to
//! each branch.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub type Guid = Arc<str>;

/// How the wire refers to an object.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Handle {
    pub guid: Guid,
}

/// Hears the events of one object and its descendants, in wire order. It runs on the wire's task with the tree
/// locked, so it must never wait.
pub trait Listener: Send {
    /// Comes before any event, for a listener that must learn what exists already.
    fn started(&mut self, _: &mut Objects) {}

    fn event(&mut self, objects: &mut Objects, guid: &str, method: &str, params: &str);

    /// The driver disposed of this object. The listener is dropped after its own object, or when the driver exits.
    fn disposed(&mut self, guid: &str);
}

struct Node {
    serial: u64,
    parent: Guid,
    children: HashSet<Guid>,
    initializer: Option<Box<RawValue>>,
}

#[derive(Default)]
pub struct Objects {
    nodes: HashMap<Guid, Node>,
    created: u64,
}

impl Objects {
    /// What the object was created with; `None` once it is gone.
    pub fn initializer<T: DeserializeOwned>(&self, guid: &str) -> Option<T> {
        serde_json::from_str(self.nodes.get(guid)?.initializer.as_ref()?.get()).ok()
    }

    /// As [`Self::initializer`], and frees it: for those that may hold a whole upload.
    pub fn take_initializer<T: DeserializeOwned>(&mut self, guid: &str) -> Option<T> {
        serde_json::from_str(self.nodes.get_mut(guid)?.initializer.take()?.get()).ok()
    }

    /// A number that no other object of this driver has had; `None` once the object is gone.
    pub fn serial(&self, guid: &str) -> Option<u64> {
        self.nodes.get(guid).map(|node| node.serial)
    }

    /// Oldest first.
    pub fn children(&self, guid: &str) -> Vec<Guid> {
        let mut children: Vec<_> = self.nodes.get(guid).into_iter().flat_map(|node| &node.children).cloned().collect();
        children.sort_by_key(|child| self.serial(child));
        children
    }

    pub fn parent(&self, guid: &str) -> Option<Guid> {
        self.nodes.get(guid).map(|node| node.parent.clone())
    }

    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    fn attach(&mut self, guid: &Guid, parent: &str) {
        if let Some(parent) = self.nodes.get_mut(parent) {
            parent.children.insert(guid.clone());
        }
    }

    fn detach(&mut self, guid: &str) {
        let parent = self.nodes.get(guid).map(|node| node.parent.clone());
        if let Some(parent) = parent.and_then(|parent| self.nodes.get_mut(&parent)) {
            parent.children.remove(guid);
        }
    }
}

#[derive(Default)]
pub(super) struct Tree {
    pub objects: Objects,
    listeners: HashMap<Guid, Box<dyn Listener>>,
}

#[derive(Deserialize)]
struct Child {
    guid: Guid,
    initializer: Option<Box<RawValue>>,
}

impl Tree {
    pub fn listen(&mut self, guid: Guid, mut listener: Box<dyn Listener>) {
        if self.objects.nodes.contains_key(&guid) {
            listener.started(&mut self.objects);
            self.listeners.insert(guid, listener);
        }
    }

    pub fn apply(&mut self, guid: &str, method: &str, params: &str) -> serde_json::Result<()> {
        match method {
            "__create__" => {
                let Child { guid: child, initializer } = serde_json::from_str(params)?;
                self.objects.created += 1;
                let serial = self.objects.created;
                self.objects.attach(&child, guid);
                let node = Node { serial, parent: guid.into(), children: HashSet::new(), initializer };
                self.objects.nodes.insert(child, node);
            }
            "__adopt__" => {
                let child = serde_json::from_str::<Child>(params)?.guid;
                self.objects.detach(&child);
                self.objects.attach(&child, guid);
                if let Some(node) = self.objects.nodes.get_mut(&child) {
                    node.parent = guid.into();
                }
            }
            "__dispose__" => {
                self.objects.detach(guid);
                self.dispose(guid);
            }
            _ => {
                if let Some(listener) = self.listened_ancestor(guid).and_then(|owner| self.listeners.get_mut(&owner)) {
                    listener.event(&mut self.objects, guid, method, params);
                }
            }
        }
        Ok(())
    }

    fn dispose(&mut self, guid: &str) {
        let children = self.objects.nodes.get_mut(guid).map(|node| std::mem::take(&mut node.children));
        for child in children.into_iter().flatten() {
            self.dispose(&child);
        }
        if let Some(listener) = self.listened_ancestor(guid).and_then(|owner| self.listeners.get_mut(&owner)) {
            listener.disposed(guid);
        }
        self.listeners.remove(guid);
        self.objects.nodes.remove(guid);
    }

    fn listened_ancestor(&self, guid: &str) -> Option<Guid> {
        let nodes = &self.objects.nodes;
        std::iter::successors(nodes.get_key_value(guid), |(_, node)| nodes.get_key_value(&node.parent))
            .find(|(guid, _)| self.listeners.contains_key(*guid))
            .map(|(guid, _)| guid.clone())
    }
}
