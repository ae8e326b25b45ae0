//! The settings of a calendar source.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de};

use super::Literal;
use super::attributes::{Mark, is_default};

/// A source with a row for each day.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Calendar {
    /// The first day, such as 2024-01-01.
    pub from: Option<Literal>,
    /// The last day, or `{ query = "…" }` for the day that a query gives.
    pub to: Option<LastDay>,
    /// Each adds a `day_name_…` and a `month_name_…` column: "es", "pt-BR".
    #[serde(skip_serializing_if = "is_default")]
    pub languages: Vec<String>,
    /// The first day of the week.
    #[serde(skip_serializing_if = "is_default")]
    pub week_start: WeekStart,
    /// The month, 1 to 12, in which the fiscal year starts. Default: 1.
    #[schemars(range(min = 1, max = 12))]
    pub fiscal_start_month: Option<u32>,
    /// Whether a fiscal year is named for the calendar year of its end or of its start.
    #[serde(skip_serializing_if = "is_default")]
    pub fiscal_year_name: FiscalYearName,
    /// The weeks in a quarter's periods, for fiscal years of 52 or 53 whole weeks. Default: periods
    /// are months.
    pub fiscal_pattern: Option<FiscalPattern>,
    /// A CSV file or Excel workbook of dates and their names, relative to the config's folder.
    #[schemars(transform = Mark::File("the holidays"))]
    pub holidays: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WeekStart {
    #[default]
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FiscalYearName {
    #[default]
    End,
    Start,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum FiscalPattern {
    #[serde(rename = "4-4-5")]
    FourFourFive,
    #[serde(rename = "4-5-4")]
    FourFiveFour,
    #[serde(rename = "5-4-4")]
    FiveFourFour,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum LastDay {
    Day(Literal),
    Query { query: String },
}

impl<'de> Deserialize<'de> for LastDay {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = toml::Value::deserialize(deserializer)?;
        if let Some(query) = value.get("query").and_then(toml::Value::as_str) {
            return Ok(Self::Query {
                query: query.into(),
            });
        }
        match value {
            toml::Value::Datetime(day) => Ok(Self::Day(Literal::Time(day))),
            toml::Value::String(day) => Ok(Self::Day(Literal::Text(day))),
            toml::Value::Integer(day) => Ok(Self::Day(Literal::Integer(day))),
            _ => Err(de::Error::custom(
                "expected a date such as 2030-12-31, or { query = \"…\" }",
            )),
        }
    }
}

impl JsonSchema for LastDay {
    fn schema_name() -> Cow<'static, str> {
        "LastDay".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": ["string", "number", "object"],
            "properties": {
                "query": {
                    "description": "A query that gives one date, on the source's connection.",
                    "type": "string",
                    (Mark::KEYWORD): Mark::Verbatim
                }
            },
            "additionalProperties": false
        })
    }
}
