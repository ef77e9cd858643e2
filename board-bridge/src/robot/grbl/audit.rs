//! Compares a controller's own settings with what the table needs.

use std::collections::BTreeMap;

use super::reply::{self, Millimetres};
use crate::GrblSettings;

/// A slower start than this would overrun the time that a motion is given.
const LONGEST_ACCELERATION_SECONDS: f32 = 2.0;
const FACTORY_STEPS_PER_MM: f32 = 250.0;
/// With this build option, homing makes the switches the origin.
const FORCED_ORIGIN: char = 'Z';

/// What a controller says of itself. FluidNC lists only some of the settings, by its version.
#[derive(Clone, Debug, Default)]
pub struct Configuration {
    pub settings: BTreeMap<u16, f32>,
    pub build_options: String,
    pub is_fluidnc: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The robot cannot work like this.
    Fault(String),
    Advice(String),
}

impl Configuration {
    /// `corners` are the machine positions of the home cell and of the one opposite.
    pub(super) fn audit(&self, wanted: &GrblSettings, corners: [Millimetres; 2]) -> Vec<Finding> {
        let mut findings = Vec::new();
        let is = |number, value| self.get(number) == Some(value);
        for (is_wrong, words) in [
            (is(13, 1.0), "$13=1 reports inches; set $13=0 (FluidNC: report_inches)"),
            (is(22, 0.0) && wanted.home.starts_with("$H"), "$22=0 disables homing; set $22=1 (FluidNC: homing)"),
            (
                is(32, 1.0),
                "$32=1 is laser mode, which lets go whenever the head rests; set $32=0 (FluidNC: a PWM or Relay spindle)",
            ),
        ] {
            findings.extend(is_wrong.then(|| Finding::Fault(words.into())));
        }
        if is(20, 0.0) {
            findings.push(Finding::Advice(
                "$20=0 lets the head run into the frame; set $20=1 (FluidNC: soft_limits)".into(),
            ));
        }
        findings.extend(self.audit_magnet(&wanted.magnet_on));
        for axis in [0, 1] {
            findings.extend(self.audit_motion(axis, wanted.feed_mm_per_min));
            findings.extend(self.audit_travel(axis, corners.map(|corner| corner[usize::from(axis)])));
        }
        findings
    }

    fn get(&self, number: u16) -> Option<f32> {
        self.settings.get(&number).copied()
    }

    fn audit_magnet(&self, magnet_on: &str) -> Option<Finding> {
        let (_, speed) = reply::words(magnet_on).into_iter().find(|word| word.0 == 'S')?;
        let cure = format!("set $30={speed} (FluidNC: speed_map: 0=0% {speed}=100%)");
        match self.get(30).filter(|&full| full > 0.0) {
            Some(full) if full > speed => {
                Some(Finding::Fault(format!("$30={full} runs the magnet at {:.0}%; {cure}", 100.0 * speed / full)))
            }
            None if self.is_fluidnc => {
                Some(Finding::Advice(format!("the magnet's power is not reported, and by default is 10%; {cure}")))
            }
            _ => None,
        }
    }

    fn audit_motion(&self, axis: u16, feed: f32) -> Vec<Finding> {
        let mut findings = Vec::new();
        let (steps, rate, acceleration) = (100 + axis, 110 + axis, 120 + axis);
        if self.get(steps) == Some(FACTORY_STEPS_PER_MM) && !self.is_fluidnc {
            findings.push(Finding::Advice(format!(
                "${steps}=250 is the factory's steps a millimetre; measure a move to be sure"
            )));
        }
        if let Some(most) = self.get(rate).filter(|&most| most < feed) {
            findings.push(Finding::Fault(format!(
                "${rate}={most} is slower than grbl.feed_mm_per_min = {feed}; raise it (FluidNC: max_rate_mm_per_min), or lower that"
            )));
        }
        let least = (feed / 60.0 / LONGEST_ACCELERATION_SECONDS).ceil();
        if let Some(given) = self.get(acceleration).filter(|&given| given < least) {
            findings.push(Finding::Fault(format!(
                "${acceleration}={given} accelerates too slowly; set at least {least} (FluidNC: acceleration_mm_per_sec2)"
            )));
        }
        findings
    }

    fn audit_travel(&self, axis: u16, [home, far]: [f32; 2]) -> Option<Finding> {
        let (number, name) = (130 + axis, ["X", "Y"][usize::from(axis)]);
        let (travel, needed) = (self.get(number).filter(|_| self.get(20) == Some(1.0))?, (far - home).abs());
        if travel < needed {
            return Some(Finding::Fault(format!(
                "${number}={travel} is less than the table's {needed} mm along {name}; raise it (FluidNC: max_travel_mm)"
            )));
        }
        // FluidNC's range depends on a setting that it does not list.
        let directions = self.get(23).filter(|_| !self.is_fluidnc)?;
        let is_positive = self.build_options.contains(FORCED_ORIGIN) && (directions as u16) & (1 << axis) != 0;
        let (least, most) = if is_positive { (0.0, travel) } else { (-travel, 0.0) };
        (home.min(far) < least || home.max(far) > most).then(|| {
            Finding::Fault(format!(
                "the table runs from {name}{home} to {name}{far}, but with $23={directions} the soft limits are {least} to \
                 {most}; check grbl.origin_mm and grbl.reverse_{}",
                name.to_lowercase()
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORKING: [(u16, f32); 10] = [
        (20, 1.0),
        (22, 1.0),
        (23, 3.0),
        (30, 1000.0),
        (100, 80.0),
        (110, 6000.0),
        (120, 200.0),
        (130, 720.0),
        (131, 720.0),
        (32, 0.0),
    ];
    const NEGATIVE: [Millimetres; 2] = [[-710.0, -710.0], [-6.0, -6.0]];
    const POSITIVE: [Millimetres; 2] = [[0.0, 0.0], [704.0, 704.0]];

    fn findings(changes: &[(u16, f32)], build_options: &str, corners: [Millimetres; 2]) -> Vec<Finding> {
        let settings = WORKING.iter().chain(changes).copied().collect();
        let configuration = Configuration { settings, build_options: build_options.into(), is_fluidnc: false };
        configuration.audit(&GrblSettings::default(), corners)
    }

    #[test]
    fn each_wrong_setting_is_named_alone() {
        assert_eq!(findings(&[], "V", NEGATIVE), []);
        for (change, words) in [
            ((13, 1.0), "inches"),
            ((22, 0.0), "$22=1"),
            ((30, 10_000.0), "at 10%"),
            ((32, 1.0), "laser"),
            ((111, 500.0), "$111=500"),
            ((120, 10.0), "at least 50"),
            ((130, 200.0), "704 mm along X"),
        ] {
            let found = findings(&[change], "V", NEGATIVE);
            assert!(matches!(&found[..], [Finding::Fault(fault)] if fault.contains(words)), "{found:?}");
        }
    }

    #[test]
    fn coordinates_are_positive_only_in_a_build_that_forces_the_origin() {
        let faults = |directions, options| findings(&[(23, directions)], options, POSITIVE).len();
        assert_eq!([faults(3.0, "V"), faults(3.0, "VZ"), faults(1.0, "VZ")], [2, 0, 1]);
    }

    #[test]
    fn a_fluidnc_that_lists_nothing_gets_advice_on_its_magnet() {
        let found = Configuration { is_fluidnc: true, ..Default::default() }.audit(&GrblSettings::default(), POSITIVE);
        assert!(matches!(&found[..], [Finding::Advice(advice)] if advice.contains("speed_map")), "{found:?}");
    }
}
