//! Gives each kind of field a value. A kind knows how to recognise, read and write its fields; `writing` is the one
//! routine around that.

mod drawn_list;
mod kind;
mod kinds;
mod markup;
mod meaning;
mod options;
mod passages;
mod readback;
mod traces;
mod typing;
mod writing;
