//! Findings as a SARIF 2.1.0 log, which code scanning services show beside the lines at fault.

use std::collections::BTreeMap;
use std::path::Path;

use asf_audit::Finding;
use serde_json::{Value, json};

pub fn log(findings: &[Finding]) -> Value {
    let rule = |finding: &Finding| {
        json!({
            "id": finding.rule,
            "defaultConfiguration": {"level": finding.severity},
            "properties": {"tags": [finding.aspect]},
        })
    };
    let rules: BTreeMap<&str, Value> = findings.iter().map(|finding| (finding.rule, rule(finding))).collect();
    let result = |finding: &Finding| {
        json!({
            "ruleId": finding.rule,
            "level": finding.severity,
            "message": {"text": plain(&format!("{}; {}", finding.message, finding.help))},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri(&finding.path)},
                "region": {"startLine": finding.line},
            }}],
        })
    };
    let driver = json!({"name": "asf", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules.values())});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": Vec::from_iter(findings.iter().map(result))}],
    })
}

/// In a SARIF message, square brackets make a link and braces a placeholder.
fn plain(text: &str) -> String {
    text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")
}

/// A relative path stays relative, so that it is found in a checkout elsewhere.
fn uri(path: &str) -> String {
    let is_absolute = Path::new(path).is_absolute();
    let escape = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) => char::from(byte).to_string(),
        b':' if is_absolute => ":".to_owned(),
        _ => format!("%{byte:02X}"),
    };
    let escaped: String = path.replace(std::path::MAIN_SEPARATOR, "/").bytes().map(escape).collect();
    if is_absolute { format!("file:///{}", escaped.trim_start_matches('/')) } else { escaped }
}
