//! Gives a build log the user's own file names and line numbers. NVIDIA's ignores `#line`, and
//! counts the lines of the whole text.

use super::scan;

const WHOLE_TEXT: &str = "<kernel>:";

/// A `#line` directive: where it is in the whole text, and what it says of the next line.
struct Mark {
    at: usize,
    line: usize,
    file: String,
}

fn marks(text: &str) -> Vec<Mark> {
    let (mut marks, mut counted, mut at) = (vec![Mark { at: 0, line: 1, file: "source".into() }], 0, 1);
    for directive in scan::directives(text).0.iter().filter(|directive| directive.name == "line") {
        at += text[counted..directive.line.end].matches('\n').count();
        counted = directive.line.end;
        let (line, file) = directive.rest.split_once(' ').unwrap_or((&directive.rest, ""));
        let file = match file.trim().trim_matches('"') {
            "" => marks[marks.len() - 1].file.clone(),
            file => file.replace("\\\\", "\\"),
        };
        marks.extend(line.parse().ok().map(|line| Mark { at, line, file }));
    }
    marks
}

pub(super) fn relocate(log: &str, text: &str) -> String {
    let marks = marks(text);
    let relocated = |entry: &str| {
        let (at, rest) = entry.strip_prefix(WHOLE_TEXT)?.split_once(':')?;
        let at: usize = at.parse().ok()?;
        let mark = &marks[marks.partition_point(|mark| mark.at < at).checked_sub(1)?];
        Some(format!("{}:{}:{rest}", mark.file, mark.line.saturating_add(at - mark.at - 1)))
    };
    log.split_inclusive('\n').map(|entry| relocated(entry).unwrap_or_else(|| entry.into())).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_of_the_whole_text_become_those_of_their_files() {
        let text = "a\n#line 1 \"one.h\"\nb\n/*\n#line 9 \"no.h\"\n*/ c\n#line 40\nd";
        let log = "<kernel>:1:2: a\n<kernel>:3:1: b\n<kernel>:6:4: c\n  c\n<kernel>:8:1: d\n<kernel>:0:0:\nx.h:3:1: e";
        let expected =
            "source:1:2: a\none.h:1:1: b\none.h:4:4: c\n  c\none.h:40:1: d\n<kernel>:0:0:\nx.h:3:1: e";
        assert_eq!(super::relocate(log, text), expected);
    }
}
