//! What kind of place an address is.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::Host;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Zone {
    Public,
    Private,
    Loopback,
    /// Link-local, multicast, and the clouds' metadata services.
    Forbidden,
}

impl Zone {
    pub fn of(address: IpAddr) -> Self {
        match unwrapped(address) {
            // Connecting to the unspecified address reaches this machine.
            address if address.is_loopback() || address.is_unspecified() => Self::Loopback,
            address if address.is_multicast() => Self::Forbidden,
            IpAddr::V4(address) => match address.octets() {
                [169, 254, ..]
                | [100, 100, 100, 200]
                | [168, 63, 129, 16]
                | [192, 0, 0, 192]
                | [255, 255, 255, 255] => Self::Forbidden,
                [0 | 10 | 240.., ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] | [192, 0, 0, _] => {
                    Self::Private
                }
                _ => Self::Public,
            },
            IpAddr::V6(address) => match address.segments() {
                [0xfe80..=0xfebf, ..] | [0xfd00, 0xec2, ..] | [0xfd20, 0xce, 0, 0, 0, 0, 0, 0x254] => Self::Forbidden,
                [0xfc00..=0xfdff | 0xfec0..=0xfeff, ..] | [0x64, 0xff9b, 1, ..] => Self::Private,
                _ => Self::Public,
            },
        }
    }
}

/// The IPv4 address inside a mapped, compatible, translated, NAT64 or 6to4 address.
pub fn unwrapped(address: IpAddr) -> IpAddr {
    let IpAddr::V6(six) = address else { return address };
    match six.segments() {
        _ if six == Ipv6Addr::LOCALHOST || six.is_unspecified() => address,
        [0, 0, 0, 0, 0, 0 | 0xffff, high, low]
        | [0, 0, 0, 0, 0xffff, 0, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into(),
        _ => address,
    }
}

/// The address that a host stands for without any lookup.
pub fn literal_address(host: &Host) -> Option<IpAddr> {
    match host {
        Host::Ipv4(address) => Some((*address).into()),
        Host::Ipv6(address) => Some((*address).into()),
        Host::Domain(name) if name == "localhost" || name.ends_with(".localhost") => Some(Ipv4Addr::LOCALHOST.into()),
        // Known by name, because a proxy that we chain to would resolve it out of our sight.
        Host::Domain(name) if name == "metadata.google.internal" => Some(Ipv4Addr::new(169, 254, 169, 254).into()),
        Host::Domain(_) => None,
    }
}

/// Whether a host is private by its very name. Behind a proxy, or without ours, a name's addresses are not seen.
pub fn is_local_name(host: &Host) -> bool {
    let is_intranet = |name: &str| {
        name.rsplit_once('.')
            .is_none_or(|(_, last)| "local internal intranet corp lan home arpa".split(' ').any(|it| it == last))
    };
    literal_address(host).is_some_and(|address| Zone::of(address) != Zone::Public)
        || matches!(host, Host::Domain(name) if is_intranet(name))
}

pub fn names_loopback(host: &Host) -> bool {
    literal_address(host).is_some_and(|address| Zone::of(address) == Zone::Loopback)
}
