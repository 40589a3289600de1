//! The layout of the vocabulary's hash table, shared by `build.rs`, which fills it, and the counter.

pub const SLOTS: usize = 1 << 19;
pub const EMPTY: u32 = u32::MAX;

/// The slots in which a token may lie, in order.
pub fn probes(token: &[u8]) -> impl Iterator<Item = usize> {
    let fnv = token
        .iter()
        .fold(0xcbf2_9ce4_8422_2325u64, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3));
    let start = (fnv.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 45) as usize;
    (start..start + SLOTS).map(|slot| slot % SLOTS)
}
