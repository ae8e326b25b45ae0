# Throwaway servers for the test suite; see CONTRIBUTING.md. Starting SQL Server accepts Microsoft's licence.
services:
  sqlserver:
    image: mcr.microsoft.com/mssql/server:2022-latest
    environment:
      ACCEPT_EULA: "Y"
      MSSQL_PID: Developer
      MSSQL_SA_PASSWORD: Dimwiz_test1
    ports: ["127.0.0.1:1433:1433"]
    healthcheck:
      # Also makes the suite's database, once the server takes logins.
      test:
        - CMD
        - /opt/mssql-tools18/bin/sqlcmd
        - -C
        - -b
        - -Usa
        - -PDimwiz_test1
        - -Q
        - IF DB_ID('suite') IS NULL CREATE DATABASE suite
      interval: 5s
      timeout: 30s
      retries: 36
