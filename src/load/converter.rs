//! From a prepared source row to a cell for each mapped column, in that column's type.

use super::clock::{Times, history_time, time_value};
use super::lookup::{Lookup, Prepared};
use super::resolve::source_position;
use super::spec::Spec;
use crate::choices::Role;
use crate::error::Result;
use crate::value::likeness::{ROUNDED_BY_EXCEL, is_rounded_by_excel};
use crate::value::{Cell, Row, Spellings, Ticks, Value};

pub struct Converter<'a> {
    pub spec: &'a Spec,
    times: Times,
    lookups: &'a [Lookup],
    /// Where each mapped column is among the source's.
    positions: Vec<Option<usize>>,
    effective_at: Option<usize>,
    deleted_at: Option<usize>,
    pub spellings: Spellings,
}

impl<'a> Converter<'a> {
    /// `columns` are the source's, then those that the lookups add.
    pub fn new(
        spec: &'a Spec,
        times: Times,
        lookups: &'a [Lookup],
        columns: &[String],
        spellings: Spellings,
    ) -> Result<Self> {
        let position =
            |name: Option<&String>| name.map(|name| source_position(name, columns)).transpose();
        Ok(Self {
            spec,
            times,
            lookups,
            positions: spec
                .mapped
                .iter()
                .map(|mapped| position(mapped.source_column.as_ref()))
                .collect::<Result<_, _>>()?,
            effective_at: position(spec.effective.as_ref())?,
            deleted_at: position(spec.deleted.as_ref().map(|(column, _)| column))?,
            spellings,
        })
    }

    /// A deletion needs only those that lead up to its key and time.
    pub fn lookups(&self, is_deletion: bool) -> &'a [Lookup] {
        let is_needed = |lookup: &Lookup| {
            self.positions[..self.spec.key_count]
                .iter()
                .chain([&self.effective_at])
                .flatten()
                .any(|at| lookup.gives(*at))
        };
        if is_deletion {
            &self.lookups[..self
                .lookups
                .iter()
                .rposition(is_needed)
                .map_or(0, |last| last + 1)]
        } else {
            self.lookups
        }
    }

    pub fn is_deletion(&self, source: &Prepared<'_>) -> bool {
        let (Some(at), Some((_, marker))) = (self.deleted_at, &self.spec.deleted) else {
            return false;
        };
        match (source.get(at).0, marker) {
            (value, marker) if value.is_null() || marker.is_null() => {
                value.is_null() == marker.is_null()
            }
            (value, Value::Bool(marker)) => value.is_true() == *marker,
            (Value::Bool(value), marker) => value == marker.is_true(),
            (value, marker) => value
                .to_string()
                .trim()
                .eq_ignore_ascii_case(marker.to_string().trim()),
        }
    }

    /// The row's own time as the history columns count it, not yet cut to their precision; or why it has none.
    pub fn time(&self, source: &Prepared<'_>) -> Option<Result<Ticks, String>> {
        let (name, column, (given, spelling)) = (
            self.spec.effective.as_ref()?,
            self.spec.markers.dating_column()?,
            source.get(self.effective_at?),
        );
        let Some(exact) =
            history_time(&given, spelling, self.spec.clock, column.ty.is_zoned()).transpose()
        else {
            return Some(Err(format!("{name} is NULL, and it dates the row")));
        };
        let checked = exact.and_then(|exact| {
            self.times
                .check(self.spec, &time_value(&column.ty, exact, 0))
                .map(|()| exact)
        });
        Some(checked.map_err(|fault| format!("{name} {} {fault}", given.quoted())))
    }

    /// The mapped columns that these cells of the source feed, each with the cell's text.
    pub fn fed_by(&self, cells: &[usize], source: Row<'_>) -> Vec<(usize, String)> {
        let text = |at: usize| {
            source
                .clone()
                .nth(at)
                .filter(|cell| !cell.is_null())
                .map(|cell| cell.value().to_string())
        };
        let fed = self
            .positions
            .iter()
            .enumerate()
            .filter_map(|(mapped, at)| Some((mapped, (*at)?)));
        fed.filter(|(_, at)| cells.contains(at))
            .map(|(mapped, at)| (mapped, text(at).unwrap_or_default()))
            .collect()
    }

    /// Appends a cell for each mapped column, NULL where the value does not fit, and says which did not.
    #[inline]
    pub fn convert(
        &self,
        source: &Prepared<'_>,
        is_deletion: bool,
        row: &mut Vec<u8>,
    ) -> Option<String> {
        let mut misfits = Vec::new();
        for ((mapped, attribute), position) in self
            .spec
            .mapped
            .iter()
            .zip(&self.spec.rules.attributes)
            .zip(&self.positions)
        {
            if is_deletion && mapped.role != Role::Key {
                Value::Null.pack(row);
                continue;
            }
            let own = position.and_then(|at| Some((source.own_cell(at)?, self.spellings.of(at))));
            if let Some((cell, spelling)) = own {
                if mapped.role == Role::Key
                    && mapped.column.ty.is_text()
                    && cell.short_text().is_some_and(is_rounded_by_excel)
                {
                    Value::Null.pack(row);
                    misfits.push(format!(
                        "{} {} {ROUNDED_BY_EXCEL}",
                        mapped.column.name,
                        cell.value().quoted()
                    ));
                    continue;
                }
                if attribute.current.is_none() && mapped.column.ty.pack_plain(cell, spelling, row) {
                    continue;
                }
            }
            let (start, misfits_so_far) = (row.len(), misfits.len());
            let column = &mapped.column;
            let given =
                || position.map_or((Value::Null, &self.spellings.given), |at| source.get(at));
            let (value, spelling) = given();
            match (column.ty.convert(value, spelling), &mapped.default) {
                (Ok(value), _) if !value.is_null() => value.pack(row),
                (Ok(_), Some(default)) => default.pack(row),
                (Ok(_), None) if position.is_none() => {
                    row.extend_from_slice(
                        if mapped.is_left_to_database() {
                            Cell::DEFAULT
                        } else {
                            Cell::NULL
                        }
                        .bytes(),
                    );
                }
                (Ok(null), None) if mapped.role != Role::Key && column.nullable => null.pack(row),
                (Ok(Value::Blank), None) if mapped.role != Role::Key => Value::text("").pack(row),
                (refused, _) => {
                    Value::Null.pack(row);
                    misfits.push(match refused {
                        Err(misfit) => {
                            format!("{} {} {}", column.name, given().0.quoted(), misfit.0)
                        }
                        Ok(_) if mapped.role == Role::Key => {
                            format!("{} is NULL, and it is part of the key", column.name)
                        }
                        Ok(_) => format!("{} is NULL, and the column is NOT NULL", column.name),
                    });
                }
            }
            let cell = || Row(&row[start..]).take_cell();
            if let Some(mirror) = attribute
                .current
                .as_ref()
                .filter(|mirror| misfits.len() == misfits_so_far && !mirror.holds(cell()))
            {
                let current = &self.spec.mapped[mirror.at].column;
                misfits.push(format!(
                    "{} {} does not fit {}, of type {}",
                    column.name,
                    cell().value().quoted(),
                    current.name,
                    current.ty
                ));
            }
        }
        (!misfits.is_empty()).then(|| misfits.join("; "))
    }
}
