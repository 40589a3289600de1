//! Makes one page of the main document and the frames of other origins that `FRAME_ORIGINS` lets us enter.

mod entering;
mod points;
mod routing;
