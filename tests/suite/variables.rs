//! Paths, `${NAME}`, `--set` and `--env-file`.

use crate::harness::{Outcome, Warehouse};

/// A config whose source is `${FEED}.csv`, and feeds of one, two and three rows.
fn feeds() -> Warehouse {
    let w = Warehouse::sqlite();
    w.stores(
        "source.file = '${FEED}.csv' \n columns = { opened = '-', manager = '-', region = '-' }",
    );
    w.write("one.csv", "code\nS1\n");
    w.write("two.csv", "code\nS1\nS2\n");
    w.write("a=three.csv", "code\nS1\nS2\nS3\n");
    w
}

#[test]
fn set_outranks_the_environment_which_outranks_the_env_file() {
    let w = feeds();
    w.write("night.env", "# for the night's run\nFEED=\"one\"\n");
    let dry_run = || {
        w.command(&[
            "run",
            "dim.toml",
            "--dry-run",
            "--json",
            "--env-file",
            "night.env",
        ])
    };
    let outcome = |command: &mut std::process::Command| Outcome::from(command.output().unwrap());
    outcome(dry_run().env_remove("FEED")).gives("new 1");
    outcome(dry_run().env("FEED", "two")).gives("new 2");
    outcome(dry_run().env("FEED", "two").args(["--set", "FEED=a=three"])).gives("new 3");
}

#[test]
fn an_unset_variable_is_a_config_error() {
    feeds()
        .run(&["dim.toml"])
        .exits(2)
        .says(&["FEED", "--set", "dim.toml line"]);
}

#[test]
fn an_env_file_that_does_not_exist_is_named() {
    feeds()
        .run(&["dim.toml", "--set", "FEED=one", "--env-file", "absent.env"])
        .exits(2)
        .says(&["absent.env"]);
}

#[test]
fn relative_paths_start_at_the_configs_folder() {
    let w = feeds();
    w.write("jobs/one.csv", "code\nS1\nS2\nS3\nS4\n");
    w.configure_file(
        "jobs/stores.toml",
        "dimension.connection = 'sqlite:../warehouse.db' \n columns.code = 'key'",
    );
    w.configure_file("jobs/stores.toml", "source.file = 'one.csv'");
    w.run(&["jobs/stores.toml"]).gives("new 4");
}

#[test]
fn no_error_shows_a_password() {
    let w = feeds();
    let run = |more: &[&str]| {
        for format in [&[][..], &["--json"]] {
            w.call(&[&["run", "dim.toml", "--set", "FEED=one"], more, format].concat())
                .exits(2)
                .never_shows("sesame");
        }
    };
    w.write("broken.env", "SECRET open sesame\n");
    run(&["--env-file", "broken.env"]);
    run(&["--set", "WAREHOUSE=nosuchkind://etl:sesame@/dw"]);
    w.configure("dimension.connection = 'nosuchkind://etl:sesame@/dw'");
    run(&[]);
    w.write(
        "dim.toml",
        "[dimension]\nconection = 'User ID=etl;Password=sesame'\n",
    );
    run(&[]);
    w.write(
        "dim.toml",
        "[dimension]\nconnection = 'User ID=etl;Password=sesame\n",
    );
    run(&[]);
}

#[test]
fn a_variable_works_in_every_text_value() {
    let w = Warehouse::sqlite();
    w.stores_with("origin varchar(9)", "");
    w.configure(
        "dimension = { table = '${PREFIX}dim', slice = { origin = '${SYS}' } }
         columns = { region = { role = 'changing', default = '${SYS} land' } }",
    );
    w.write_stores(&["S1,,,"]);
    w.write("vars.env", "export SYS=CRM # the sales system\n");
    let prefix = format!("PREFIX={}", w.expand("$dim").trim_end_matches("dim"));
    w.run(&["dim.toml", "--set", &prefix, "--env-file", "vars.env"])
        .gives("new 1");
    w.run(&[
        "dim.toml", "--set", &prefix, "--set", "SYS=ERP", "--set", "SSY=1",
    ])
    .gives("new 1")
    .warns("--set SSY is not used");
    w.after("origin | region \n CRM | CRM land \n ERP | ERP land");
    w.run(&["dim.toml", "--set", &prefix])
        .exits(2)
        .says(&["${SYS} is not set"]);
}

#[test]
fn in_a_query_it_points_to_the_parameter() {
    let w = Warehouse::sqlite();
    w.stores("source.query = \"select * from source where region = '${CITY}'\"");
    w.write_stores(&["S1,,,Oslo"]);
    w.run(&["dim.toml", "--set", "CITY=Oslo"])
        .exits(2)
        .says(&["@CITY"]);
}

#[test]
fn a_password_in_the_wrong_place_is_never_shown() {
    let w = Warehouse::sqlite();
    w.stores("");
    w.write("prod.env", "PW=hunter2\n");
    w.write("quoted.env", "PW=\"hunter2\"\n");
    w.write("pass.toml", "[dimension]\npass = \"hunter2\"\n");
    for arguments in [
        &["prod.env"][..],
        &["quoted.env"],
        &["pass.toml"],
        &["dim.toml", "PW=hunter2"],
    ] {
        for command in ["run", "check", "sql"] {
            w.call(&[&[command], arguments].concat())
                .exits(2)
                .never_shows("hunter2");
        }
    }
}
