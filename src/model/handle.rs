//! The short names by which results refer to parts of a page.

use std::fmt;
use std::str::FromStr;

use super::{Flags, Kind, Node};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Handle {
    pub kind: HandleKind,
    pub number: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum HandleKind {
    Element,
    Region,
    Section,
    Form,
    Table,
    Frame,
}

impl HandleKind {
    pub const ALL: [Self; 6] = [Self::Element, Self::Region, Self::Section, Self::Form, Self::Table, Self::Frame];

    pub fn of(node: &Node) -> Self {
        match node.kind {
            Kind::Control => Self::Element,
            Kind::Heading => Self::Section,
            Kind::Table => Self::Table,
            Kind::Frame => Self::Frame,
            Kind::Region if &*node.role == "form" => Self::Form,
            Kind::Region => Self::Region,
            _ if node.has(Flags::SCROLLS | Flags::COVER) => Self::Region,
            _ => Self::Element,
        }
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Element => "e",
            Self::Region => "r",
            Self::Section => "h",
            Self::Form => "f",
            Self::Table => "t",
            Self::Frame => "if",
        }
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.kind.prefix(), self.number)
    }
}

impl FromStr for Handle {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let text = text.trim().trim_matches(['[', ']', '@']).trim_start_matches("ref=");
        let (prefix, number) = text.split_at(text.find(|c: char| c.is_ascii_digit()).ok_or(())?);
        let kind = HandleKind::ALL.into_iter().find(|kind| kind.prefix().eq_ignore_ascii_case(prefix)).ok_or(())?;
        Ok(Self { kind, number: number.parse().map_err(drop)? })
    }
}
