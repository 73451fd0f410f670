//! Named fields, printed as text or as JSON.

use std::fmt::Display;

use byname::text::Printable;

#[derive(Default)]
pub struct Report(Vec<(&'static str, Field)>);

enum Field {
    Text(String),
    Json(String),
    List(Vec<Report>),
}

impl Report {
    pub fn text(self, name: &'static str, value: impl Display) -> Self {
        self.with(name, Field::Text(value.to_string()))
    }

    pub fn text_if(self, name: &'static str, value: Option<impl Display>) -> Self {
        value.into_iter().fold(self, |report, value| report.text(name, value))
    }

    pub fn text_or_null(self, name: &'static str, value: Option<impl Display>) -> Self {
        self.with(name, value.map_or(Field::Json("null".into()), |it| Field::Text(it.to_string())))
    }

    /// A value that already prints as JSON: a number, a boolean or an identity.
    pub fn json(self, name: &'static str, value: impl Display) -> Self {
        self.with(name, Field::Json(value.to_string()))
    }

    pub fn list(self, name: &'static str, items: impl IntoIterator<Item = Self>) -> Self {
        self.with(name, Field::List(items.into_iter().collect()))
    }

    fn with(mut self, name: &'static str, field: Field) -> Self {
        self.0.push((name, field));
        self
    }

    pub fn to_json(&self) -> String {
        let members = self.0.iter().map(|(name, field)| {
            let value = match field {
                Field::Text(text) => {
                    Printable(serde_json::to_string(text).unwrap_or_default()).to_string()
                }
                Field::Json(json) => json.clone(),
                Field::List(items) => {
                    format!("[{}]", items.iter().map(Self::to_json).collect::<Vec<_>>().join(","))
                }
            };
            ["\"", name, "\":", &value].concat()
        });
        ["{", &members.collect::<Vec<_>>().join(","), "}"].concat()
    }

    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (name, field) in &self.0 {
            let name = name.replace('_', " ");
            match field {
                Field::Text(value) | Field::Json(value) => {
                    lines.push(format!("{name}: {}", Printable(value)));
                }
                Field::List(items) => {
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
