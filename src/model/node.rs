//! One node of a snapshot, as `driver-js/src/isolated/semantics/nodes.ts` has it.

use serde::Deserialize;

#[derive(Debug, Clone, Default)]
pub struct Node {
    pub kind: Kind,
    pub depth: u32,
    /// For a text node, the text.
    pub name: Box<str>,
    /// The element's id within its page; 0 for text.
    pub id: u32,
    pub flags: Flags,
    /// For a hidden node, the technique that hides it.
    pub role: Box<str>,
    /// A field's value, or a link's address as written.
    pub value: Option<Box<str>>,
    pub extra: Option<Box<Extra>>,
}

impl Node {
    pub fn has(&self, flags: Flags) -> bool {
        self.flags.0 & flags.0 != 0
    }

    pub fn extra(&self) -> &Extra {
        static NONE: std::sync::LazyLock<Extra> = std::sync::LazyLock::new(Extra::default);
        self.extra.as_deref().unwrap_or(&NONE)
    }

    pub fn is_link(&self) -> bool {
        self.kind == Kind::Control && &*self.role == "link"
    }

    /// A control that holds a value, as opposed to one that is pressed.
    pub fn is_field(&self) -> bool {
        let roles = ["textbox", "searchbox", "combobox", "listbox", "slider", "spinbutton"];
        self.kind == Kind::Control && (self.is_checkable() || roles.contains(&&*self.role))
    }

    pub fn is_checkable(&self) -> bool {
        self.has(Flags::CHECKED | Flags::UNCHECKED | Flags::MIXED)
    }

    pub fn is_form(&self) -> bool {
        self.kind == Kind::Region && matches!(&*self.role, "form" | "search")
    }

    pub fn is_dialog(&self) -> bool {
        self.has(Flags::COVER) || matches!(&*self.role, "dialog" | "alertdialog")
    }

    /// A landmark that repeats on every page of a site.
    pub fn is_furniture(&self) -> bool {
        self.kind == Kind::Region && matches!(&*self.role, "navigation" | "banner" | "contentinfo" | "complementary")
    }

    /// The role as a result shows it, and as a location names it.
    pub fn shown_role(&self) -> &str {
        match self.kind {
            _ if !self.role.is_empty() => &self.role,
            Kind::Row => "row",
            Kind::Cell => "cell",
            Kind::Item => "listitem",
            Kind::Code => "code",
            _ if self.has(Flags::SCROLLS) => "scroller",
            _ => "text",
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Extra {
    pub level: u8,
    #[serde(rename = "type")]
    pub input_type: String,
    pub options: Vec<String>,
    pub min: String,
    pub max: String,
    pub placeholder: String,
    pub hint: String,
    pub colspan: u32,
    pub rowspan: u32,
    /// Counted from 1, in a grid that leaves out cells.
    pub column: u32,
    /// "ascending" or "descending", for a column's head.
    pub sorted: String,
    pub rows: u32,
    pub number: u32,
    pub url: String,
    pub document: u32,
    pub above: u64,
    pub below: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    #[default]
    Text,
    Block,
    Region,
    Heading,
    Control,
    Image,
    List,
    Item,
    Table,
    Row,
    Cell,
    Frame,
    Code,
    Quote,
    Break,
    /// An inline element that a selector named.
    Span,
    /// Stands where hidden content was.
    Hidden,
}

impl TryFrom<u8> for Kind {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        use Kind::*;
        let kinds = [
            Text, Block, Region, Heading, Control, Image, List, Item, Table, Row, Cell, Frame, Code, Quote, Break,
            Span, Hidden,
        ];
        kinds.get(usize::from(number)).copied().ok_or("unknown kind of node")
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u32);

impl Flags {
    pub const ON_SCREEN: Self = Self(1 << 0);
    pub const CHECKED: Self = Self(1 << 1);
    pub const UNCHECKED: Self = Self(1 << 2);
    pub const MIXED: Self = Self(1 << 3);
    pub const DISABLED: Self = Self(1 << 4);
    pub const EXPANDED: Self = Self(1 << 5);
    pub const COLLAPSED: Self = Self(1 << 6);
    pub const SELECTED: Self = Self(1 << 7);
    pub const PRESSED: Self = Self(1 << 8);
    pub const REQUIRED: Self = Self(1 << 9);
    pub const READ_ONLY: Self = Self(1 << 10);
    pub const INVALID: Self = Self(1 << 11);
    pub const FOCUSED: Self = Self(1 << 12);
    pub const CURRENT: Self = Self(1 << 13);
    pub const SECRET: Self = Self(1 << 14);
    pub const FILLED: Self = Self(1 << 15);
    pub const MODAL: Self = Self(1 << 16);
    pub const COVER: Self = Self(1 << 17);
    pub const SCROLLS: Self = Self(1 << 18);
    /// A short block drawn beside the one before it.
    pub const BESIDE: Self = Self(1 << 19);
    pub const HEADER: Self = Self(1 << 20);
    pub const PARAGRAPH: Self = Self(1 << 21);
    pub const MULTIPLE: Self = Self(1 << 22);
    /// An alert, a status, or what a framework marks as a form's outcome.
    pub const MESSAGE: Self = Self(1 << 23);
    pub const CROSS_ORIGIN: Self = Self(1 << 24);
    pub const VIRTUAL: Self = Self(1 << 25);
    /// A native field or a rich-text editor.
    pub const EDITABLE: Self = Self(1 << 26);
    pub const OWN_LINE: Self = Self(1 << 27);
    pub const PREFORMATTED: Self = Self(1 << 28);
    pub const PASSWORD: Self = Self(1 << 29);
}

impl std::ops::BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
