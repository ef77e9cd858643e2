//! CSV files that are safe to open in a spreadsheet.

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};

/// Without it Excel takes the file to be in the computer's old code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn write(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::from(BYTE_ORDER_MARK));
    for row in rows {
        writer.write_record(row.into_iter().map(as_text)).expect("writing to memory cannot fail");
    }
    writer.into_inner().expect("writing to memory cannot fail")
}

/// `name` is the program's own choice, in ASCII.
pub fn download(name: &str, csv: Vec<u8>) -> Response {
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8"),
        (CONTENT_DISPOSITION, &format!("attachment; filename=\"{name}.csv\"")),
    ];
    (headers, csv).into_response()
}

/// A spreadsheet runs a cell that begins like a formula, unless an apostrophe goes before it.
fn as_text(cell: String) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
    if is_formula { format!("'{cell}") } else { cell }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_become_text_and_numbers_stay_numbers() {
        let row = ["=1+1", " @SUM(A1)", "-1.5", "Réti, R"].map(str::to_owned).to_vec();
        assert_eq!(String::from_utf8(write([row])).unwrap(), "\u{feff}'=1+1,' @SUM(A1),-1.5,\"Réti, R\"\n");
    }
}
