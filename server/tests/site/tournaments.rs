use kempelen_testing::kempelen;
use serde_json::{Value, json};

const TRF: &str = "012 Test\r\n142 3\r\n\
    001    1      Ann                               1900                             1.0          2 w 1\r\n\
    001    2      Bo                                1800                             0.0          1 b 0\r\n\
    001    3      Cy                                1700                             1.0       0000 - U\r\n";

#[test]
fn a_file_is_paired_and_ranked_without_a_site() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("test.trf");
    std::fs::write(&file, TRF).unwrap();
    let run = |command: &str, flags: &[&str]| {
        let words = [&["tournament", command, file.to_str().unwrap()], flags].concat();
        let output = kempelen(&words, &folder.path().join("none")).output().unwrap();
        String::from_utf8(if output.status.success() { output.stdout } else { output.stderr }).unwrap()
    };
    assert_eq!(run("pair", &["--round", "1"]), "2\n1 2\n3 0\n");
    assert_eq!(run("pair", &[]), "2\n3 1\n2 0\n");
    assert!(run("pair", &["--round", "3"]).contains("Round 2 has not been paired"));
    let standings: Value = serde_json::from_str(&run("standings", &["--tiebreaks", "BH,ARO", "--json"])).unwrap();
    assert_eq!((&standings[0]["number"], &standings[0]["tiebreaks"]), (&json!(3), &json!({"BH": 0.5, "ARO": null})));
    assert!(run("standings", &[]).starts_with("Rank  No.  Name"));
    assert!(run("standings", &["--tiebreaks", "XY"]).contains("\"XY\" is not a tie-break"));
}
