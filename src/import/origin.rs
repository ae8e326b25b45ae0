//! Where the value of a data flow's column comes from, worked out from the expressions on its way.

use indexmap::{IndexMap, IndexSet};

use super::package::Package;
use super::syntax::{self, Expression, Token};
use super::xml::{Element, Ssis, is_true};
use crate::config::Literal;

pub const DAY: i64 = 86_400_000;
/// Variables may refer to each other, also in a circle.
const MAX_VARIABLES: usize = 32;

#[derive(Clone, PartialEq)]
pub enum Origin {
    /// A column of the source or of a lookup.
    Column {
        name: String,
        default: Option<Literal>,
        is_cut_to_date: bool,
    },
    Constant(Literal),
    Time(Time),
    /// A config cannot say it. The name is that of the column which the user's query has to give.
    Unknown(String),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Time {
    /// `System::CreationDate`.
    pub is_frozen: bool,
    pub is_utc: bool,
    pub is_date: bool,
    /// In milliseconds from the time of the load.
    pub offset: i64,
}

/// An origin with the step that last shaped it.
#[derive(Clone)]
pub struct Traced {
    pub origin: Origin,
    pub component: String,
    pub expression: String,
    /// The variables and parameters whose saved values went into it.
    pub variables: IndexSet<String>,
}

/// A data flow's columns at one place, by lineage id, each with its name there.
pub type Row = IndexMap<String, (String, Traced)>;

impl Origin {
    pub fn column(name: &str) -> Self {
        Self::Column {
            name: name.into(),
            default: None,
            is_cut_to_date: false,
        }
    }

    pub fn constant(&self) -> Option<&Literal> {
        if let Self::Constant(value) = self {
            Some(value)
        } else {
            None
        }
    }

    pub fn time(&self) -> Option<Time> {
        if let Self::Time(time) = self {
            Some(*time)
        } else {
            None
        }
    }

    /// The name of the source's column.
    pub fn name(&self) -> Option<&str> {
        if let Self::Column { name, .. } | Self::Unknown(name) = self {
            Some(name)
        } else {
            None
        }
    }

    /// `ty` is in upper case.
    pub fn cast(self, ty: &str) -> Option<Self> {
        let is_time = ty.contains("DATE") || ty.contains("TIMESTAMP");
        let is_integer =
            ["DT_I", "DT_UI"].iter().any(|start| ty.starts_with(start)) && ty != "DT_IMAGE";
        Some(match self {
            Self::Column {
                name,
                default,
                is_cut_to_date,
            } => Self::Column {
                name,
                default,
                is_cut_to_date: is_cut_to_date || ty == "DT_DBDATE",
            },
            Self::Time(time) if is_time => Self::Time(Time {
                is_date: time.is_date || ty == "DT_DBDATE",
                ..time
            }),
            Self::Time(_) | Self::Unknown(_) => return None,
            Self::Constant(value) => Self::Constant(match value {
                Literal::Null => value,
                Literal::Integer(number) if ty == "DT_BOOL" => Literal::Bool(number != 0),
                Literal::Text(text) if ty == "DT_BOOL" => Literal::Bool(is_true(&text)),
                Literal::Text(text) if is_integer => Literal::Integer(text.trim().parse().ok()?),
                Literal::Text(text) if is_time => Literal::typed(&text),
                Literal::Bool(_) | Literal::Integer(_) if is_time => return None,
                Literal::Bool(true) if is_integer => return None,
                Literal::Bool(is_on) if ty.ends_with("STR") => {
                    Literal::Text(if is_on { "True" } else { "False" }.into())
                }
                Literal::Integer(number) if ty.ends_with("STR") => {
                    Literal::Text(number.to_string())
                }
                _ => value,
            }),
        })
    }

    fn or_else(self, replacement: Self) -> Option<Self> {
        let value = replacement
            .constant()
            .filter(|value| **value != Literal::Null)?
            .clone();
        match self {
            Self::Column {
                name,
                default,
                is_cut_to_date,
            } => Some(Self::Column {
                name,
                default: default.or(Some(value)),
                is_cut_to_date,
            }),
            Self::Constant(Literal::Null) => Some(replacement),
            _ => Some(self),
        }
    }
}

impl Traced {
    pub fn new(origin: Origin, component: Element<'_>, expression: impl Into<String>) -> Self {
        Self {
            origin,
            component: component.get("name").into(),
            expression: expression.into(),
            variables: IndexSet::new(),
        }
    }
}

pub struct Evaluator<'a, 'r> {
    package: &'r Package<'a>,
    place: Element<'a>,
    row: &'r Row,
    lookups_left: usize,
    pub variables: IndexSet<String>,
    /// The step that made a column unknown which the expression reads.
    pub unknown: Option<&'r Traced>,
}

impl<'a, 'r> Evaluator<'a, 'r> {
    pub fn new(package: &'r Package<'a>, place: Element<'a>, row: &'r Row) -> Self {
        Self {
            package,
            place,
            row,
            lookups_left: MAX_VARIABLES,
            variables: IndexSet::new(),
            unknown: None,
        }
    }

    pub fn of_text(&mut self, expression: &str) -> Option<Origin> {
        self.of(&syntax::parse_ssis(expression)?)
    }

    pub fn of(&mut self, expression: &Expression) -> Option<Origin> {
        match expression {
            Expression::Term(Token::Literal(value)) => Some(Origin::Constant(value.clone())),
            Expression::Term(Token::Variable(name)) => self.variable(name),
            Expression::Term(Token::Lineage(id)) => self.read(&self.row.get(id)?.1),
            Expression::Term(Token::Name(name)) => {
                match self
                    .row
                    .values()
                    .filter(|(own, _)| own == name)
                    .collect::<Vec<_>>()[..]
                {
                    [(_, traced)] => self.read(traced),
                    _ => None,
                }
            }
            Expression::Term(Token::Sign(_)) => None,
            Expression::Cast(ty, inner) => self.of(inner)?.cast(ty),
            Expression::Call(name, arguments) => self.call(name, arguments),
        }
    }

    fn read(&mut self, traced: &'r Traced) -> Option<Origin> {
        self.variables.extend(traced.variables.iter().cloned());
        if let Origin::Unknown(_) = traced.origin {
            self.unknown = Some(traced);
            return None;
        }
        Some(traced.origin.clone())
    }

    pub fn variable(&mut self, name: &str) -> Option<Origin> {
        let own = |setting| {
            Some(Origin::Constant(Literal::Text(
                self.package.root.setting(setting).into(),
            )))
        };
        match name.strip_prefix("System::").unwrap_or(name) {
            "StartTime" | "ContainerStartTime" | "EventHandlerStartTime" => {
                return Some(Origin::Time(Time::default()));
            }
            "CreationDate" => {
                return Some(Origin::Time(Time {
                    is_frozen: true,
                    ..Time::default()
                }));
            }
            "PackageID" => return own("DTSID"),
            "PackageName" => return own("ObjectName"),
            _ => self.lookups_left = self.lookups_left.checked_sub(1)?,
        }
        let variable = self.package.variable(name, self.place)?;
        if variable.is_secret() {
            return None;
        }
        variable
            .expression()
            .map(|expression| self.of_text(expression))
            .unwrap_or_else(|| {
                self.variables.insert(variable.name.clone());
                Some(Origin::Constant(variable.saved()))
            })
    }

    fn call(&mut self, name: &str, arguments: &[Expression]) -> Option<Origin> {
        match (name, arguments) {
            ("GETDATE" | "SYSDATETIME", []) => Some(Origin::Time(Time::default())),
            ("GETUTCDATE" | "SYSUTCDATETIME", []) => Some(Origin::Time(Time {
                is_utc: true,
                ..Time::default()
            })),
            ("NULL", _) => Some(Origin::Constant(Literal::Null)),
            ("REPLACENULL", [value, replacement]) => self.of(value)?.or_else(self.of(replacement)?),
            ("?", [condition, then, otherwise]) => {
                let (tested, is_null) = null_test(condition)?;
                let (replacement, kept) = if is_null {
                    (then, otherwise)
                } else {
                    (otherwise, then)
                };
                let (tested, kept) = (self.of(tested)?, self.of(kept)?);
                let is_same = tested == kept || tested.cast("DT_DBDATE").as_ref() == Some(&kept);
                kept.or_else(self.of(replacement)?).filter(|_| is_same)
            }
            ("-", [number]) => match self.of(number)?.constant()? {
                Literal::Integer(number) => {
                    Some(Origin::Constant(Literal::Integer(number.checked_neg()?)))
                }
                Literal::Text(digits) => {
                    Some(Origin::Constant(Literal::Text(format!("-{digits}"))))
                }
                _ => None,
            },
            ("+", [left, right]) => match (self.of(left)?.constant()?, self.of(right)?.constant()?)
            {
                // A fraction is kept as text, so that it stays exact.
                (Literal::Text(left), Literal::Text(right))
                    if !(is_fraction(left) && is_fraction(right)) =>
                {
                    Some(Origin::Constant(Literal::Text(format!("{left}{right}"))))
                }
                _ => None,
            },
            ("DATEADD", [Expression::Term(unit), count, time]) => {
                let (time, Origin::Constant(Literal::Integer(count))) =
                    (self.of(time)?.time()?, self.of(count)?)
                else {
                    return None;
                };
                let offset = milliseconds(unit)?
                    .checked_mul(count)?
                    .checked_add(time.offset)?;
                Some(Origin::Time(Time { offset, ..time }))
            }
            _ => None,
        }
    }
}

fn is_fraction(text: &str) -> bool {
    text.contains('.') && text.parse::<f64>().is_ok()
}

/// What a condition tests for NULL, and whether it holds for NULL.
fn null_test(condition: &Expression) -> Option<(&Expression, bool)> {
    let Expression::Call(name, arguments) = condition else {
        return None;
    };
    match (name.as_str(), &arguments[..]) {
        ("ISNULL", [tested]) => Some((tested, true)),
        ("!", [inner]) => null_test(inner).map(|(tested, holds)| (tested, !holds)),
        (
            "==",
            [
                inner,
                Expression::Term(Token::Literal(Literal::Bool(wanted))),
            ],
        ) => null_test(inner).map(|(tested, holds)| (tested, holds == *wanted)),
        _ => None,
    }
}

fn milliseconds(unit: &Token) -> Option<i64> {
    let (Token::Name(unit) | Token::Literal(Literal::Text(unit))) = unit else {
        return None;
    };
    match unit.to_lowercase().as_str() {
        "day" | "dd" | "d" => Some(DAY),
        "second" | "ss" | "s" => Some(1000),
        "millisecond" | "ms" => Some(1),
        _ => None,
    }
}
