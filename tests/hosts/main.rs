//! Hooks, installs and the config, through the real executable.
#![cfg(unix)]

mod claude;
mod codex;
mod commands;
mod config;
mod conversation;
mod correct;
mod crowd;
mod cursor;
mod doctor;
mod faults;
mod formats;
mod freshness;
mod gemini;
mod git;
mod hint;
mod install;
mod listing;
mod packages;
mod predecessor;
mod real;
mod round_trip;
mod sources;
#[path = "../support/mod.rs"]
mod support;
mod trust;
mod user;
