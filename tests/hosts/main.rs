//! Hooks, installs and the config, through the real executable.
#![cfg(unix)]

mod added;
mod claude;
mod codex;
mod commands;
mod config;
mod conversation;
mod correct;
mod crowd;
mod cursor;
mod doctor;
mod everywhere;
mod faults;
mod formats;
mod freshness;
mod gemini;
mod git;
mod hint;
mod homes;
mod install;
mod listing;
mod more_hosts;
mod ownership;
mod packages;
mod predecessor;
mod real;
mod real_listing;
mod real_packages;
mod released;
mod round_trip;
mod sequences;
mod sources;
#[path = "../support/mod.rs"]
mod support;
mod transaction;
mod trust;
mod user;
mod why;
