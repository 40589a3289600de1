//! A storage state as separate entries, so that several sessions can each write what they changed to one profile.

use std::collections::BTreeMap;

use serde_json::Value;

use super::storage::{Cookie, NameValue, OriginStorage, StorageState};

#[derive(Debug, Clone, Default, PartialEq)]
pub(in crate::browser) struct Entries {
    cookies: BTreeMap<CookieKey, Cookie>,
    /// These two go by origin and name.
    items: BTreeMap<(String, String), String>,
    databases: BTreeMap<(String, String), Value>,
}

type CookieKey = (String, String, String, Option<String>);

impl Entries {
    pub fn set_cookies(&mut self, cookies: Vec<Cookie>) {
        let key = |Cookie { domain, path, name, partition_key, .. }: Cookie| (domain, path, name, partition_key);
        self.cookies = cookies.into_iter().map(|cookie| (key(cookie.clone()), cookie)).collect();
    }

    pub fn has_cookies(&self, cookies: &[Cookie]) -> bool {
        let mut others = Self::default();
        others.set_cookies(cookies.to_vec());
        self.cookies == others.cookies
    }

    pub fn set_origin(&mut self, OriginStorage { origin, local_storage, indexed_db, .. }: OriginStorage) {
        self.items.retain(|(own, _), _| *own != origin);
        self.databases.retain(|(own, _), _| *own != origin);
        self.items.extend(local_storage.into_iter().map(|item| ((origin.clone(), item.name), item.value)));
        let Some(Value::Array(databases)) = indexed_db else { return };
        let named = |database: Value| Some(((origin.clone(), database["name"].as_str()?.to_owned()), database));
        self.databases.extend(databases.into_iter().filter_map(named));
    }

    /// Makes the changes here that lead from `before` to `after`. All else stays.
    pub fn follow(&mut self, before: &Self, after: &Self) {
        follow(&mut self.cookies, &before.cookies, &after.cookies);
        follow(&mut self.items, &before.items, &after.items);
        follow(&mut self.databases, &before.databases, &after.databases);
    }

    /// Without the cookies that have expired by `now`, in seconds since 1970.
    pub fn into_state(self, now: f64) -> StorageState {
        let mut origins: BTreeMap<String, (Vec<NameValue>, Vec<Value>)> = BTreeMap::new();
        for ((origin, name), value) in self.items {
            origins.entry(origin).or_default().0.push(NameValue { name, value });
        }
        for ((origin, _), database) in self.databases {
            origins.entry(origin).or_default().1.push(database);
        }
        let storage = |(origin, (local_storage, databases)): (String, (_, Vec<Value>))| OriginStorage {
            origin,
            local_storage,
            indexed_db: (!databases.is_empty()).then(|| databases.into()),
            opfs: Vec::new(),
        };
        let holds = |cookie: &Cookie| cookie.expires.is_none_or(|at| at < 0.0 || at > now);
        StorageState {
            cookies: self.cookies.into_values().filter(holds).collect(),
            origins: origins.into_iter().map(storage).collect(),
        }
    }
}

impl From<StorageState> for Entries {
    fn from(StorageState { cookies, origins }: StorageState) -> Self {
        let mut entries = Self::default();
        entries.set_cookies(cookies);
        origins.into_iter().for_each(|origin| entries.set_origin(origin));
        entries
    }
}

fn follow<K: Ord + Clone, V: PartialEq + Clone>(
    own: &mut BTreeMap<K, V>,
    before: &BTreeMap<K, V>,
    after: &BTreeMap<K, V>,
) {
    // What another session has put in its place since is not ours to remove.
    own.retain(|key, value| after.contains_key(key) || before.get(key) != Some(&*value));
    let changed = after.iter().filter(|(key, value)| before.get(key) != Some(value));
    own.extend(changed.map(|(key, value)| (key.clone(), value.clone())));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_writes_only_what_it_changed() {
        let map = |pairs: &[(char, u8)]| pairs.iter().copied().collect::<BTreeMap<_, _>>();
        let before = map(&[('a', 1), ('b', 1), ('c', 1), ('d', 1)]);
        let mut file = map(&[('a', 2), ('b', 1), ('c', 1), ('d', 2), ('e', 2)]);
        follow(&mut file, &before, &map(&[('a', 1), ('b', 3), ('f', 3)]));
        assert_eq!(file, map(&[('a', 2), ('b', 3), ('d', 2), ('e', 2), ('f', 3)]));
    }
}
