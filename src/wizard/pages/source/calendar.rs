//! The options of a calendar source.

use crate::config::{Calendar, FiscalPattern, FiscalYearName, LastDay, Literal, WeekStart};
use crate::wizard::pages::pickers::{self, SOURCE_EXTENSIONS};
use crate::wizard::state::{Draft, given, split_list};
use crate::wizard::widgets::form::Field;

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
        edit(draft).to = text.map(day_or_query);
        Ok(())
    })
}

fn day_or_query(text: String) -> LastDay {
    if text.starts_with(char::is_numeric) {
        LastDay::Day(Literal::typed(&text))
    } else if text.contains(char::is_whitespace) {
        LastDay::Query { query: text }
    } else {
        LastDay::Day(Literal::Text(text))
    }
}

fn holidays(calendar: &Calendar) -> Field {
    pickers::file(
        "Holidays",
        &calendar.holidays,
        "None",
        SOURCE_EXTENSIONS,
        |draft, file| edit(draft).holidays = Some(file),
    )
    .help("A file of dates and their names, for the column holiday.")
    .clears(|draft| edit(draft).holidays = None)
}

fn fiscal(calendar: &Calendar) -> [Field; 3] {
    let mut months = Vec::new();
    for number in 1..=12 {
        if let Ok(month) = chrono::Month::try_from(number) {
            months.push((u32::from(number), month.name()));
        }
    }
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
