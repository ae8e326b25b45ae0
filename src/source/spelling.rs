//! How the settings say that a source spells its dates and numbers.

use crate::config::Source;
use crate::error::{Error, Result};
use crate::value::{Spelling, Zone};

pub fn spelling_of(source: &Source) -> Result<Spelling> {
    if let Some(year) = source.first_year
        && !(1..=9900).contains(&year)
    {
        return Err(Error::config("source.first_year is not from 1 to 9900")
            .hint("Give a year such as 1950.")
            .at(&["source", "first_year"]));
    }
    Ok(Spelling {
        date_order: source.date_order,
        first_year: source.first_year,
        epoch: source.epoch,
        zone: source.zone.as_deref().map(zone_named).transpose()?,
        moves_offsets: source.zone.is_some(),
        decimal: source.decimal,
        ..Spelling::default()
    })
}

fn zone_named(name: &str) -> Result<Zone> {
    name.parse().map_err(|hint: String| {
        Error::config(format!("there is no time zone \"{name}\""))
            .hint(hint)
            .at(&["source", "zone"])
    })
}
