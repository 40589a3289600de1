//! The loopback proxy that checks every hop.
