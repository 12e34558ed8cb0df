//! Draws the benchmarks' tables, read from standard input, as an SVG chart on standard output.
//!
//! There is one bar for each row whose target is to be at least 1.5 times as fast as its peer.

use anyhow::{Result, ensure};
use svg::Document;
use svg::node::element::{Rectangle, Text};

const LABELS: f64 = 560.0;
const BARS: f64 = 340.0;
const LINE: f64 = 22.0;
const LARGEST_RATIO: f64 = 32.0;

struct Bar {
    label: String,
    ratio: f64,
    target: f64,
}

/// From a row such as `| work | 1 ms | peer: 3 ms | 3.00× (≥ 2×) | ...`. Work that starts with "…"
/// goes on from `subject`, the last that did not.
fn bar<'a>(row: &'a str, subject: &mut &'a str) -> Option<Bar> {
    let [_, work, _, peer, verdict, ..] = row.split('|').map(str::trim).collect::<Vec<_>>()[..] else {
        return None;
    };
    if !work.starts_with('…') {
        *subject = work;
    }
    let work = work.replace('…', &(subject.split(", ").take(2).collect::<Vec<_>>().join(", ") + ","));
    let mut ratios = verdict.split(' ').filter_map(|word| word.split_once('×')?.0.parse().ok());
    let label = format!("{work}, against {}", peer.rsplit_once(": ")?.0).replace('`', "");
    Some(Bar { label, ratio: ratios.next()?, target: ratios.next().filter(|target| *target >= 1.5)? })
}

/// The scale is logarithmic, and starts at the peer's speed.
fn length(ratio: f64) -> f64 {
    (BARS * ratio.clamp(1.0, LARGEST_RATIO).log(LARGEST_RATIO)).round()
}

fn text(content: &str, x: f64, line: f64) -> Text {
    Text::new(content).set("x", x).set("y", LINE * line + 16.0)
}

fn rectangle(x: f64, line: f64, width: f64, colour: &str) -> Rectangle {
    let rectangle = Rectangle::new().set("x", x).set("y", LINE * line + 4.0);
    rectangle.set("width", width).set("height", LINE - 6.0).set("fill", colour)
}

fn main() -> Result<()> {
    let input = std::io::read_to_string(std::io::stdin())?;
    let background = Rectangle::new().set("width", "100%").set("height", "100%").set("fill", "white");
    let title = text("Times as fast as the peer, on a log scale. The black mark is the target.", 8.0, 0.0);
    let mut chart = Document::new().add(background).add(title);
    let (mut line, mut device, mut drawn, mut subject) = (1.0, "", "", "");
    for row in input.lines() {
        device = row.strip_prefix("#### ").and_then(|it| it.split_once(" on ")).map_or(device, |it| it.1);
        let Some(Bar { label, ratio, target }) = bar(row, &mut subject) else { continue };
        if std::mem::replace(&mut drawn, device) != device {
            chart = chart.add(text(device, 8.0, line + 0.3).set("font-weight", "bold"));
            line += 1.3;
        }
        chart = chart
            .add(text(&label, LABELS - 8.0, line).set("text-anchor", "end"))
            .add(rectangle(LABELS, line, length(ratio), if ratio < target { "#e69f00" } else { "#56b4e9" }))
            .add(rectangle(LABELS + length(target) - 1.0, line, 2.0, "black"))
            .add(text(&format!("{ratio}×"), LABELS + length(ratio.max(target)) + 6.0, line));
        line += 1.0;
    }
    ensure!(!drawn.is_empty(), "the input has no table from the benchmarks");
    let chart = chart.set("viewBox", (0.0, 0.0, LABELS + BARS + 60.0, (LINE * line + 8.0).round()));
    Ok(svg::write(std::io::stdout(), &chart.set("font-family", "sans-serif").set("font-size", 13))?)
}
