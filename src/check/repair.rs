//! SQL that mends a member's history, where only one mending is plausible.

use super::findings::{Flaw, flaws};
use crate::database::{Column, Dialect};
use crate::load::Spec;
use crate::rules::{Fault, Member, Version};
use crate::text::printable;
use crate::value::{Row, Ticks};

/// `rows` are the stored rows of the member's versions.
pub(super) fn statements(
    spec: &Spec,
    dialect: Dialect,
    member: &Member<'_>,
    rows: &[Row<'_>],
    fault: Flaw,
) -> Vec<String> {
    let key = spec.describe_key(member.versions[0].cells.iter().copied());
    let mended = match fault {
        Flaw::RepeatedKey => None,
        Flaw::UnknownFlag => with_flags_filled(spec, member),
        _ => mended(spec, member),
    };
    let Some(mended) = mended else {
        return vec![format!(
            "-- {}: {}. The right fix is not clear.",
            printable(&key),
            fault.words()
        )];
    };
    let statement = |((before, after), row): ((&Version<'_>, &Version<'_>), &Row<'_>)| {
        let markers = |version| spec.markers.values(version, None);
        let is_filled = |column: &Column| {
            before.has_unknown_flag
                && !after.has_unknown_flag
                && spec
                    .markers
                    .current
                    .iter()
                    .any(|flag| flag.column == *column)
        };
        let changed = spec
            .markers
            .columns()
            .zip(markers(before).zip(markers(after)));
        let changed = changed.filter(|(column, (old, new))| old != new || is_filled(column));
        let set: Vec<String> = changed
            .map(|(column, (_, new))| {
                format!(
                    "{} = {}",
                    dialect.quote(&column.name),
                    dialect.literal(&new)
                )
            })
            .collect();
        let table = dialect.table(&spec.table.name);
        (!set.is_empty()).then(|| {
            format!(
                "UPDATE {table} SET {} WHERE {};",
                set.join(", "),
                condition(spec, dialect, row)
            )
        })
    };
    let updates = member
        .versions
        .iter()
        .zip(&mended.versions)
        .zip(rows)
        .filter_map(statement);
    let left = flaws(spec, &mended)
        .into_iter()
        .find(|flaw| flaw.is_fault());
    let rest = left.map(|flaw| {
        format!(
            "-- That leaves {}, whose right fix is not clear.",
            flaw.words()
        )
    });
    std::iter::once(format!("-- {}: {}.", printable(&key), fault.words()))
        .chain(updates)
        .chain(rest)
        .collect()
}

/// A version is current if it has no end. Without ends, the latest is, where something tells which that is.
fn with_flags_filled<'a>(spec: &Spec, member: &Member<'a>) -> Option<Member<'a>> {
    let rank = |version: &Version<'_>| (version.start, version.number, version.surrogate_key);
    let latest = member.versions.iter().map(rank).max()?;
    let mut filled = member.clone();
    for version in filled
        .versions
        .iter_mut()
        .filter(|version| version.has_unknown_flag)
    {
        version.current = if spec.markers.end.is_some() {
            version.end.is_none()
        } else {
            rank(version) == latest
        };
        version.has_unknown_flag = false;
        version.fault = version.fault.filter(|fault| *fault != Fault::FlagDisagrees);
    }
    if filled.fault().is_none() {
        Some(filled)
    } else {
        mended(spec, &filled)
    }
}

/// The starts are trusted: a version that another follows ends by then, and has expired. What the last version's
/// end or flag should be, nothing tells.
fn mended<'a>(spec: &Spec, member: &Member<'a>) -> Option<Member<'a>> {
    let (order, mut mended) = (member.in_order(), member.clone());
    for pair in order.windows(2) {
        let (start, next_start): (Ticks, Ticks) = (
            member.versions[pair[0]].start?,
            member.versions[pair[1]].start?,
        );
        let version = &mut mended.versions[pair[0]];
        let least_end = start.saturating_add(spec.markers.end_gap.max(1));
        if next_start < least_end || version.fault == Some(Fault::Unreadable) {
            return None;
        }
        let is_sound = version
            .end
            .is_some_and(|end| (least_end..=next_start).contains(&end));
        version.end = if is_sound {
            version.end
        } else {
            spec.markers.end.as_ref().map(|_| next_start)
        };
        (version.current, version.fault) = (false, None);
    }
    let is_whole = !flaws(spec, &mended).iter().any(|flaw| flaw.is_fault());
    let differs = member
        .versions
        .iter()
        .zip(&mended.versions)
        .any(|(a, b)| (a.end, a.current) != (b.end, b.current));
    (is_whole || differs).then_some(mended)
}

/// Finds the row by its id, or else by its business key, its start and the slice.
fn condition(spec: &Spec, dialect: Dialect, row: &Row<'_>) -> String {
    let stored = spec
        .stored_columns()
        .into_iter()
        .zip(row.clone().map(|cell| cell.value()))
        .enumerate();
    let is_natural =
        |at: usize, column| at < spec.key_count || Some(column) == spec.markers.start.as_ref();
    let identifying = stored.filter(|(at, (column, _))| {
        spec.row_id()
            .map_or(is_natural(*at, column), |key| key == *column)
    });
    let terms = identifying.map(|(_, term)| term).chain(
        spec.slice
            .iter()
            .map(|(column, value)| (column, value.clone())),
    );
    let term = |(column, value): (&Column, crate::value::Value<'_>)| {
        format!(
            "{} {} {}",
            dialect.quote(&column.name),
            if value.is_null() { "IS" } else { "=" },
            dialect.literal(&value)
        )
    };
    terms.map(term).collect::<Vec<_>>().join(" AND ")
}
