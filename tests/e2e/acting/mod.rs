//! Acting: input reaches its target or is refused, and the reply says which.

mod apps;
mod background;
mod cases;
pub mod clipboard;
mod cut;
mod economy;
mod files;
mod frameworks;
mod gitea;
mod history_updates;
mod jupyter;
mod lazy_scripts;
mod manual;
mod moving;
mod routes;
pub mod runner;
mod site_tools;
mod unruly;
mod wheel;
