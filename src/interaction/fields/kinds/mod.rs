//! The kinds of field, one to a file.

mod cell;
mod checkbox;
mod code_editor;
mod date_sections;
mod drawn_choice;
mod group;
mod key_target;
mod native_choice;
mod passage;
mod picked;
mod rich_text;
mod slider;
mod split_boxes;
mod tags;
mod text;

use super::kind::FieldKind;

/// A field is of the first kind that recognises it.
pub const KINDS: &[&dyn FieldKind] = &[
    &key_target::KeyTarget,
    &passage::IN_CODE,
    &passage::IN_RICH_TEXT,
    &passage::IN_TEXT,
    &code_editor::CodeEditor,
    &slider::Slider,
    &picked::PickedValue,
    &checkbox::Checkbox,
    &native_choice::NativeChoice,
    &date_sections::DateSections,
    &drawn_choice::DrawnChoice,
    &cell::Cell,
    &rich_text::RichText,
    &tags::Tags,
    &split_boxes::SplitBoxes,
    &text::Text,
    &group::Group,
];
