//! Each member's versions as spans of time in order, so that a fact costs one hash lookup and one binary search.

use std::ops::Range;

use crate::load::Dimension;
use crate::rules::{Fault, Member};
use crate::value::Ticks;

pub struct Versions {
    dimension: Dimension,
    /// By member: its spans, or what is wrong with it.
    members: Vec<Result<Range<u32>, Broken>>,
    spans: Vec<Span>,
}

struct Span {
    from: Ticks,
    /// The first time that it no longer covers.
    until: Option<Ticks>,
    key: i64,
}

#[derive(Clone, Copy)]
pub enum Broken {
    Fault(Fault),
    Overlap,
    NoSurrogateKey,
}

pub enum Found {
    Version(i64),
    /// The time is before the member's first version, which has this key.
    Early(i64),
    NoMember,
    NoCurrent,
    /// Between an end and the next start, if there is one.
    Gap(Ticks, Option<Ticks>),
    Broken(Broken),
}

impl Versions {
    /// Unless `by_date`, a member's current version covers all time.
    pub fn new(dimension: Dimension, by_date: bool) -> Self {
        let mut spans = Vec::new();
        let index = |id| {
            let first = spans.len() as u32;
            add_spans(&dimension.member(id), by_date, &mut spans)
                .map(|()| first..spans.len() as u32)
        };
        let members = dimension.member_ids().map(index).collect();
        Self {
            dimension,
            members,
            spans,
        }
    }

    /// By a folded key.
    #[inline]
    pub fn find(&self, key: &[u8], time: Ticks) -> Found {
        let spans = match self
            .dimension
            .find(key)
            .map(|member| &self.members[member as usize])
        {
            None => return Found::NoMember,
            Some(Err(broken)) => return Found::Broken(*broken),
            Some(Ok(range)) => &self.spans[range.start as usize..range.end as usize],
        };
        let (begun, later) = spans.split_at(spans.partition_point(|span| span.from <= time));
        match (begun.last(), later.first()) {
            (
                Some(&Span {
                    until: Some(until), ..
                }),
                next,
            ) if time >= until => Found::Gap(until, next.map(|next| next.from)),
            (Some(span), _) => Found::Version(span.key),
            (None, Some(first)) => Found::Early(first.key),
            (None, None) => Found::NoCurrent,
        }
    }
}

fn add_spans(member: &Member<'_>, by_date: bool, spans: &mut Vec<Span>) -> Result<(), Broken> {
    member
        .fault()
        .map_or(Ok(()), |fault| Err(Broken::Fault(fault)))?;
    let key_of = |at: usize| {
        member.versions[at]
            .surrogate_key
            .ok_or(Broken::NoSurrogateKey)
    };
    if !by_date {
        spans.extend(member.current().map(key_of).transpose()?.map(|key| Span {
            from: Ticks::MIN,
            until: None,
            key,
        }));
        return Ok(());
    }
    let (order, first) = (member.in_order(), spans.len());
    for (position, &at) in order.iter().enumerate() {
        let version = &member.versions[at];
        let from = version.start.unwrap_or(Ticks::MIN);
        // Without an end of its own, an expired version runs to the next start.
        let next_start = order
            .get(position + 1)
            .and_then(|next| member.versions[*next].start);
        let until = version
            .end
            .or((!version.current).then(|| next_start.unwrap_or(from.saturating_add(1))));
        match spans[first..].last() {
            Some(_) if until.is_some_and(|until| until <= from) => {}
            Some(previous) if previous.until.is_none_or(|until| from < until) => {
                return Err(Broken::Overlap);
            }
            _ => spans.push(Span {
                from,
                until,
                key: key_of(at)?,
            }),
        }
    }
    Ok(())
}

impl Broken {
    pub fn describe(self) -> String {
        match self {
            Self::Fault(Fault::SeveralCurrent(count)) => format!("it has {count} current versions"),
            Self::Fault(Fault::FlagDisagrees) => {
                "the flag and the end disagree on which version is current".into()
            }
            Self::Fault(Fault::UnknownFlag) => "its flag says neither current nor expired".into(),
            Self::Fault(Fault::Unreadable) => {
                "a start, end or version number cannot be read".into()
            }
            Self::Overlap => "its versions overlap".into(),
            Self::NoSurrogateKey => "a version has no surrogate key".into(),
        }
    }
}
