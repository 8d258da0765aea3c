//! The gateway and grids.
