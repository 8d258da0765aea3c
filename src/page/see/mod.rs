//! Reading a page: snapshots, text, tables and pictures.

pub const SCRIPTS: &[&str] = &[
    include_str!("../js/tree.js"),
    include_str!("../js/secrets.js"),
    include_str!("../js/roles.js"),
    include_str!("../js/names.js"),
    include_str!("../js/select.js"),
];
