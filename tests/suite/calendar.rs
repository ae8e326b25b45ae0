//! The calendar source.

use crate::harness::{Outcome, Warehouse};

/// A dimension of `date_key` and these text columns.
fn days(w: &Warehouse, columns: &[&str], calendar: &str) {
    let declared: String = columns
        .iter()
        .map(|name| format!(", {name} varchar(40)"))
        .collect();
    let roles: String = columns
        .iter()
        .map(|name| format!("{name} = 'changing'\n"))
        .collect();
    w.create("$dim", &format!("date_key integer primary key{declared}"));
    let config = format!(
        "[source.calendar]\n{calendar}\n[dimension]\nconnection = '${{WAREHOUSE}}'\ntable = '$dim'\n\
         [columns]\ndate_key = 'key'\n{roles}"
    );
    w.write("dim.toml", w.expand(&config));
}

fn loaded(columns: &[&str], calendar: &str) -> Warehouse {
    let w = Warehouse::sqlite();
    days(&w, columns, calendar);
    w.call(&["run", "--json", "dim.toml"]).exits(0);
    w
}

fn attempt(calendar: &str) -> Outcome {
    let w = Warehouse::sqlite();
    days(&w, &[], calendar);
    w.call(&["run", "--json", "dim.toml"])
}

database_tests!(
    fn a_query_gives_the_last_day(w: &Warehouse) {
        w.create("$orders", "placed timestamp");
        days(
            w,
            &[],
            "from = '2024-02-28'\nto.query = 'select max(placed) from $orders'",
        );
        w.call(&["run", "--json", "dim.toml"])
            .exits(1)
            .says(&["NULL", "coalesce"]);
        w.fill("$orders", "placed \n 2024-03-01 17:30:00");
        w.run(&["dim.toml"]).gives("new 3");
        w.after("date_key \n 20240228 \n 20240229 \n 20240301");
    }
);

#[test]
fn days_around_a_new_year_are_numbered() {
    let columns = "date year semester quarter month day day_of_year day_of_week week_of_year iso_year iso_week \
        is_weekend fiscal_year fiscal_semester fiscal_quarter fiscal_period fiscal_week";
    let columns: Vec<_> = columns.split(' ').collect();
    let w = loaded(
        &columns,
        "from = 2020-12-31\nto = 2021-01-03\nweek_start = 'sunday'\nfiscal_start_month = 7",
    );
    w.after(&format!(
        "{}
         2020-12-31 | 2020 | 2 | 4 | 12 | 31 | 366 | 5 | 53 | 2020 | 53 | false | 2021 | 1 | 2 | 6 | 27
         2021-01-01 | 2021 | 1 | 1 | 1  | 1  | 1   | 6 | 1  | 2020 | 53 | false | 2021 | 2 | 3 | 7 | 27
         2021-01-02 | 2021 | 1 | 1 | 1  | 2  | 2   | 7 | 1  | 2020 | 53 | true  | 2021 | 2 | 3 | 7 | 27
         2021-01-03 | 2021 | 1 | 1 | 1  | 3  | 3   | 1 | 2  | 2020 | 53 | true  | 2021 | 2 | 3 | 7 | 28",
        columns.join(" | ")
    ));
}

/// As the National Retail Federation publishes it.
#[test]
fn the_retail_calendar_has_its_published_long_years() {
    let w = loaded(
        &["fiscal_year", "fiscal_period", "fiscal_week"],
        "from = 2000-01-30\nto = 2024-02-04\nweek_start = 'sunday'\nfiscal_start_month = 2\n\
         fiscal_year_name = 'start'\nfiscal_pattern = '4-5-4'",
    );
    w.holds(
        "(select distinct fiscal_year from $dim where fiscal_week = 53)",
        "fiscal_year\n2000\n2006\n2012\n2017\n2023",
    );
    w.holds(
        "$dim where date_key > 20240202",
        "date_key | fiscal_year \n 20240203 | 2023 \n 20240204 | 2024",
    );
    w.holds(
        "$dim where date_key in (20060225, 20060226)",
        "date_key | fiscal_period \n 20060225 | 1 \n 20060226 | 2",
    );
}

#[test]
fn years_of_weeks_from_monday_and_january_are_the_iso_years() {
    for (pattern, weeks) in [
        ("4-4-5", "445445445446"),
        ("4-5-4", "454454454455"),
        ("5-4-4", "544544544545"),
    ] {
        let w = loaded(
            &[
                "iso_year",
                "iso_week",
                "fiscal_year",
                "fiscal_period",
                "fiscal_week",
            ],
            &format!("from = 2000-01-01\nto = 2028-12-31\nfiscal_pattern = '{pattern}'"),
        );
        w.holds(
            "$dim where iso_year <> fiscal_year or iso_week <> fiscal_week",
            "count(*) \n 0",
        );
        let periods = w.query(
            "select count(*) / 7 from $dim where fiscal_year = 2020 group by fiscal_period + 0",
        );
        assert_eq!(
            periods.into_iter().flatten().flatten().collect::<String>(),
            weeks
        );
    }
}

#[test]
fn a_language_needs_no_region_and_a_month_stands_alone() {
    let columns = [
        "day_name_es",
        "day_name_en",
        "month_name_zh",
        "month_name_pt_br",
        "month_name_pl",
    ];
    let w = loaded(
        &columns,
        "from = 2024-01-31\nto = 2024-01-31\nlanguages = ['es', 'en', 'zh', 'pt-BR', 'PL', 'es']",
    );
    w.after(&format!(
        "{}\nmiércoles | Wednesday | 一月 | janeiro | styczeń",
        columns.join(" | ")
    ));
}

#[test]
fn holidays_are_read_as_people_save_them() {
    for (file, name) in [
        ("date,name\n2024-12-25,Christmas\n", "Christmas"),
        (
            "\u{feff}Name;Tag\r\nChristmas;25.12.2024\r\n\r\n",
            "Christmas",
        ),
        (
            "Our holidays\n\nWeekday,Date,Holiday\nWed,\"Dec 25, 2024\",Christmas\nWed,1-May-2024,May\n",
            "Christmas",
        ),
        (
            "2024-12-25,Christmas\n2024-12-25,Hanukkah\n2024-12-25,Christmas",
            "Christmas; Hanukkah",
        ),
        ("2024-12-25\n", "Holiday"),
    ] {
        let w = Warehouse::sqlite();
        days(
            &w,
            &["holiday"],
            "from = 2024-12-24\nto = 2024-12-25\nholidays = 'days.csv'",
        );
        w.write("days.csv", file);
        w.run(&["dim.toml"]).gives("new 2");
        w.after(&format!(
            "date_key | holiday \n 20241224 | NULL \n 20241225 | {name}"
        ));
        w.write("days.csv", "03/04/2024,Spring\n");
        w.call(&["run", "--json", "dim.toml"])
            .exits(1)
            .says(&["days.csv line 1", "date_order"]);
    }
}

#[test]
fn wrong_settings_name_their_cause() {
    for (settings, status, words) in [
        ("", 2, "no `to`"),
        ("to = 2023-12-31", 2, "before it starts"),
        ("to = 9999-12-31", 2, "500 years"),
        ("to = '2024-02-30'", 2, "not a date"),
        ("to.query = 'select 1, 2'", 2, "more than one"),
        ("to.query = 'select 1 where 0'", 1, "no row"),
        ("to.query = \"select 'soon'\"", 1, "not a date"),
        ("to = 2024-01-01\nfiscal_start_month = 13", 2, "1 to 12"),
        ("to = 2024-01-01\nfiscal_pattern = '445'", 2, "4-4-5"),
        ("to = 2024-01-01\nlanguages = ['spanish']", 2, "`es`"),
        ("to = 2024-01-01\nlanguages = ['en-UK']", 2, "`en_"),
        ("to = 2024-01-01\nholidays = 'absent.csv'", 2, "absent.csv"),
    ] {
        attempt(&format!("from = 2024-01-01\n{settings}"))
            .exits(status)
            .says(&[words]);
    }
}

#[test]
fn the_example_grows_with_the_orders() {
    let w = Warehouse::sqlite();
    w.call(&["demo", "--example", "calendar", "x"]).exits(0);
    w.execute(&format!(
        "attach database '{}' as example",
        w.path("x/warehouse.db").display()
    ));
    w.run(&["x/calendar.toml"]).gives("new 373");
    w.holds(
        "DimDate where DateKey in (20220418, 20220703, 20220704)",
        "FullDate   | SpanishDayName | FrenchMonthName | Holiday       | IsWorkingDay | FiscalYear | FiscalPeriod | FiscalWeek
         2022-04-18 | lunes          | avril           | Easter Monday | 0            | 2022       | 10           | 43
         2022-07-03 | domingo        | juillet         | NULL          | 0            | 2022       | 12           | 53
         2022-07-04 | lunes          | juillet         | NULL          | 1            | 2023       | 1            | 1",
    );
    w.execute("insert into Orders values (4, '2022-07-08')");
    w.write(
        "x/holidays.csv",
        w.read("x/holidays.csv") + "2022-07-04,Stocktaking\n",
    );
    w.run(&["x/calendar.toml"])
        .gives("unchanged 372, new 3, changing 1");
}
