use std::collections::BTreeMap;
use std::io::Write;

use ciborium::Value;
use futures_util::TryStreamExt;
use sqlx::any::{AnyRow, AnyTypeInfoKind};
use sqlx::{AssertSqlSafe, Column, Row, ValueRef};

use super::format::{BackupRecord, Writer};
use super::{Backup, BackupError};
use crate::store::{Transaction, schema};

impl Backup {
    /// Writes the site as it stood at one moment, while play goes on. Returns the number of rows.
    pub async fn save(&self, file: impl Write) -> Result<u64, BackupError> {
        // No game can pass from the outbox into the archive between the snapshots, and so be missing from both.
        let archive_lock = self.archive.lock().await?;
        let (mut snapshots, mut versions) = (Vec::new(), BTreeMap::new());
        for (schema, store) in schema::ALL.into_iter().zip(&self.stores) {
            let mut snapshot = store.begin_snapshot().await?;
            // The first read is what fixes the moment.
            let version = schema.version_in(&mut snapshot).await?;
            versions.insert(schema.version_table.to_owned(), version);
            snapshots.push((schema.tables(version), snapshot));
        }
        drop(archive_lock);

        let (mut writer, mut rows) = (Writer::new(file)?, 0);
        writer.write(&BackupRecord::Schemas(versions))?;
        for (tables, mut snapshot) in snapshots {
            for table in tables {
                rows += write_table(&mut snapshot, table, &mut writer).await?;
            }
        }
        writer.finish()?;
        Ok(rows)
    }
}

async fn write_table(
    snapshot: &mut Transaction,
    table: &str,
    writer: &mut Writer<impl Write>,
) -> Result<u64, BackupError> {
    let (mut rows, mut count) =
        (sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}"))).fetch(&mut **snapshot), 0);
    while let Some(row) = rows.try_next().await? {
        if count == 0 {
            let columns = row.columns().iter().map(|column| column.name().to_owned()).collect();
            writer.write(&BackupRecord::Table { name: table.to_owned(), columns })?;
        }
        writer.write(&BackupRecord::Row((0..row.len()).map(|index| cell(&row, index)).collect::<Result<_, _>>()?))?;
        count += 1;
    }
    Ok(count)
}

fn cell(row: &AnyRow, index: usize) -> sqlx::Result<Value> {
    let value = row.try_get_raw(index)?;
    Ok(match value.type_info().kind() {
        _ if value.is_null() => Value::Null,
        AnyTypeInfoKind::Text => Value::Text(row.try_get(index)?),
        AnyTypeInfoKind::Blob => Value::Bytes(row.try_get(index)?),
        _ => row.try_get::<i64, _>(index)?.into(),
    })
}
