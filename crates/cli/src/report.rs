//! Facts, printed for people or as JSON.

use std::fmt::{self, Display};

use byname::text::Printable;

#[derive(Default)]
pub struct Report(Vec<(&'static str, Fact)>);

enum Fact {
    Text(String),
    Json(String),
    List(Vec<Report>),
}

impl Report {
    pub fn text(self, name: &'static str, value: impl Display) -> Self {
        self.with(name, Fact::Text(value.to_string()))
    }

    pub fn text_if(self, name: &'static str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |report, value| report.text(name, value))
    }

    /// A value that already prints as JSON: a number, a truth value or an identity.
    pub fn json(self, name: &'static str, value: impl Display) -> Self {
        self.with(name, Fact::Json(value.to_string()))
    }

    pub fn list(self, name: &'static str, items: impl IntoIterator<Item = Self>) -> Self {
        self.with(name, Fact::List(items.into_iter().collect()))
    }

    fn with(mut self, name: &'static str, fact: Fact) -> Self {
        self.0.push((name, fact));
        self
    }

    pub fn to_json(&self) -> String {
        let members = self.0.iter().map(|(name, fact)| match fact {
            Fact::Text(text) => {
                format!("\"{name}\":{}", Printable(serde_json::Value::from(&**text)))
            }
            Fact::Json(json) => format!("\"{name}\":{json}"),
            Fact::List(items) => {
                format!(
                    "\"{name}\":[{}]",
                    items.iter().map(Self::to_json).collect::<Vec<_>>().join(",")
                )
            }
        });
        format!("{{{}}}", members.collect::<Vec<_>>().join(","))
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (name, fact) in &self.0 {
            let name = name.replace('_', " ");
            match fact {
                Fact::Text(value) | Fact::Json(value) => {
                    lines.push(format!("{name}: {}", Printable(value)));
                }
                Fact::List(items) => {
                    lines.push(format!("{name}:"));
                    for (index, line) in
                        items.iter().flat_map(|item| item.lines().into_iter().enumerate())
                    {
                        lines.push(format!("  {} {line}", if index == 0 { '-' } else { ' ' }));
                    }
                }
            }
        }
        lines
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines().join("\n"))
    }
}
