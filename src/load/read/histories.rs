//! Reading a table of long history in two steps, so that the time follows its members and not their
//! versions: first all but the expired versions, and then the histories that the rules may need.
//!
//! A member that is read again keeps nothing of the first step, since a dry run holds no lock and
//! the table may have changed.

use super::intake::Scanned;
use super::scan::Scan;
use super::suspects::Suspects;
use super::unsettled;
use crate::database::{Database, Dialect, Query};
use crate::dimension::by_keys::{self, MAX_MEMBERS};
use crate::dimension::expired::QUICK_SAMPLE;
use crate::dimension::{MemberId, Members, Spec, Times, expired};
use crate::error::Result;
use crate::load::rows::{RowId, SourceRows, StoredRows};
use crate::rules::Member;
use crate::value::{Collation, Kind, Row, RowStore};

/// At most so many rows are counted to tell whether a history is long.
const LARGEST_SAMPLE: usize = 10 * MAX_MEMBERS;

/// In a long history a search by key fetches every version, and a scan passes most of them by. So
/// a scan pays for this many times fewer members.
const DEARER_SEARCH: usize = 5;

pub fn scan_for(
    spec: &Spec,
    times: &Times,
    source: &SourceRows,
    database: &mut dyn Database,
) -> Result<Scan> {
    let members = source.members.len();
    let rows = 0..source.len() as RowId;
    let doubted = rows.filter(|row| {
        let time = source.time_of(spec, times, *row);
        spec.rules.may_doubt_stamp(time, times.load_moment())
    });
    if doubted.count() > by_keys::most_histories(spec, members, database.dialect()) {
        return Ok(Scan::Whole);
    }
    choose_scan(spec, (members * 2).clamp(1_000, QUICK_SAMPLE), database)
}

/// From how many members of a source on its table is scanned while the rest are still being read.
/// Passing over a long history takes time, and so begins as soon as a search by key is ruled out.
pub fn head_start_from(spec: &Spec, database: &mut dyn Database) -> Result<Option<usize>> {
    if may_doubt_stamps(spec) || choose_scan(spec, QUICK_SAMPLE, database)? == Scan::Whole {
        return Ok(None);
    }
    let fewest = by_keys::fewest_to_scan(spec, database)?.map(|fewest| fewest / DEARER_SEARCH);
    Ok(fewest.filter(|fewest| *fewest <= MAX_MEMBERS))
}

fn may_doubt_stamps(spec: &Spec) -> bool {
    spec.rules.is_dated && spec.rules.holds.is_none()
}

/// For a source whose rows are still being read.
pub fn scan_for_large_source(spec: &Spec, database: &mut dyn Database) -> Result<Scan> {
    if may_doubt_stamps(spec) {
        return Ok(Scan::Whole);
    }
    choose_scan(spec, LARGEST_SAMPLE, database)
}

fn choose_scan(spec: &Spec, sample: usize, database: &mut dyn Database) -> Result<Scan> {
    let pays = spec.parent.is_none()
        && spec.moving_keys.is_empty()
        && by_keys::keeps_order(spec, database.dialect())
        && expired::are_many(spec, sample, database)?
        && !database.is_distributed()?;
    Ok(if pays { Scan::Unexpired } else { Scan::Whole })
}

/// The second step. Gives nothing, and leaves `source` as it is, where the whole table has to be
/// read after all, or that is cheaper.
pub fn add(
    spec: &Spec,
    times: &Times,
    source: &mut SourceRows,
    scanned: Scanned,
    database: &mut dyn Database,
) -> Result<Option<StoredRows>> {
    let Scanned {
        mut stored, others, ..
    } = scanned;
    let members = unsettled::members(spec, times, source, &stored);
    let wanted = Wanted::new(spec, source, &stored, &members, &others);
    let seen = stored.versions.rows.len() + others.len();
    if wanted.keys.len() > by_keys::most_histories(spec, seen, database.dialect()) {
        return Ok(None);
    }
    let histories = by_keys::in_table_order(spec, &wanted.keys, database)?;
    let mut found = Members::default();
    let mut key = Vec::new();
    for row in histories.rows() {
        spec.fold_key(row, &mut key);
        found.insert(&key);
    }
    let is_lost = wanted
        .stored
        .iter()
        .any(|id| found.find(wanted.members.key(*id)).is_none());
    let new = members
        .iter()
        .copied()
        .filter(|member| found.find(source.members.key(*member)).is_none());
    let suspects = Suspects::new(spec, source, new).with_searched(&wanted.members);
    if is_lost || suspects.are_among(&select_spellings(spec, database.dialect()), database)? {
        return Ok(None);
    }
    for member in members {
        stored.versions.unlink(member);
    }
    for (rows, are_wanted) in [(histories, true), (others, false)] {
        for row in rows.rows() {
            if spec.fold_key(row.clone(), &mut key)
                && wanted.members.find(&key).is_some() == are_wanted
            {
                let member = source.members.find_or_add(&key);
                stored.add(row, member, source.model_row(member))?;
            }
        }
    }
    Ok(Some(stored))
}

/// The members whose histories are fetched.
#[derive(Default)]
struct Wanted {
    members: Members,
    /// Their keys' cells.
    keys: RowStore,
    /// Those of `members` that the first step has met.
    stored: Vec<MemberId>,
}

impl Wanted {
    /// The source's `members`, and those of `others` that may be acted on as missing.
    fn new(
        spec: &Spec,
        source: &SourceRows,
        stored: &StoredRows,
        members: &[MemberId],
        others: &RowStore,
    ) -> Self {
        let mut wanted = Self::default();
        for &member in members {
            if !source.has_pending_key(spec, member) {
                let (key, model) = (source.members.key(member), source.model_row(member));
                wanted.add(spec, key, model, stored.has_versions_of(member));
            }
        }
        let mut key = Vec::new();
        let mut member = Member {
            versions: vec![Default::default()],
            ..Member::default()
        };
        for row in others.rows() {
            spec.reread_version(row.clone(), &mut member.versions[0]);
            if !spec.rules.is_surely_kept(&member) {
                spec.fold_key(row.clone(), &mut key);
                wanted.add(spec, &key, row, true);
            }
        }
        wanted
    }

    fn add(&mut self, spec: &Spec, key: &[u8], row: Row<'_>, is_stored: bool) {
        let id = self.members.len() as MemberId;
        if self.members.insert(key) {
            self.keys.push_cells(row.take(spec.key_count));
            self.stored.extend(is_stored.then_some(id));
        }
    }
}

/// The table's keys: each only once, unless that would drop one of two spellings.
fn select_spellings(spec: &Spec, dialect: Dialect) -> Query {
    let mut query = spec.select_keys(dialect);
    let merges_spellings = spec.keys().iter().any(|key| {
        matches!(&key.column.ty.kind, Kind::Text(text) if text.collation != Collation::default())
    });
    if !merges_spellings {
        query.sql = query.sql.replacen("SELECT", "SELECT DISTINCT", 1);
    }
    query
}
