//! Lays out tiktoken-rs's o200k_base vocabulary as a table that the binary uses in place.
//!
//! Loading it at each start would take a core for as long as the browser needs to launch, and half of the memory budget.

use std::path::PathBuf;

#[path = "src/render/meter/table.rs"]
mod table;

fn main() -> std::io::Result<()> {
    let encoding = tiktoken_rs::o200k_base().map_err(std::io::Error::other)?;
    let (mut bytes, mut ends) = (Vec::new(), 0u32.to_le_bytes().to_vec());
    let mut slots = vec![table::EMPTY; table::SLOTS];
    // The ordinary tokens have every rank up to the first gap; the special ones come after it.
    for (rank, token) in (0..).map_while(|rank| Some((rank, encoding.decode_bytes(&[rank]).ok()?))) {
        let free = table::probes(&token).find(|&slot| slots[slot] == table::EMPTY).expect("the table has room");
        slots[free] = rank;
        bytes.extend(token);
        ends.extend((bytes.len() as u32).to_le_bytes());
    }
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    std::fs::write(out.join("o200k.bytes"), bytes)?;
    std::fs::write(out.join("o200k.ends"), ends)?;
    std::fs::write(out.join("o200k.slots"), slots.iter().flat_map(|rank| rank.to_le_bytes()).collect::<Vec<u8>>())?;
    std::fs::write(out.join("o200k.pattern"), tiktoken_rs::O200K_BASE_PAT_STR)?;
    println!("cargo::rerun-if-changed=src/render/meter/table.rs");
    Ok(())
}
