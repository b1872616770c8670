//! A measurement as one page that loads nothing else.

use asf_audit::measure::Measurement;

pub fn render(measurement: &Measurement) -> serde_json::Result<String> {
    // Without a `<`, no skill's text can close the element that holds it.
    let data = serde_json::to_string(measurement)?.replace('<', "\\u003c");
    let (style, script) = (include_str!("page/page.css"), include_str!("page/page.js"));
    Ok(format!(include_str!("page/page.html"), style = style, data = data, script = script))
}
