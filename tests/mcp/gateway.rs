//! The gateway between clients and servers that misbehave.

use std::thread::sleep;
use std::time::Duration;

use serde_json::{Value, json};

use crate::client::{HttpServer, StdioClient, content, request};
use crate::support::Home;
use crate::upstream::{TRANSPORTS, Transport, Upstream, tool};

const UPSTREAM: [&str; 2] = ["--upstream", "servers.json"];

fn home_with(servers: Value) -> Home {
    let home = Home::new();
    home.write("servers.json", json!({"mcpServers": servers}).to_string());
    home
}

/// A gateway in front of one server called `db`.
fn gateway(upstream: &Upstream) -> (StdioClient, Home) {
    let home = home_with(json!({"db": upstream.entry()}));
    (StdioClient::start(&home, &UPSTREAM), home)
}

/// The sorted names of the tools that a search finds, and its warnings.
fn search(client: &mut StdioClient, task: &str) -> (Vec<String>, String) {
    client.send(request(1, "tools/call", json!({"name": "search_tools", "arguments": {"task": task, "maxTools": 20}})));
    let found = content(&client.reply());
    let name = |tool: &Value| tool["name"].as_str().unwrap().to_owned();
    let mut names: Vec<_> = found["tools"].as_array().unwrap().iter().map(name).collect();
    names.sort();
    (names, found["warnings"].to_string())
}

fn text(reply: &Value) -> &str {
    reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{reply}"))
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

/// `template` with `bytes` in place of its `@`.
fn splice(template: &str, bytes: &[u8]) -> Vec<u8> {
    let (before, after) = template.split_once('@').unwrap();
    [before.as_bytes(), bytes, after.as_bytes()].concat()
}

const NOT_UNICODE: [&[u8]; 3] = [br"\ud83d", br"\ude00", b"\xE9"];

#[test]
fn a_reply_that_is_not_unicode_arrives_with_a_replacement_character() {
    for transport in TRANSPORTS {
        let upstream = Upstream::start(transport);
        let (mut client, _home) = gateway(&upstream);
        for bytes in NOT_UNICODE {
            upstream
                .answers_raw("tools/call", splice(r#""result":{"content":[{"type":"text","text":"caf@!"}]}"#, bytes));
            assert_eq!(text(&client.call("db__peek", json!({}))), "caf\u{FFFD}!", "{transport:?}");
        }
    }
}

#[test]
fn a_reply_that_cannot_be_read_fails_only_its_own_call() {
    let unreadable = [
        format!(r#""result":{{"content":[],"structuredContent":{{"a":{}}}}}"#, nested(130)),
        format!(r#""result":{}"#, nested(100_000)),
        r#""result":{"content":[{"type":"text","text":"cut off"#.to_owned(),
        r#""result":{"content":[],"structuredContent":{"mean":NaN}}"#.to_owned(),
        r#""neither":1"#.to_owned(),
    ];
    for transport in TRANSPORTS {
        let upstream = Upstream::start(transport);
        upstream.answers("tools/list", json!({"tools": [tool("peek", "Peek"), tool("odd", "Odd")]}));
        let (mut client, _home) = gateway(&upstream);
        for members in &unreadable {
            upstream.answers_raw("tools/call odd", members.as_str());
            let reply = client.call("db__odd", json!({}));
            assert!(reply["error"]["message"].to_string().contains("cannot read the reply"), "{transport:?} {reply}");
            assert_eq!(text(&client.call("db__peek", json!({}))), "fine");
        }
        assert_eq!(upstream.received("initialize").len(), 1);
    }
}

#[test]
fn a_reply_over_the_size_limit_is_an_error() {
    for transport in TRANSPORTS {
        let upstream = Upstream::start(transport);
        let long = "x".repeat(17 << 20);
        upstream.answers("tools/list", json!({"tools": [tool("peek", "Peek"), tool("dump", "Dump")]}));
        upstream
            .answers_raw("tools/call dump", format!(r#""result":{{"content":[{{"type":"text","text":"{long}"}}]}}"#));
        let (mut client, _home) = gateway(&upstream);
        let reply = client.call("db__dump", json!({}));
        assert!(reply["error"].is_object() || reply["result"]["isError"] == true, "{transport:?}");
        assert_eq!(text(&client.call("db__peek", json!({}))), "fine");
    }
}

#[test]
fn every_request_of_a_client_is_answered() {
    let upstream = Upstream::start(Transport::Json);
    let (mut client, home) = gateway(&upstream);
    let server = HttpServer::start(&home, &UPSTREAM);
    let session = server.new_session();
    let mut replies = |argument: &[u8]| {
        let call =
            r#"{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"db__peek","arguments":{"x":@}}}"#;
        client.send(splice(call, argument));
        [client.reply(), server.reply(&session, splice(call, argument))]
    };
    for bytes in NOT_UNICODE {
        assert_eq!(replies(&splice(r#""caf@""#, bytes)).each_ref().map(text), ["fine"; 2]);
    }
    assert!(upstream.received("tools/call").iter().all(|call| call.contains("caf\u{FFFD}")));
    for argument in [&nested(130), "NaN", "\"a\tb\""] {
        for reply in replies(argument.as_bytes()) {
            assert_eq!((&reply["id"], &reply["error"]["code"]), (&json!("a"), &json!(-32700)), "{reply}");
        }
    }
    for (line, id) in [("{bad", Value::Null), (r#"{"method":"ping","params":{"a":NaN},"id":6}"#, json!(6))] {
        client.send(line);
        let reply = client.reply();
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&id, &json!(-32700)), "{reply}");
        assert!(server.send("POST", &session, line).contains("-32700"));
    }
}

#[test]
fn numbers_pass_unchanged_in_both_directions() {
    let numbers = "[123456789012345678901,-9007199254740993,0.1234567890123456789012,1.10,1e+400]";
    let result = format!(r#""result":{{"content":[],"structuredContent":{{"n":{numbers}}}}}"#);
    for transport in TRANSPORTS {
        let upstream = Upstream::start(transport);
        let mut peek = tool("peek", "Peek");
        peek["annotations"] = json!({"readOnlyHint": true});
        upstream.answers("tools/list", json!({"tools": [peek]})).answers_raw("tools/call", result.as_str());
        let (mut client, home) = gateway(&upstream);
        let server = HttpServer::start(&home, &UPSTREAM);
        let session = server.new_session();
        let direct = json!({"name": "db__peek", "arguments": {"n": "@"}});
        let through = |name| json!({"name": name, "arguments": direct});
        for params in [through("call_tool"), through("call_read_only_tool"), direct.clone()] {
            let call = request(1, "tools/call", params).replace(r#""@""#, numbers);
            client.send(&call);
            for reply in [client.raw_reply(), server.send("POST", &session, &call)] {
                assert!(reply.contains(numbers), "{transport:?} {reply}");
            }
        }
        assert_eq!(upstream.received("tools/call").iter().filter(|call| call.contains(numbers)).count(), 6);
    }
}

#[test]
fn a_call_that_is_never_answered_ends_at_its_deadline() {
    for transport in TRANSPORTS {
        let upstream = Upstream::start(transport);
        upstream.ignores("tools/call");
        let mut entry = upstream.entry();
        entry["tool_timeout_sec"] = json!(0.2);
        let home = home_with(json!({"db": entry}));
        let reply = StdioClient::start(&home, &UPSTREAM).call("db__peek", json!({}));
        assert!(text(&reply).contains("server `db`: no answer in 200ms"), "{transport:?} {reply}");
    }
}

#[test]
fn a_bad_tool_costs_only_itself() {
    let tools = json!([
        tool("good", "Read the ledger"),
        {"name": "no_schema", "description": "Read the ledger", "inputSchema": null},
        {"name": "loose", "description": "Read the ledger", "inputSchema": {"required": null}, "annotations": "none"},
        {"name": "array", "description": "Read the ledger", "inputSchema": {"type": "array"}},
        {"description": "Read the ledger"},
        7,
        {"name": "deep", "description": "Read the ledger", "inputSchema": {"type": "object", "default": "DEEP"}},
        {"name": "infinite", "inputSchema": {"type": "object", "default": "INFINITY"}},
        tool("emoji", "Read the\tledger @"),
    ]);
    let tools = tools.to_string().replace(r#""DEEP""#, &nested(130));
    let tools = tools.replace(r#""INFINITY""#, "-Infinity").replace(r"\t", "\t");
    for transport in TRANSPORTS {
        let upstream = Upstream::start(transport);
        upstream.answers_raw("tools/list", splice(&format!(r#""result":{{"tools":{tools}}}"#), br"\ud83d"));
        let (mut client, home) = gateway(&upstream);
        let (found, warnings) = search(&mut client, "read the ledger");
        assert_eq!(found, ["db__emoji", "db__good", "db__loose", "db__no_schema"], "{transport:?}");
        assert!(
            warnings.contains("left out 5 of its tools as malformed: `array`") && warnings.contains("`deep`"),
            "{warnings}"
        );
        assert_eq!(text(&client.call("db__no_schema", json!({}))), "fine");
        let listed = client.ask("tools/list", json!({}));
        let listed = listed["result"]["tools"].as_array().unwrap();
        assert!(listed.iter().all(|tool| tool["inputSchema"]["type"] == "object"));
        home.asf(&["ingest", "--mcp", "servers.json"]).exits(0).says("db: 4 tools").says("left out 5 of its tools");
    }
}

#[test]
fn a_bad_page_costs_only_itself_and_the_list_is_not_saved() {
    let endless = r#""result":{"tools":[],"nextCursor":"2"}"#;
    for second_page in [r#""error":{"code":1,"message":"down"}"#, r#""result":{"tools":"none"}"#, endless] {
        let upstream = Upstream::start(Transport::Json);
        upstream.answers("tools/list", json!({"tools": [tool("peek", "Peek at the ledger")], "nextCursor": "2"}));
        upstream.answers_raw("tools/list 2", second_page);
        let (mut client, home) = gateway(&upstream);
        let (found, warnings) = search(&mut client, "ledger");
        assert_eq!(found, ["db__peek"]);
        assert!(warnings.contains("cannot list its tools in full"), "{warnings}");
        assert_eq!(text(&client.call("db__peek", json!({}))), "fine");

        upstream.answers("tools/list 2", json!({"tools": [tool("sum", "Sum the ledger")]}));
        assert_eq!(search(&mut StdioClient::start(&home, &UPSTREAM), "ledger").0, ["db__peek", "db__sum"]);
    }
}

#[test]
fn the_empty_list_of_a_server_that_is_warming_up_is_not_kept() {
    let upstream = Upstream::start(Transport::Stdio);
    let (empty, full) = (json!({"tools": []}), json!({"tools": [tool("peek", "Peek at the ledger")]}));
    upstream.answers("tools/list", empty.clone());
    let (mut first, home) = gateway(&upstream);
    assert!(search(&mut first, "ledger").0.is_empty());
    let mut second = StdioClient::start(&home, &UPSTREAM);
    upstream.answers("tools/list", full);
    assert_eq!(search(&mut second, "ledger").0, ["db__peek"]);
    assert_eq!(search(&mut first, "ledger").0, ["db__peek"]);

    home.asf(&["ingest", "--mcp", "servers.json"]).exits(0);
    upstream.answers("tools/list", empty);
    home.asf(&["ingest", "--mcp", "servers.json"]).exits(0).says("db: 0 tools");
    home.asf(&["show", "peek"]).exits(0);
}

#[test]
fn searches_that_arrive_together_share_one_timeout() {
    let (hanging, working) = (Upstream::start(Transport::Json), Upstream::start(Transport::Json));
    hanging.ignores("initialize");
    let mut entry = hanging.entry();
    entry["timeout"] = json!(2000);
    let home = home_with(json!({"hangs": entry, "db": working.entry()}));
    let mut client = StdioClient::start(&home, &UPSTREAM);
    for id in 1..=5 {
        client.send(request(id, "tools/call", json!({"name": "search_tools", "arguments": {"task": "ledger"}})));
    }
    for _ in 1..=5 {
        let found = content(&client.reply());
        assert_eq!(found["tools"][0]["name"], "db__peek");
        assert!(found["tools"][0]["confidence"].as_f64().is_some_and(|it| (0.0..=1.0).contains(&it)), "{found}");
        assert!(found["warnings"][0].as_str().unwrap().starts_with("server `hangs`: no answer in 2s"), "{found}");
    }
    assert_eq!([&hanging, &working].map(|upstream| upstream.received("initialize").len()), [1, 1]);
}

#[test]
#[cfg(target_os = "linux")]
fn the_memory_of_clients_that_leave_is_freed() {
    let home = home_with(json!({"db": {"command": "unused"}}));
    let server = HttpServer::start(&home, &UPSTREAM);
    let listening = server.new_session();
    let _stream = server.open("GET", &listening, "");
    // Half of the clients end their session, and half just go.
    let visit = |clients: u32| {
        for client in 0..clients {
            let session = server.new_session();
            if client % 2 == 0 {
                server.send("DELETE", &session, "");
            }
        }
        server.resident_kilobytes()
    };
    let (before, after) = (visit(600), visit(2000));
    // Either half would add over 30 MB if it were kept. The allocator accounts for some growth.
    assert!(after < before + 20_000, "{before} kB became {after} kB");
    assert_eq!(server.reply(&listening, request(1, "ping", json!({})))["result"], json!({}));
}

#[test]
fn what_can_be_read_of_a_loose_reply_arrives() {
    let good = r#"{"type":"text","text":"good","annotations":{"priority":"high"}}"#;
    for transport in TRANSPORTS {
        let upstream = Upstream::start(transport);
        upstream.answers("tools/list", json!({"tools": [], "nextCursor": 2}));
        upstream.answers("tools/list 2", json!({"tools": [tool("peek", "Peek")]}));
        let (mut client, _home) = gateway(&upstream);
        let mut call = |members: &str| {
            upstream.answers_raw("tools/call", members);
            client.call("db__peek", json!({}))
        };
        assert_eq!(
            text(&call("\"result\":{\"content\":[{\"type\":\"text\",\"text\":\"a\t\\\"NaN\"}]},\"error\":null")),
            "a\t\"NaN"
        );
        assert_eq!(call(r#""error":"quota exceeded""#)["error"]["message"], "quota exceeded");
        let reply = call(&format!(r#""result":{{"content":[{good},{{"type":"video"}}]}}"#));
        assert_eq!(text(&reply), "good");
        assert!(reply["result"]["content"][1]["text"].as_str().unwrap().contains("video"), "{reply}");
    }
}

#[test]
fn a_server_that_fails_to_list_its_tools_again_keeps_them_and_its_connection() {
    let upstream = Upstream::start(Transport::Stdio);
    // The end of this reply is a notification on a line of its own.
    let announcing =
        "\"result\":{\"content\":[]}}\n{\"jsonrpc\":\"2.0\",\"method\":\"notifications/tools/list_changed\"";
    upstream.answers_raw("tools/call", announcing);
    let (mut client, _home) = gateway(&upstream);
    client.call("db__peek", json!({}));
    upstream.answers_raw("tools/list", r#""error":{"code":1,"message":"busy"}"#);
    while upstream.received("tools/list").len() < 2 {
        assert_eq!(client.call("db__peek", json!({}))["result"]["content"], json!([]));
    }
    assert_eq!(upstream.received("initialize").len(), 1);
}

fn wait_for(upstream: &Upstream, method: &str, count: usize) {
    let has_arrived = |_| {
        sleep(Duration::from_millis(20));
        upstream.received(method).len() >= count
    };
    assert!((0..3000).any(has_arrived), "{method} did not arrive {count} times");
}

#[test]
fn a_failed_http_call_does_not_end_the_others() {
    let upstream = Upstream::start(Transport::Json);
    upstream.answers("tools/list", json!({"tools": [tool("slow", "Slow"), tool("odd", "Odd"), tool("peek", "Peek")]}));
    upstream.ignores("tools/call slow").breaks("odd");
    let mut entry = upstream.entry();
    entry["tool_timeout_sec"] = json!(4);
    let home = home_with(json!({"db": entry}));
    let mut client = StdioClient::start(&home, &UPSTREAM);
    client.send(request(2, "tools/call", json!({"name": "db__slow"})));
    wait_for(&upstream, "tools/call", 1);
    client.send(request(3, "tools/call", json!({"name": "db__odd"})));
    let mut replies = [client.reply(), client.reply()];
    replies.sort_by_key(|reply| reply["id"].as_u64());
    assert!(text(&replies[0]).contains("no answer in 4s") && text(&replies[1]).contains("502"), "{replies:?}");
    assert_eq!(text(&client.call("db__peek", json!({}))), "fine");
}

#[test]
fn a_call_fails_when_its_server_dies_although_a_child_holds_the_pipes() {
    let upstream = Upstream::start(Transport::Stdio);
    upstream.ignores("tools/call");
    let mut entry = upstream.entry();
    entry["args"][1] = "exec 3<>/dev/tcp/127.0.0.1/$0; cat <&3 & \
                        while read -r line; do [[ $line == *tools/call* ]] && exit; printf '%s\\n' \"$line\" >&3; done"
        .into();
    let home = home_with(json!({"db": entry}));
    let reply = StdioClient::start(&home, &UPSTREAM).call("db__peek", json!({}));
    assert!(text(&reply).contains("the connection was lost"), "{reply}");
}

#[test]
fn servers_that_hang_do_not_keep_the_others_from_starting() {
    let upstream = Upstream::start(Transport::Json);
    upstream.ignores("initialize");
    let mut entry = upstream.entry();
    entry["startup_timeout_sec"] = json!(120);
    let home = home_with((0..12).map(|number| (format!("s{number}"), entry.clone())).collect());
    let mut client = StdioClient::start(&home, &UPSTREAM);
    client.send(request(1, "tools/call", json!({"name": "search_tools", "arguments": {"task": "ledger"}})));
    wait_for(&upstream, "initialize", 12);
}
