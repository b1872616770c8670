//! The index as a file.

use std::ops::Range;

use asf::{Index, IndexBuilder, IndexFault};

use crate::ingest;
use crate::support::{Home, REPOSITORY};

/// Compiled from `ledgers.json`. Never regenerate a fixture: add one for each new format.
const FORMAT_1: &[u8] = include_bytes!("fixtures/format-1.asf");
const FORMAT_2: &[u8] = include_bytes!("fixtures/format-2.asf");

const HEADER: usize = 20;
// Sections, by their place in docs/formats.md.
const NAMES: usize = 1;
const WORDS: usize = 2;
const POSTINGS: usize = 3;
const FACTS: usize = 4;
const SUBJECTS: usize = 10;
const SUMMARY_TERMS: usize = 11;

/// Where a section other than the first lies.
fn section(index: &[u8], number: usize) -> Range<usize> {
    let end_of = |number: usize| u64::from_le_bytes(index[HEADER + 8 * number..][..8].try_into().unwrap()) as usize;
    end_of(number - 1)..end_of(number)
}

fn starter() -> Vec<u8> {
    IndexBuilder::new().source(format!("{REPOSITORY}/manifests")).build().unwrap().as_bytes().to_vec()
}

#[test]
fn any_damage_is_refused() {
    let bytes = starter();
    assert!(Index::from_bytes(bytes.clone()).is_ok());
    for at in (0..8).chain(16..200).chain((200..bytes.len()).step_by(97)) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x20;
        assert_eq!(Index::from_bytes(damaged).unwrap_err(), IndexFault::Damaged, "byte {at}");
        assert_eq!(Index::from_bytes(bytes[..at].to_vec()).unwrap_err(), IndexFault::Damaged, "cut at {at}");
    }
}

/// The hook skips the checksum, so this test recomputes it. An fst may panic on damage; nothing else may.
#[test]
fn damage_behind_a_right_checksum_is_routed_over() {
    let route = |mut bytes: Vec<u8>| {
        let checksum = crc32fast::hash(&bytes[HEADER..]);
        bytes[16..HEADER].copy_from_slice(&checksum.to_le_bytes());
        asf::Router::new(Index::from_bytes(bytes).unwrap()).find("`ledger`: reconcile january").ranking
    };
    for (good, fsts) in [(FORMAT_1, NAMES..=WORDS), (FORMAT_2, WORDS..=WORDS)] {
        let in_fst = |at: &usize| fsts.clone().any(|fst| section(good, fst).contains(at));
        let places = (section(good, NAMES).start..good.len()).filter(|at| !in_fst(at));
        for (at, flip) in places.flat_map(|at| [(at, 0x01), (at, 0xF0)]) {
            assert!(route([&good[..at], &[good[at] ^ flip], &good[at + 1..]].concat()).len() <= 3);
        }
        // With the facts cut out, no skill is left for the names and the postings to lead to.
        let mut emptied = good.to_vec();
        emptied.copy_within(HEADER + 8 * POSTINGS..HEADER + 8 * FACTS, HEADER + 8 * FACTS);
        assert!(route(emptied).is_empty());
    }
}

#[test]
fn a_later_format_is_told_from_damage() {
    let mut bytes = starter();
    bytes[8] = 200;
    assert!(matches!(Index::from_bytes(bytes), Err(IndexFault::Newer { found: 200, .. })));
}

#[test]
fn the_bytes_do_not_depend_on_the_number_of_threads() {
    let home = Home::new();
    for n in 0..40 {
        home.skill(&format!("skills/s-{n}"), &format!("description: Widget number{n}"), &format!("See s-{}.", n / 2));
    }
    let built = |threads: &str| {
        let output =
            home.command(&["ingest", "skills", "--out", threads]).env("RAYON_NUM_THREADS", threads).output().unwrap();
        assert!(output.status.success());
        std::fs::read(home.path(&format!("{threads}/index.asf"))).unwrap()
    };
    assert!(built("1") == built("7"));
}

#[cfg(unix)]
#[test]
fn an_open_index_survives_its_replacement() {
    let home = Home::new();
    home.skill("skills/old", "description: Reconcile ledgers", "");
    ingest(&home).exits(0);
    let router = asf::Router::new(Index::open(home.path("index")).unwrap());
    home.skill("skills/old", "description: Sort socks", "");
    ingest(&home).exits(0);
    assert_eq!(router.find("ledger").bundle[0].description, "Reconcile ledgers");
}

#[test]
fn an_index_of_each_format_opens_whole() {
    let written: Vec<serde_json::Value> = serde_json::from_str(include_str!("fixtures/ledgers.json")).unwrap();
    for bytes in [FORMAT_1, FORMAT_2] {
        let router = asf::Router::new(Index::from_bytes(bytes).unwrap());
        for task in ["reconcile", "january", "`bookkeeper`"] {
            let answer = router.find(task);
            let steps: Vec<_> = answer.plan.iter().map(|step| step.id.as_str()).collect();
            assert_eq!(steps, ["auth", "ledger"], "{task}");
            assert_eq!(answer.plan[1].takes[0].input, "token:string");
            assert_eq!(answer.warnings, ["`ledger` needs `absent`, which is not installed"]);
        }
        assert!(router.find("send money").bundle.is_empty());
        let stored = router.manifest("ledger").unwrap();
        for key in ["name", "description", "version", "inputSchema"] {
            assert_eq!(stored[key], written[1][key]);
        }
    }
}

/// The formats store phrases, pairs, written forms and names differently. Both were compiled from `wording.json`.
#[test]
fn both_formats_rank_alike() {
    let routers = [&include_bytes!("fixtures/wording-1.asf")[..], include_bytes!("fixtures/wording-2.asf")]
        .map(|bytes| asf::Router::new(Index::from_bytes(bytes).unwrap()));
    for (task, best) in [
        ("please close the books", "ledger"),
        ("请做月末结账吧", "ledger"),
        ("this pull request", "review-code"),
        ("the excellence table", "quality"),
        ("the Excel table in React", "excel-react"),
        ("use `second opinion`", "review-code"),
        ("reconcle them", "ledger"),
    ] {
        let [first, second] = routers.each_ref().map(|router| serde_json::json!(router.find(task).ranking));
        assert_eq!(first[0]["id"], best, "{task}");
        assert_eq!(first, second, "{task}");
    }
}

/// An index that was made with other terms routes worse, and only its analyzer's version shows that.
#[test]
fn other_terms_need_a_new_analyzer_version() {
    let description =
        "Reconciles parseHTML ledgers in C++. Use for \"close the books\". Not for taxes. Сверка 周报 café";
    // The last of the technologies moves whenever another comes or goes.
    let manifest = serde_json::json!({"id": "godot-scene-patterns", "description": description});
    let index = IndexBuilder::new().manifest(manifest).build().unwrap();
    let bytes = index.as_bytes();
    let analyzer = u32::from_le_bytes(bytes[12..16].try_into().unwrap());
    let analyzed = [NAMES, WORDS, POSTINGS, FACTS, SUBJECTS, SUMMARY_TERMS].map(|it| &bytes[section(bytes, it)]);
    assert_eq!(
        (analyzer, crc32fast::hash(&analyzed.concat())),
        (4, 2_691_753_003),
        "raise ANALYZER_VERSION, then update both"
    );
}
