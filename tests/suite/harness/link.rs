//! The harness's own connection to a server. It shares no code with the binary, so that it can
//! contradict it.

use std::sync::Mutex;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use tiberius::{AuthMethod, ColumnData, ColumnType};
use tokio::net::TcpStream;
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::types::Type;
use tokio_postgres::{NoTls, SimpleQueryMessage};
use tokio_util::compat::{Compat, TokioAsyncWriteCompatExt};

use super::{Address, Kind, Row, parse_time};

/// Connections outlive their tests, because a new one is slow to warm up on Babelfish.
static IDLE: Mutex<Vec<Link>> = Mutex::new(Vec::new());

pub struct Link {
    kind: Kind,
    client: Client,
    runtime: Runtime,
}

enum Client {
    Postgres(tokio_postgres::Client),
    SqlServer(Box<tiberius::Client<Compat<TcpStream>>>),
}

impl Link {
    pub fn take(kind: Kind) -> Self {
        let mut idle = IDLE.lock().unwrap();
        let found = idle
            .iter()
            .position(|link| link.kind == kind)
            .map(|at| idle.swap_remove(at));
        drop(idle);
        found.unwrap_or_else(|| Self::open(kind))
    }

    pub fn give_back(self) {
        IDLE.lock().unwrap().push(self);
    }

    fn open(kind: Kind) -> Self {
        let (address, runtime) = (
            Address::of(kind),
            Builder::new_current_thread().enable_all().build().unwrap(),
        );
        let client = runtime.block_on(async {
            let stream = TcpStream::connect((address.host.as_str(), address.port))
                .await
                .unwrap();
            stream.set_nodelay(true).unwrap();
            if kind == Kind::Postgres {
                let mut config = tokio_postgres::Config::new();
                config
                    .user(&address.user)
                    .password(&address.password)
                    .dbname(&address.database);
                let (client, connection) = config.connect_raw(stream, NoTls).await.unwrap();
                tokio::spawn(connection);
                return Client::Postgres(client);
            }
            let mut config = tiberius::Config::new();
            config.host(&address.host);
            config.database(&address.database);
            config.authentication(AuthMethod::sql_server(&address.user, &address.password));
            config.trust_cert();
            config.command_timeout(None);
            Client::SqlServer(Box::new(
                tiberius::Client::connect(config, stream.compat_write())
                    .await
                    .unwrap(),
            ))
        });
        Self {
            kind,
            client,
            runtime,
        }
    }

    pub fn execute(&mut self, sql: &str) -> Result<(), String> {
        match &self.client {
            Client::Postgres(client) => self
                .runtime
                .block_on(client.batch_execute(sql))
                .map_err(|error| format!("{error:?}")),
            Client::SqlServer(_) => self.query(sql).map(drop),
        }
    }

    pub fn query(&mut self, sql: &str) -> Result<Vec<Row>, String> {
        match &mut self.client {
            Client::Postgres(client) => self
                .runtime
                .block_on(postgres_rows(client, sql))
                .map_err(|error| format!("{error:?}")),
            Client::SqlServer(client) => {
                let results = self
                    .runtime
                    .block_on(async { client.simple_query(sql).await?.into_results().await });
                let rows = results
                    .map_err(|error| error.to_string())?
                    .into_iter()
                    .flatten();
                Ok(rows
                    .map(|row| row.cells().map(shown_by_sqlserver).collect())
                    .collect())
            }
        }
    }
}

async fn postgres_rows(
    client: &tokio_postgres::Client,
    sql: &str,
) -> Result<Vec<Row>, tokio_postgres::Error> {
    let statement = client.prepare(sql).await?;
    let mut rows = Vec::new();
    for message in client.simple_query(sql).await? {
        if let SimpleQueryMessage::Row(row) = message {
            let columns = statement.columns().iter().enumerate();
            rows.push(
                columns
                    .map(|(at, column)| Some(shown_by_postgres(column.type_(), row.get(at)?)))
                    .collect(),
            );
        }
    }
    Ok(rows)
}

fn shown_by_postgres(ty: &Type, text: &str) -> String {
    match *ty {
        Type::BOOL => u8::from(text == "t").to_string(),
        Type::NUMERIC => without_trailing_zeros(text),
        Type::FLOAT4 => text.parse::<f32>().unwrap().to_string(),
        Type::FLOAT8 => text.parse::<f64>().unwrap().to_string(),
        Type::BPCHAR => text.trim_end_matches(' ').into(),
        Type::BYTEA => text.trim_start_matches("\\x").into(),
        Type::TIMESTAMP if !text.ends_with("infinity") => timestamp(parse_time(text)),
        _ => text.into(),
    }
}

fn shown_by_sqlserver((column, cell): (&tiberius::Column, &ColumnData<'static>)) -> Option<String> {
    let is_padded = matches!(
        column.column_type(),
        ColumnType::BigChar | ColumnType::NChar
    );
    let day = |year, days: i64| {
        NaiveDate::from_ymd_opt(year, 1, 1)
            .unwrap()
            .and_time(NaiveTime::MIN)
            + TimeDelta::days(days)
    };
    let clock = |time: tiberius::time::Time| {
        TimeDelta::nanoseconds(time.increments() as i64 * 10_i64.pow(9 - u32::from(time.scale())))
    };
    let both =
        |both: tiberius::time::DateTime2| day(1, both.date().days().into()) + clock(both.time());
    Some(match cell.clone() {
        ColumnData::Bit(value) => u8::from(value?).to_string(),
        ColumnData::U8(value) => value?.to_string(),
        ColumnData::I16(value) => value?.to_string(),
        ColumnData::I32(value) => value?.to_string(),
        ColumnData::I64(value) => value?.to_string(),
        ColumnData::F32(value) => value?.to_string(),
        ColumnData::F64(value) => value?.to_string(),
        ColumnData::Numeric(value) => {
            let (units, scale) = (value?.value(), usize::from(value?.scale()));
            let digits = format!("{:01$}", units.unsigned_abs(), scale + 1);
            let (whole, fraction) = digits.split_at(digits.len() - scale);
            without_trailing_zeros(&format!(
                "{}{whole}.{fraction}",
                if units < 0 { "-" } else { "" }
            ))
        }
        ColumnData::String(text) if is_padded => text?.trim_end_matches(' ').into(),
        ColumnData::String(text) => text?.into(),
        ColumnData::Xml(xml) => xml?.to_string(),
        ColumnData::Guid(value) => value?.to_string(),
        ColumnData::Binary(bytes) => bytes?.iter().map(|byte| format!("{byte:02x}")).collect(),
        ColumnData::Date(date) => timestamp(day(1, date?.days().into())),
        ColumnData::Time(time) => (NaiveTime::MIN + clock(time?)).to_string(),
        ColumnData::DateTime2(value) => timestamp(both(value?)),
        ColumnData::DateTimeOffset(value) => {
            format!("{} UTC, {} min", both(value?.datetime2()), value?.offset())
        }
        ColumnData::DateTime(value) => {
            let milliseconds = (i64::from(value?.seconds_fragments()) * 10 + 1) / 3;
            timestamp(day(1900, value?.days().into()) + TimeDelta::milliseconds(milliseconds))
        }
        ColumnData::SmallDateTime(value) => timestamp(
            day(1900, value?.days().into()) + TimeDelta::minutes(value?.seconds_fragments().into()),
        ),
    })
}

fn without_trailing_zeros(number: &str) -> String {
    if number.contains('.') {
        number.trim_end_matches('0').trim_end_matches('.')
    } else {
        number
    }
    .into()
}

fn timestamp(time: NaiveDateTime) -> String {
    time.to_string().trim_end_matches(" 00:00:00").into()
}
