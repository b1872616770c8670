//! Any bytes as an index, opened without the checksum as the hook does. Routing ends, in bounded memory.

#![no_main]

use std::panic::{self, AssertUnwindSafe};

use asf_core::export::ToolFormat;
use asf_core::route::{Query, Router, Sensitivity};

const TASKS: [&str; 3] = ["reconcile the ledger for january", "`bookkeeper` and auth", "sign in, then send money"];

libfuzzer_sys::fuzz_target!(init: excuse_fst(), |bytes: &[u8]| {
    let Some(index) = asf_core::unstable::unverified_index(bytes.to_vec()) else { return };
    index.problems();
    let router = Router::new(index);
    for task in TASKS {
        _ = panic::catch_unwind(AssertUnwindSafe(|| {
            router.find(Query::new(task).sensitivity(Sensitivity::Normal));
            router.tools(&router.find(task), ToolFormat::Gemini);
        }));
    }
});

/// The fst crate documents that damaged bytes may make it panic. The checksum guards against that, and the
/// hook exits quietly.
fn excuse_fst() {
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !info.location().is_some_and(|location| location.file().contains("/fst-")) {
            abort(info);
        }
    }));
}
