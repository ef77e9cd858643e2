//! The lines that GRBL 1.1 and FluidNC send.

pub type Millimetres = [f32; 2];

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Ok,
    Error(String),
    Alarm(String),
    /// The greeting after a power-up or reset.
    Welcome,
    /// The version line of FluidNC's answer to `$I`.
    FluidNc,
    Status(Status),
    /// The words in force, in answer to `$G`.
    Modes(Vec<Word>),
    /// A line of the answer to `$$`.
    Setting(u16, f32),
    /// The letters of the options that the firmware was built with, in answer to `$I`.
    BuildOptions(String),
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    /// Such as `Idle`, `Run` or `Hold:0`.
    pub state: String,
    pub position: Position,
    /// Sent only now and then.
    pub work_offset: Option<Millimetres>,
}

/// Which of the two a controller reports depends on its setting `$10`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    Machine(Millimetres),
    Work(Millimetres),
}

/// A letter and its number, such as `M3`.
pub type Word = (char, f32);

impl Reply {
    pub fn parse(line: &str) -> Self {
        let line = line.trim();
        let between = |start, end| line.strip_prefix(start)?.strip_suffix(end);
        if line == "ok" {
            Self::Ok
        } else if let Some(code) = line.strip_prefix("error:") {
            Self::Error(code.into())
        } else if let Some(code) = line.strip_prefix("ALARM:") {
            Self::Alarm(code.into())
        } else if line.starts_with("Grbl") {
            Self::Welcome
        } else if let Some(modes) = between("[GC:", "]") {
            Self::Modes(words(modes))
        } else if line.starts_with("[VER:") && line.contains("FluidNC") {
            Self::FluidNc
        } else if let Some(options) = between("[OPT:", "]") {
            Self::BuildOptions(options.split(',').next().unwrap_or_default().into())
        } else if let Some((number, value)) = line.strip_prefix('$').and_then(setting) {
            Self::Setting(number, value)
        } else {
            between("<", ">").and_then(status).map_or(Self::Other, Self::Status)
        }
    }
}

fn setting(assignment: &str) -> Option<(u16, f32)> {
    let (number, value) = assignment.split_once('=')?;
    Some((number.parse().ok()?, value.split(' ').next()?.parse().ok()?))
}

fn status(report: &str) -> Option<Status> {
    let field = |name: &str| {
        let mut axes = report.split('|').find_map(|field| field.strip_prefix(name))?.split(',');
        let mut axis = || axes.next()?.parse().ok().filter(|millimetres: &f32| millimetres.is_finite());
        Some([axis()?, axis()?])
    };
    Some(Status {
        state: report.split('|').next()?.into(),
        position: field("MPos:").map(Position::Machine).or_else(|| field("WPos:").map(Position::Work))?,
        work_offset: field("WCO:"),
    })
}

pub fn words(gcode: &str) -> Vec<Word> {
    let is_letter = |character: char| character.is_ascii_alphabetic();
    let letters = gcode.chars().filter(|&character| is_letter(character));
    let numbers = gcode.split(is_letter).skip(1);
    letters
        .zip(numbers)
        .filter_map(|(letter, number)| Some((letter.to_ascii_uppercase(), number.trim().parse().ok()?)))
        .collect()
}

pub fn explain_error(code: &str) -> String {
    let meaning = match code {
        "1" | "2" | "20" => " (it does not understand the command)",
        "3" => " (it does not know this $ command)",
        "5" => " (homing is not enabled; set $22=1)",
        "9" => " (it is locked by an alarm)",
        _ => "",
    };
    format!("error:{code}{meaning}")
}

pub fn explain_alarm(code: &str) -> String {
    let meaning = match code {
        "1" => " (a limit switch was hit)",
        "2" => " (the target is beyond the soft limits; check origin_mm and square_mm)",
        "3" => " (it was reset while moving)",
        "8" => " (homing could not back off a limit switch)",
        "9" => " (homing found no limit switch)",
        _ => "",
    };
    format!("the controller raised ALARM:{code}{meaning}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_of_both_firmwares_are_read() {
        let status =
            |state: &str, position, work_offset| Reply::Status(Status { state: state.into(), position, work_offset });
        for (line, reply) in [
            ("ok\r", Reply::Ok),
            ("error:9", Reply::Error("9".into())),
            ("ALARM:1", Reply::Alarm("1".into())),
            ("Grbl 1.1h ['$' for help]", Reply::Welcome),
            ("Grbl 3.7 [FluidNC v3.7.8 (wifi) '$' for help]", Reply::Welcome),
            ("<Idle|MPos:151.000,-9.500,-1.000|Pn:XP|FS:0,0>", status("Idle", Position::Machine([151.0, -9.5]), None)),
            (
                "<Hold:0|WPos:1.0,2.0,0.0|WCO:12.0,28.0,0.0>",
                status("Hold:0", Position::Work([1.0, 2.0]), Some([12.0, 28.0])),
            ),
            ("[GC:G0 M3 S1000.]", Reply::Modes(vec![('G', 0.0), ('M', 3.0), ('S', 1000.0)])),
            ("$110=500.000", Reply::Setting(110, 500.0)),
            ("[OPT:VZ,15,128]", Reply::BuildOptions("VZ".into())),
            ("<Idle|MPos:151.0", Reply::Other),
            ("<Idle|MPos:nan,1e99>", Reply::Other),
            ("[MSG:INFO: Homed:XY]", Reply::Other),
        ] {
            assert_eq!(Reply::parse(line), reply, "{line}");
        }
    }
}
