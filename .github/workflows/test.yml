name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: .ci/run

  sql-server:
    runs-on: ubuntu-latest
    env:
      DIMWIZ_TEST_SQLSERVER: mssql://sa:Dimwiz_test1@127.0.0.1:1433/suite?TrustServerCertificate=True
      DIMWIZ_TEST_THOROUGH: "1"
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: docker compose up --wait
      # One at a time, because a query of the catalog can deadlock with another test's CREATE or DROP.
      - run: .ci/with-postgres cargo test --locked --lib --test suite -- --ignored --skip postgres --test-threads 1

  windows:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo test --locked
