//! The options of a calendar source.

use super::{SOURCE_EXTENSIONS, split_list};
use crate::config::{Calendar, FiscalPattern, FiscalYearName, LastDay, Literal, WeekStart};
use crate::wizard::dialogs::Browser;
use crate::wizard::draft::{Draft, given};
use crate::wizard::form::Field;
use crate::wizard::view::Effect;

fn edit(draft: &mut Draft) -> &mut Calendar {
    draft.config.source.calendar.get_or_insert_default()
}

pub fn fields(calendar: &Calendar) -> Vec<Field> {
    let first = calendar.from.as_ref().map(ToString::to_string);
    let first = Field::text(
        "First day",
        first,
        "Press Enter",
        "Such as 2024-01-01.",
        |draft, text| {
            edit(draft).from = text.as_deref().map(Literal::typed);
            Ok(())
        },
    );
    let help =
        "Each adds day and month names in that language. Separate them by commas: es, fr, pt-BR";
    let languages = Field::text(
        "Languages",
        given(&calendar.languages.join(", ")),
        "English",
        help,
        |draft, text| {
            edit(draft).languages = split_list(&text.unwrap_or_default());
            Ok(())
        },
    );
    let days = [
        (WeekStart::Monday, "Monday"),
        (WeekStart::Tuesday, "Tuesday"),
        (WeekStart::Wednesday, "Wednesday"),
        (WeekStart::Thursday, "Thursday"),
        (WeekStart::Friday, "Friday"),
        (WeekStart::Saturday, "Saturday"),
        (WeekStart::Sunday, "Sunday"),
    ];
    let week = Field::options("Week starts", &calendar.week_start, &days, |draft, day| {
        edit(draft).week_start = day
    })
    .help("The day that is 1 in day_of_week. ISO weeks always start on Monday.");
    [
        first,
        last_day(calendar),
        languages,
        holidays(calendar),
        week,
    ]
    .into_iter()
    .chain(fiscal(calendar))
    .collect()
}

fn last_day(calendar: &Calendar) -> Field {
    let shown = calendar.to.as_ref().map(|last| match last {
        LastDay::Day(day) => day.to_string(),
        LastDay::Query { query } => query.clone(),
    });
    let help = "Such as 2030-12-31, or a query that gives it: select max(OrderDate) from FactSales";
    Field::text("Last day", shown, "Press Enter", help, |draft, text| {
        let is_query =
            |text: &str| text.contains(char::is_whitespace) && !text.starts_with(char::is_numeric);
        let last = |text: String| match is_query(&text) {
            true => LastDay::Query { query: text },
            false if text.starts_with(char::is_numeric) => LastDay::Day(Literal::typed(&text)),
            false => LastDay::Day(Literal::Text(text)),
        };
        edit(draft).to = text.map(last);
        Ok(())
    })
}

fn holidays(calendar: &Calendar) -> Field {
    let current = calendar.holidays.clone().unwrap_or_default();
    let browse = move |draft: &mut Draft| {
        let choose = |draft: &mut Draft, file| edit(draft).holidays = Some(file);
        Effect::open(Browser::new(
            "Holidays",
            draft,
            &current,
            SOURCE_EXTENSIONS,
            choose,
        ))
    };
    Field::dialog("Holidays", calendar.holidays.clone(), "None", browse)
        .help("A file of dates and their names, for the column holiday.")
        .clears(|draft| edit(draft).holidays = None)
}

fn fiscal(calendar: &Calendar) -> [Field; 3] {
    let month = |number: u8| {
        Some((
            u32::from(number),
            chrono::Month::try_from(number).ok()?.name(),
        ))
    };
    let months: Vec<_> = (1..=12).filter_map(month).collect();
    let names = [
        (FiscalYearName::End, "Year of its end"),
        (FiscalYearName::Start, "Year of its start"),
    ];
    let patterns = [
        (None, "Months"),
        (Some(FiscalPattern::FourFourFive), "4-4-5 weeks"),
        (Some(FiscalPattern::FourFiveFour), "4-5-4 weeks"),
        (Some(FiscalPattern::FiveFourFour), "5-4-4 weeks"),
    ];
    [
        Field::options(
            "Fiscal start",
            &calendar.fiscal_start_month.unwrap_or(1),
            &months,
            |draft, month| {
                edit(draft).fiscal_start_month = (month != 1).then_some(month);
            },
        )
        .help("The month in which the fiscal year starts."),
        Field::options(
            "Fiscal name",
            &calendar.fiscal_year_name,
            &names,
            |draft, name| {
                edit(draft).fiscal_year_name = name;
            },
        )
        .help("Whether July 2024 to June 2025 is fiscal 2025 or fiscal 2024."),
        Field::options(
            "Fiscal periods",
            &calendar.fiscal_pattern,
            &patterns,
            |draft, pattern| {
                edit(draft).fiscal_pattern = pattern;
            },
        )
        .help("With a pattern of weeks, a fiscal year has 52 or 53 whole weeks."),
    ]
}
