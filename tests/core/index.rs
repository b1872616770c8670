//! The index as a file.

use asf::{Index, IndexBuilder, IndexFault};

use crate::ingest;
use crate::support::{Home, REPOSITORY};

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
    let good = include_bytes!("fixtures/format-1.asf");
    let end_of = |section: usize| u64::from_le_bytes(good[20 + 8 * section..][..8].try_into().unwrap()) as usize;
    let route = |mut bytes: Vec<u8>| {
        let checksum = crc32fast::hash(&bytes[20..]);
        bytes[16..20].copy_from_slice(&checksum.to_le_bytes());
        asf::Router::new(Index::from_bytes(bytes).unwrap()).find("`ledger`: reconcile january").ranking
    };
    for (at, flip) in (end_of(2)..good.len()).flat_map(|at| [(at, 0x01), (at, 0xF0)]) {
        assert!(route([&good[..at], &[good[at] ^ flip], &good[at + 1..]].concat()).len() <= 3);
    }
    // With the facts cut out, no skill is left for the names and the postings to lead to.
    let mut emptied = good.to_vec();
    emptied.copy_within(20 + 8 * 3..20 + 8 * 4, 20 + 8 * 4);
    assert!(route(emptied).is_empty());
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

/// The fixture was compiled from the manifests beside it. Never regenerate it: add one for each new format.
#[test]
fn an_index_of_format_one_opens_whole() {
    let router = asf::Router::new(Index::from_bytes(include_bytes!("fixtures/format-1.asf")).unwrap());
    for task in ["reconcile", "january", "`bookkeeper`"] {
        let answer = router.find(task);
        assert_eq!(answer.plan.iter().map(|step| step.id.as_str()).collect::<Vec<_>>(), ["auth", "ledger"], "{task}");
        assert_eq!(answer.plan[1].takes[0].input, "token:string");
        assert_eq!(answer.warnings, ["`ledger` needs `absent`, which is not installed"]);
    }
    assert!(router.find("send money").bundle.is_empty());
    let written: Vec<serde_json::Value> = serde_json::from_str(include_str!("fixtures/format-1.json")).unwrap();
    let stored = router.manifest("ledger").unwrap();
    for key in ["name", "description", "version", "inputSchema"] {
        assert_eq!(stored[key], written[1][key]);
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
    let number = |at: usize| u32::from_le_bytes(bytes[at..][..4].try_into().unwrap()) as usize;
    let from_terms_to_ids = &bytes[number(20 + 8)..number(20 + 8 * 5)];
    assert_eq!(
        (number(12), crc32fast::hash(from_terms_to_ids)),
        (4, 1_663_728_685),
        "raise ANALYZER_VERSION, then update both"
    );
}
