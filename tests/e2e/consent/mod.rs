//! Two parties in one browser. xdotool is the person, and a second extension reports on their tabs.

mod asking;
mod confirming;
mod gate;
pub mod hands;
mod help;
mod layouts;
mod listeners;
mod locating;
pub mod person;
mod popup;
mod returning;
mod sharing;
pub mod sign_ins;
mod strangers;
mod toolbar;
mod uploads;
