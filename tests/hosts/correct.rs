//! `asf mute`, `unmute`, `pin`, `unpin`, `trigger` and `config`.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::user::*;

const CONFIG: &str = ".asf/config.toml";
const UNRELATED: &str = "hm, the numbers are off again";

/// The skills suggested for a prompt in the open conversation.
fn suggested(user: &User, prompt: &str) -> String {
    let reply = user.send("claude", "UserPromptSubmit", json!({"prompt": prompt}));
    reply["systemMessage"].as_str().unwrap_or_default().trim_start_matches("asf suggested: ").to_owned()
}

fn with_config(text: &str) -> User {
    let user = User::with_skills(".claude");
    user.write(CONFIG, text);
    user
}

#[test]
fn each_correction_counts_from_the_next_prompt_of_an_open_conversation() {
    for scope in [&[][..], &["--project"]] {
        let user = User::installed("claude");
        let asf = |args: &[&str]| user.ok(&[args, scope].concat()).prints("It counts from your next prompt");
        user.start("claude");
        assert_eq!(suggested(&user, UNRELATED), "");
        asf(&["mute", "books"]);
        assert_eq!(suggested(&user, LEDGER), "");
        asf(&["unmute", "books"]);
        assert_eq!(suggested(&user, LEDGER), "books");
        asf(&["trigger", "slides", "Numbers are off"]);
        assert_eq!(suggested(&user, UNRELATED), "slides");
        asf(&["trigger", "slides", "--remove"]);
        asf(&["pin", "weather"]);
        assert_eq!(suggested(&user, UNRELATED), "weather");
        asf(&["unpin", "weather"]);
        assert_eq!(user.hint("claude", UNRELATED), "");
    }
}

#[test]
fn a_glob_covers_later_skills_and_an_unmute_makes_an_exception() {
    let user = with_config("");
    user.described(".claude/skills/pottery-wheel", "Centre clay on a wheel");
    user.ok(&["mute", "pottery-*"]).prints("Muted pottery-* (pottery-wheel)");
    user.described(".claude/skills/pottery-kiln", KILN_DESCRIPTION);
    assert!(!user.ok(&["query", KILN]).stdout.contains("pottery-kiln"));
    user.ok(&["mute", "pottery-kiln"]).prints("Already muted");

    user.ok(&["unmute", "Pottery_Kiln"]);
    assert_eq!(user.read(CONFIG), "mute = [\"pottery-*\", \"!pottery-kiln\"]\n");
    user.ok(&["query", KILN]).prints("pottery-kiln");
    user.ok(&["unmute", "pottery-*"]);
    assert_eq!(user.read(CONFIG), "");
    user.ok(&["mute", "django-*"]).says("covers no skill yet");
}

#[test]
fn a_typo_gets_the_nearest_name_and_changes_nothing() {
    let user = with_config("mute = ['long-gone']\n");
    for args in [&["mute", "books", "waether"][..], &["pin", "wether"], &["trigger", "weathre", "rain"]] {
        user.asf(args).exits(1).says("did you mean `weather`?");
    }
    assert!(!user.asf(&["mute", "kubernetes"]).exits(1).stderr.contains("did you mean"));
    user.asf(&["trigger", "books", " "]).exits(1).says("cannot be empty");
    assert_eq!(user.read(CONFIG), "mute = ['long-gone']\n");
    user.ok(&["unmute", "long-gone"]).prints("Unmuted long-gone");
}

#[test]
fn an_edit_keeps_comments_layout_and_line_ends() {
    let cases: [(&str, &[&str], &str); 11] = [
        ("# Mine\n", &["mute", "books"], "# Mine\nmute = [\"books\"]\n"),
        ("Mute = 'slides' # noisy\n", &["mute", "books"], "Mute = ['slides', \"books\"] # noisy\n"),
        ("\u{FEFF}budget = 9 # low\r\n", &["pin", "books"], "\u{FEFF}budget = 9 # low\r\npin = [\"books\"]\r\n"),
        (
            "mute = [\n    'slides', # noisy\n]\n",
            &["mute", "books"],
            "mute = [\n    'slides', # noisy\n    \"books\",\n]\n",
        ),
        ("mute = [\n  'slides' # noisy\n]\n", &["mute", "books"], "mute = [\n  'slides', # noisy\n  \"books\"\n]\n"),
        (
            "mute = [\n  'slides', # noisy\n  'books',\n  # rare\n  'weather',\n]\n",
            &["unmute", "books"],
            "mute = [\n  'slides', # noisy\n  # rare\n  'weather',\n]\n",
        ),
        ("mute = [\n  'books', # noisy\n]\n", &["unmute", "books"], "mute = [\n  # noisy\n]\n"),
        ("mute = ['books', 'slides']\n", &["unmute", "books"], "mute = ['slides']\n"),
        ("# Noisy\nmute = ['books']\n", &["pin", "books"], "# Noisy\nmute = []\npin = [\"books\"]\n"),
        (
            "[triggers] # mine\nBooks = ['tally']\n",
            &["trigger", "books", "TALLY", "C:\\ledger"],
            "[triggers] # mine\nBooks = ['tally', 'C:\\ledger']\n",
        ),
        ("budget = 9\n\n[triggers]\nbooks = ['tally']\n", &["trigger", "books", "tally", "--remove"], "budget = 9\n"),
    ];
    let user = with_config("");
    for (before, args, after) in cases {
        user.write(CONFIG, before);
        user.ok(args);
        assert_eq!(user.read(CONFIG), after);
    }
}

#[test]
fn a_file_that_an_edit_would_damage_is_left_alone() {
    let user = with_config("");
    let cases: [(&[u8], &str); 3] =
        [(b"\nmute = [", "config.toml:2: "), (b"# caf\xE9\n", "not UTF-8"), (b"mute = 3\n", "wrong type")];
    for (bytes, message) in cases {
        user.write(CONFIG, bytes);
        user.asf(&["mute", "books"]).exits(1).says(message);
        assert_eq!(std::fs::read(user.path(CONFIG)).unwrap(), bytes);
    }
    user.write("other.toml", "");
    symlink(user.path("other.toml"), user.path("project/.asf.toml")).unwrap();
    user.asf(&["mute", "books", "--project"]).exits(1).says("is a link");
    assert_eq!(user.read("other.toml"), "");
}

#[test]
fn edits_at_the_same_time_all_count() {
    let user = with_config("");
    std::thread::scope(|scope| {
        for name in ["books", "slides", "weather"] {
            scope.spawn(|| user.ok(&["mute", name]));
        }
    });
    assert_eq!(user.read(CONFIG).matches('"').count(), 6);
}

#[test]
fn the_users_file_has_the_last_word_over_a_projects() {
    let user = with_config("");
    user.ok(&["mute", "books", "--project"]);
    user.ok(&["unmute", "books"]);
    user.ok(&["query", LEDGER]).prints("books");
    user.ok(&["mute", "books", "--project"]).says("overrules this for books");
}

#[test]
fn config_shows_each_value_and_where_it_comes_from() {
    let user = with_config("budget = 900\nusage = false\nmute = ['slides']\n");
    user.write(
        "project/.asf.toml",
        "sensitivity = 'quiet'\nusage = true\nlisting_chars = 0\npin = 'books'\nmute = 'w*'\n",
    );
    let home = user.root().canonicalize().unwrap();
    let shown = user.ok(&["config"]).stdout.replace(home.to_str().unwrap(), "~");
    let shown: Vec<String> = shown.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        shown[1..],
        [
            "user config ~/.asf/config.toml",
            "project config ~/project/.asf.toml (not trusted)",
            "",
            "sensitivity = \"quiet\" # project",
            "budget = 900 # user",
            "max_skills = 5 # default",
            "hint_chars = 2500 # default",
            "listing_chars = 4000 # project, raised from 0 until `asf trust`",
            "usage = false # user",
            "mute = [\"slides\"] # user",
            "pin = [\"books\"] # project, ignored until `asf trust`",
            "mute = [\"w*\"] # project, stops only suggestions until `asf trust`",
        ]
    );
    let report = user.ok(&["config", "--json"]).json();
    assert_eq!(report["trust"], "untrusted");
    assert_eq!(report["values"][1], json!({"key": "budget", "value": 900, "from": "user", "note": null}));
}
