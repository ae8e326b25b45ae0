//! What a call of the binary gave, and assertions on it.

use std::collections::BTreeMap;
use std::fmt;
use std::process::Output;

use serde_json::Value;

#[must_use = "say what the call must give"]
pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "\nexit status {:?}\n{}\n{}",
            self.status, self.stdout, self.stderr
        )
    }
}

impl Outcome {
    /// Standard output, which must be exactly one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}{self}"))
    }

    /// The outputs that have rows, for each load.
    #[track_caller]
    pub fn counts(&self) -> Vec<BTreeMap<String, u64>> {
        let of_load = |load: &Value| {
            let mut counts: BTreeMap<String, u64> =
                serde_json::from_value(load["outputs"].clone()).unwrap();
            assert_eq!(
                Some(counts.values().sum()),
                load["read"].as_u64(),
                "the outputs must add up to `read`{self}"
            );
            counts.retain(|_, count| *count > 0);
            counts
        };
        self.json()["loads"]
            .as_array()
            .into_iter()
            .flatten()
            .map(of_load)
            .collect()
    }

    #[track_caller]
    pub fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, Some(status), "{self}");
        self
    }

    /// The run succeeded with counts such as `"new 2, changing 1"`. A semicolon separates loads.
    #[track_caller]
    pub fn gives(&self, counts: &str) -> &Self {
        self.exits(0).counted(counts)
    }

    /// The data was refused, and every row was classified all the same.
    #[track_caller]
    pub fn refuses(&self, counts: &str) -> &Self {
        self.exits(1).counted(counts)
    }

    #[track_caller]
    fn counted(&self, counts: &str) -> &Self {
        let of_load = |load: &str| -> BTreeMap<String, u64> {
            let pairs = load
                .split(',')
                .filter_map(|pair| pair.trim().split_once(' '));
            pairs
                .map(|(output, count)| (output.into(), count.parse().unwrap()))
                .collect()
        };
        assert_eq!(
            self.counts(),
            counts.split(';').map(of_load).collect::<Vec<_>>(),
            "{self}"
        );
        self
    }

    /// A count beside the outputs of the first load, such as `late`.
    #[track_caller]
    pub fn reports(&self, field: &str, count: u64) -> &Self {
        assert_eq!(self.json()["loads"][0][field], count, "{field}{self}");
        self
    }

    #[track_caller]
    pub fn warns(&self, words: &str) -> &Self {
        assert!(
            self.warnings()
                .iter()
                .any(|warning| warning.contains(words)),
            "no warning has {words:?}{self}"
        );
        self
    }

    /// The message and hint of the JSON error hold these words.
    #[track_caller]
    pub fn says(&self, words: &[&str]) -> &Self {
        let error = &self.json()["error"];
        let said = format!(
            "{} {}",
            error["message"].as_str().unwrap(),
            error["hint"].as_str().unwrap_or_default()
        );
        for word in words {
            assert!(said.contains(word), "the error lacks {word:?}{self}");
        }
        self
    }

    /// Neither stream holds this text.
    #[track_caller]
    pub fn never_shows(&self, text: &str) -> &Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} is shown{self}"
        );
        self
    }

    pub fn warnings(&self) -> Vec<String> {
        serde_json::from_value(self.json()["loads"][0]["warnings"].clone()).unwrap()
    }
}
