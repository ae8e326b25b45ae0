//! The names of days and months in a language.

use chrono::{Datelike, Locale, NaiveDate};
use itertools::iproduct;
use pure_rust_locales::locale_match;

use crate::error::{Error, Result};
use crate::text::suggest;

/// What a bare code means, and the names from which to suggest one.
const USUAL: &str = "Arabic:ar_EG Bengali:bn_BD Catalan:ca_ES Chinese:zh_CN Czech:cs_CZ \
    Danish:da_DK Dutch:nl_NL English:en_US Finnish:fi_FI French:fr_FR German:de_DE Greek:el_GR \
    Hebrew:he_IL Hindi:hi_IN Italian:it_IT Japanese:ja_JP Korean:ko_KR Norwegian:nb_NO \
    Polish:pl_PL Portuguese:pt_PT Russian:ru_RU Serbian:sr_RS Spanish:es_ES Swedish:sv_SE \
    Turkish:tr_TR Ukrainian:uk_UA Urdu:ur_PK";

pub struct Language {
    /// What its columns' names end in: `_pt_br`.
    pub suffix: String,
    days: &'static [&'static str],
    months: &'static [&'static str],
}

impl Language {
    pub fn english() -> Self {
        Self::new(String::new(), Locale::en_US)
    }

    pub fn named(written: &str) -> Result<Self> {
        let name = written.trim().to_lowercase().replace(['-', '@'], "_");
        let mut parts = name.splitn(3, '_');
        let code = match parts.next().unwrap_or_default() {
            "no" => "nb",
            code => code,
        };
        let locale = match (parts.next().map(str::to_uppercase), parts.next()) {
            (Some(region), Some(variant)) => locale(&format!("{code}_{region}@{variant}")),
            (Some(region), None) => locale(&format!("{code}_{region}")),
            (None, _) => locale_of_bare_code(code),
        };
        let Some(locale) = locale else {
            let message = format!("unknown language \"{written}\"");
            return Err(Error::config(message).hint(nearest(&name, code)));
        };
        Ok(Self::new(format!("_{name}"), locale))
    }

    fn new(suffix: String, locale: Locale) -> Self {
        // Where a month's name is declined inside a date, as in Polish, ALT_MON is the form that
        // stands alone.
        let months = locale_match!(locale => LC_TIME::ALT_MON)
            .unwrap_or(locale_match!(locale => LC_TIME::MON));
        Self {
            suffix,
            days: locale_match!(locale => LC_TIME::DAY),
            months,
        }
    }

    pub fn day_name(&self, day: NaiveDate) -> &str {
        self.days
            .get(day.weekday().num_days_from_sunday() as usize)
            .map_or("", |name| name.trim())
    }

    pub fn month_name(&self, day: NaiveDate) -> &str {
        self.months
            .get(day.month0() as usize)
            .map_or("", |name| name.trim())
    }
}

fn locale(name: &str) -> Option<Locale> {
    Locale::try_from(name).ok()
}

fn locale_of_bare_code(code: &str) -> Option<Locale> {
    let region = match usual().find(|language| language.code == code) {
        Some(language) => language.region.to_string(),
        None => code.to_uppercase(),
    };
    locale(&format!("{code}_{region}"))
        .or(locale(code))
        .or_else(|| locale(regional(code).first()?))
}

struct UsualLanguage {
    name: &'static str,
    code: &'static str,
    region: &'static str,
}

impl UsualLanguage {
    /// People also write the language's name, or its country's code.
    fn similarity(&self, written: &str) -> f64 {
        if self.region.eq_ignore_ascii_case(written) {
            return 1.0;
        }
        strsim::jaro_winkler(&self.name.to_lowercase(), written)
    }
}

fn usual() -> impl Iterator<Item = UsualLanguage> {
    USUAL.split_whitespace().filter_map(|entry| {
        let (name, locale) = entry.split_once(':')?;
        let (code, region) = locale.split_once('_')?;
        Some(UsualLanguage { name, code, region })
    })
}

/// A language's locales, which the library cannot list.
fn regional(code: &str) -> Vec<String> {
    iproduct!('A'..='Z', 'A'..='Z')
        .map(|(first, second)| format!("{code}_{first}{second}"))
        .filter(|name| locale(name).is_some())
        .collect()
}

fn nearest(name: &str, code: &str) -> String {
    let regional = regional(code);
    if !regional.is_empty() {
        return suggest(name, regional.iter().map(String::as_str).chain([code]));
    }
    let likeliest = usual()
        .filter(|language| language.similarity(code) > 0.8)
        .max_by(|a, b| a.similarity(code).total_cmp(&b.similarity(code)));
    match likeliest {
        Some(language) => format!("Did you mean `{}`, for {}?", language.code, language.name),
        None => suggest(code, usual().map(|language| language.code)),
    }
}
