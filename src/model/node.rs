//! One node of a snapshot. The reader's kinds and flags are generated from these.

use bitflags::bitflags;
use num_enum::TryFromPrimitive;
use serde::Deserialize;

/// A position in [`Snapshot::nodes`](super::Snapshot::nodes). A node's descendants follow it directly.
pub type NodeIx = usize;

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
        self.flags.intersects(flags)
    }

    pub fn extra(&self) -> &Extra {
        static NONE: std::sync::LazyLock<Extra> = std::sync::LazyLock::new(Extra::default);
        self.extra.as_deref().unwrap_or(&NONE)
    }

    pub(super) fn identity_name(&self) -> &str {
        match self.extra() {
            extra if self.name.is_empty() && !self.is_field() => &extra.hint,
            extra if !extra.steady.is_empty() => &extra.steady,
            _ => &self.name,
        }
    }

    /// What stands before an item of an ordered list: "3", "b", "IV".
    pub(crate) fn list_marker(&self) -> Option<String> {
        let Extra { marker, number, .. } = self.extra();
        if marker.is_empty() { (*number > 0).then(|| number.to_string()) } else { Some(marker.clone()) }
    }

    pub(crate) fn is_pdf_frame(&self) -> bool {
        self.kind == Kind::Frame && self.extra().input_type == "pdf"
    }

    pub fn is_link(&self) -> bool {
        self.kind == Kind::Control && &*self.role == "link"
    }

    /// A control that holds a value, as opposed to one that is pressed.
    pub fn is_field(&self) -> bool {
        let roles = ["textbox", "searchbox", "combobox", "listbox", "slider", "spinbutton"];
        self.kind == Kind::Control && (self.is_checkable() || roles.contains(&&*self.role))
    }

    /// The form that its value takes, if it is an input that the browser draws a picker for.
    pub fn picked_form(&self) -> Option<&'static str> {
        Some(match &*self.extra().input_type {
            "date" => "YYYY-MM-DD",
            "time" => "HH:MM",
            "datetime-local" => "YYYY-MM-DDTHH:MM",
            "month" => "YYYY-MM",
            "week" => "YYYY-Www",
            "color" => "#rrggbb",
            _ => return None,
        })
    }

    pub fn is_checkable(&self) -> bool {
        self.has(Flags::CHECKED | Flags::UNCHECKED | Flags::MIXED)
    }

    /// Drawn as a switch or a box, without saying so.
    pub(crate) fn is_drawn_switch(&self) -> bool {
        matches!(&*self.extra().looks, "on" | "off")
    }

    /// Whether a box or a switch is set. `None` for a mixed one, and for any other node.
    pub(crate) fn is_on(&self) -> Option<bool> {
        match () {
            () if self.has(Flags::CHECKED | Flags::UNCHECKED) => Some(self.has(Flags::CHECKED)),
            () => self.is_drawn_switch().then(|| self.extra().looks == "on"),
        }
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

    pub(crate) fn is_record(&self) -> bool {
        matches!(self.kind, Kind::Row | Kind::Item) || &*self.role == "article"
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
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Extra {
    pub level: u8,
    /// An input's type, where its role does not tell it.
    #[serde(rename = "type")]
    pub input_type: String,
    pub options: Vec<String>,
    /// What a multiple choice holds, where the page draws it.
    pub chosen: Vec<String>,
    /// How many characters fit a box that may be one of several for one value. -1 if only its width says so.
    pub room: i8,
    /// Enter adds a line to it.
    #[serde(rename = "lines")]
    pub has_lines: bool,
    pub min: String,
    pub max: String,
    pub placeholder: String,
    /// What markup suggests that a nameless control or icon is.
    pub hint: String,
    /// What a tooltip or a data attribute calls a control that is only an icon. Unlike `hint`, it is in no anchor.
    pub(crate) icon: String,
    /// A state that only a class or a style shows: "on", "off" or "selected".
    pub(crate) looks: String,
    pub colspan: u32,
    pub rowspan: u32,
    /// Counted from 1, in a grid that leaves out cells.
    pub column: u32,
    /// "ascending" or "descending", for a column's head.
    pub sorted: String,
    /// Rows that a grid says it has, drawn or not.
    pub rows: u32,
    /// Columns that a grid says it has.
    pub columns: u32,
    /// An item's place in an ordered list.
    pub number: u32,
    /// How that place is drawn, if not as its digits: "b", "IV".
    pub marker: String,
    /// Its name without the values of the fields in its label, which change.
    pub steady: String,
    pub url: String,
    pub document: u32,
    pub above: u64,
    pub below: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, TryFromPrimitive)]
#[num_enum(error_type(name = Cause, constructor = unknown_kind))]
#[repr(u8)]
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

type Cause = &'static str;

fn unknown_kind(_: u8) -> Cause {
    "unknown kind of node"
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u32);

bitflags! {
    impl Flags: u32 {
        const ON_SCREEN = 1 << 0;
        const CHECKED = 1 << 1;
        const UNCHECKED = 1 << 2;
        const MIXED = 1 << 3;
        const DISABLED = 1 << 4;
        const EXPANDED = 1 << 5;
        const COLLAPSED = 1 << 6;
        const SELECTED = 1 << 7;
        const PRESSED = 1 << 8;
        const REQUIRED = 1 << 9;
        const READ_ONLY = 1 << 10;
        const INVALID = 1 << 11;
        const FOCUSED = 1 << 12;
        const CURRENT = 1 << 13;
        const SECRET = 1 << 14;
        const FILLED = 1 << 15;
        const MODAL = 1 << 16;
        const COVER = 1 << 17;
        const SCROLLS = 1 << 18;
        /// A short block drawn beside the one before it.
        const BESIDE = 1 << 19;
        const HEADER = 1 << 20;
        const PARAGRAPH = 1 << 21;
        const MULTIPLE = 1 << 22;
        /// An alert, a status, or what a framework marks as a form's outcome.
        const MESSAGE = 1 << 23;
        const CROSS_ORIGIN = 1 << 24;
        const VIRTUAL = 1 << 25;
        /// A native field or a rich-text editor.
        const EDITABLE = 1 << 26;
        const OWN_LINE = 1 << 27;
        const PREFORMATTED = 1 << 28;
        const PASSWORD = 1 << 29;
        const INERT = 1 << 30;
    }
}
